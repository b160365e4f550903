// The address after the "#" says what is open, so that it can be linked to and Back closes it.

/** The slash tells assistive tools that the link leads to another view, not to an element. */
const PREFIX = "#/";

export function gameAddress(key) {
  return `${PREFIX}${new URLSearchParams({ game: key })}`;
}

export function agentAddress(agent, opponent) {
  return `${PREFIX}${new URLSearchParams(opponent ? { agent, against: opponent } : { agent })}`;
}

/** Each layer is `{dialog, show}`, where `show` opens or closes the dialog to suit an address. */
export function followAddress(...layers) {
  const showAll = () => {
    const address = new URLSearchParams(location.hash.slice(PREFIX.length));
    for (const { show } of layers) {
      show(address);
    }
  };
  const arrive = (cameFromThisPage) => {
    history.replaceState(history.state ?? { cameFromThisPage }, "");
    showAll();
  };
  // Going back from a link that was opened directly would leave the page.
  const leave = (event) => {
    event.preventDefault();
    if (history.state.cameFromThisPage) {
      history.back();
    } else {
      history.replaceState(history.state, "", location.href.split("#")[0]);
      showAll();
    }
  };
  for (const { dialog } of layers) {
    dialog.querySelector(".leave").addEventListener("click", leave);
    dialog.addEventListener("cancel", leave);
  }
  addEventListener("hashchange", () => arrive(true));
  arrive(false);
}
