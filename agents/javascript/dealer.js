import { randomBytes } from "node:crypto";
import { decode, encode } from "@msgpack/msgpack";
import { curveKeyPair, Dealer as DealerSocket } from "zeromq";

const WELCOME_WAIT_MS = 10_000;
const LAST_FRAME_WAIT_MS = 250;

/** Claim the ticket's seat. Exits with status 1 whenever the dealer refuses or is lost. */
export async function join(ticket, abilities) {
  const [endpoint, secret, serverKey] = (ticket ?? "").split(",");
  if (!secret) quit("CARDHALL_TICKET must hold a ticket: ENDPOINT,SECRET[,SERVER_KEY]");
  if (serverKey && serverKey.length !== 40) quit("The ticket's key must have 40 characters");

  const socket = connect(endpoint, serverKey);
  // A wrong or missing key gets no refusal, only a closed connection.
  let lossReport = `The dealer at ${endpoint} hung up: check the ticket's key`;
  // This event can overtake a last `bye` or `refusal`, so leave time to read that.
  socket.events.on("disconnect", () => setTimeout(() => quit(lossReport), LAST_FRAME_WAIT_MS));

  async function send(messages) {
    if (messages.length > 0) await socket.send(encode(messages, { ignoreUndefined: true }));
  }

  async function receive() {
    const [frame] = await socket.receive();
    const messages = decode(frame);
    const refusal = messages.find((message) => message.type === "refusal");
    if (refusal) quit(`The dealer refused: ${refusal.reason}`);
    return messages;
  }

  async function* frames() {
    while (true) yield await receive();
  }

  const patience = setTimeout(quit, WELCOME_WAIT_MS, `No dealer answered at ${endpoint}`);
  await send([{ type: "hello", version: 1, secret, ...abilities }]);
  const [{ game }] = await receive();
  clearTimeout(patience);
  lossReport = `Lost the connection to the dealer at ${endpoint}`;
  return { game, send, frames };
}

function connect(endpoint, serverKey) {
  const socket = new DealerSocket({
    routingId: randomBytes(16).toString("hex"),
    // A cut link is silent, so probe it.
    tcpKeepalive: 1,
    tcpKeepaliveIdle: 4,
    tcpKeepaliveInterval: 2,
    tcpKeepaliveCount: 3,
  });
  if (serverKey) {
    const { publicKey, secretKey } = curveKeyPair();
    socket.curveServerKey = serverKey;
    socket.curvePublicKey = publicKey;
    socket.curveSecretKey = secretKey;
  }
  socket.connect(endpoint);
  return socket;
}

function quit(reason) {
  console.error(reason);
  process.exit(1);
}
