// A Skip-Bo agent for cardhall. With this file saved as mybot.js:
//
//   cardhall play --game skipbo mybot.js random     watch one game
//   cardhall check --game skipbo mybot.js           try the corner cases
//   cardhall match --game skipbo mybot.js greedy    find out which is better
//
// console.log is for moves alone: print anything else with console.error.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.

let game; // Each game gets a new one. Cards are 1 to 12, and 0 is wild.

// Your strategy goes here. Return one of game.legal, which are texts:
// "build SOURCE INDEX PILE", "discard INDEX PILE" or "pass". Only stock cards score.
function choose() {
  const first = (wanted) => game.legal.find((move) => move.startsWith(wanted));
  return first("build stock") || first("build") || game.legal[randomBelow(game.legal.length)];
}

// With this in place of Math.random, --seed repeats a game exactly.
function randomBelow(limit) {
  game.seed = (game.seed * 48271) % 2147483647;
  return game.seed % limit;
}

function read(line) {
  const [word, ...words] = line.split(" ");
  const n = words.map(Number);
  const list = () => n.splice(0, n.shift()); // its length comes first
  if (word === "start") game = { seed: n[0], wildsPlayed: 0, legal: [] };
  if (word === "built" && n[4] === 0) game.wildsPlayed++; // seat source index pile card
  if (word === "hand") game.hand = list();
  if (word === "stock_top") game.stockTop = n[0];
  if (word === "builds") game.builds = list(); // a build pile takes its height plus one
  if (word === "discards") game.discards = Array.from({ length: n.shift() }, list); // top last
  if (word === "legal") game.legal.push(words.join(" "));
  if (word === "go") {
    console.log(choose());
    game.legal = [];
  }
}

let unfinished = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = (unfinished + text).split("\n");
  unfinished = lines.pop();
  lines.forEach(read);
});
