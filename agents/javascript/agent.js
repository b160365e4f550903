// The program to run: `node agent.js`. To change how it plays, edit strategy.js.
import { join } from "./dealer.js";
import { Table } from "./table.js";

// Batched replies make matches fast, but the clock runs until they are sent.
const LONGEST_BATCH_MS = 50;

const dealer = await join(process.env.CARDHALL_TICKET, {
  games: ["gofish", "skipbo"],
  legal_moves: true,
  many_tables: true,
});
const tables = new Map();

function answer({ table, request, events, prompt, legal_moves }) {
  const startedAt = performance.now();
  try {
    const move = tables.get(table).decide(events, prompt, legal_moves);
    const micros = Math.round((performance.now() - startedAt) * 1000);
    return { type: "reply", table, request, move, micros };
  } catch (error) {
    // A bug then forfeits one game, not every open table.
    return { type: "failure", table, request, summary: String(error), detail: error.stack };
  }
}

for await (const messages of dealer.frames()) {
  const replies = [];
  let sendBy = performance.now() + LONGEST_BATCH_MS;
  for (const message of messages) {
    if (message.type === "start") tables.set(message.table, new Table(dealer.game, message.seed));
    if (message.type === "request") replies.push(answer(message));
    if (message.type === "end") tables.delete(message.table);
    if (message.type === "bye") process.exit(0);
    if (performance.now() >= sendBy) {
      await dealer.send(replies.splice(0));
      sendBy = performance.now() + LONGEST_BATCH_MS;
    }
  }
  await dealer.send(replies);
}
