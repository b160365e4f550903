// Numbers as people read them.

export function grouped(number) {
  return number.toLocaleString("en");
}

/** `1 card`, `2 cards`. */
export function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}
