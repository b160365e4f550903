/**
 * The function to edit: return one of `legalMoves` for this turn.
 *
 * `table` has `game`, `seat`, the Go Fish `hand`, and all `events` so far.
 * Take chance from `table.random()`, not `Math.random()`, so that games repeat.
 */
export function chooseMove(table, legalMoves) {
  // Skip-Bo is won by emptying the stock, and builds from it are listed first.
  if (table.game === "skipbo" && legalMoves[0].type === "build") return legalMoves[0];
  return legalMoves[Math.floor(table.random() * legalMoves.length)];
}
