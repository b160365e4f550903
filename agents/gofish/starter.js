// A Go Fish agent for cardhall. With this file saved as mybot.js:
//
//   cardhall play mybot.js random     watch one game
//   cardhall check mybot.js           try the corner cases
//   cardhall match mybot.js random    find out which is better
//
// console.log is for moves alone: print anything else with console.error.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.

let game; // Each game gets a new one.

// Your strategy goes here. Return one of game.legal, each of which has a target seat and a rank.
function choose() {
  const likely = game.legal.filter((ask) => game.known.has(`${ask.target} ${ask.rank}`));
  const moves = likely.length > 0 ? likely : game.legal;
  return moves[randomBelow(moves.length)];
}

// With this in place of Math.random, --seed repeats a game exactly.
function randomBelow(limit) {
  game.seed = (game.seed * 48271) % 2147483647;
  return game.seed % limit;
}

function read(line) {
  const [word, ...words] = line.split(" ");
  const n = words.map(Number);
  if (word === "start") game = { seed: n[0], seat: 0, hand: [], legal: [], known: new Set() };
  if (word === "seat") game.seat = n[0];
  // Players ask only for ranks that they hold, so an ask gives one away.
  if (word === "asked") game.known.add(`${n[0]} ${n[2]}`); // seat target rank
  // To do better, read "gave SEAT TARGET COUNT RANK" and "booked SEAT COUNT RANK" too:
  // after either, that seat has no more cards of that rank.
  if (word === "hand") {
    const card = (_, i) => ({ rank: n[2 * i + 1], suit: words[2 * i + 2] }); // ace 1, king 13
    game.hand = Array.from({ length: n[0] }, card);
  }
  if (word === "legal") game.legal.push({ target: n[1], rank: n[2] });
  if (word === "go") {
    const ask = choose();
    console.log(`ask ${ask.target} ${ask.rank}`);
    game.legal = [];
  }
}

let unfinished = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = (unfinished + text).split("\n");
  unfinished = lines.pop();
  lines.forEach(read);
});
