// Find the largest cards with which everything lies on the felt. Widths are in pixels.

const NARROWEST_CARD = 26;
const WIDEST_CARD = 84;
const WIDEST_OWN_CARD = 96;

/**
 * If even the narrowest cards need more height than there is, the table becomes `crowded`, and
 * draws less of each pile. If that is not enough, it grows and the page scrolls.
 */
export function fitCards(table, felt) {
  felt.hidden = true;
  const room = table.clientHeight;
  felt.hidden = false;
  const holders = [...felt.querySelectorAll(".piles, .middle")];
  const isTooWide = (holder) =>
    [...holder.children].some((part) => part.offsetWidth > holder.offsetWidth);
  const fitsWith = (property, width) => {
    table.style.setProperty(property, `${width}px`);
    return felt.offsetHeight <= room && !holders.some(isTooWide);
  };
  const grow = (property, narrowest, widest) => {
    const width = largest(narrowest, widest, (each) => fitsWith(property, each));
    fitsWith(property, width);
    return width;
  };

  table.style.removeProperty("--own-card");
  table.classList.remove("crowded");
  table.classList.toggle("crowded", !fitsWith("--table-card", NARROWEST_CARD));
  grow("--table-card", NARROWEST_CARD, WIDEST_CARD);
  const own = felt.querySelector(".own");
  if (own) {
    const least = Number.parseFloat(getComputedStyle(own).getPropertyValue("--card"));
    grow("--own-card", Math.floor(least), WIDEST_OWN_CARD);
  }
}

/** The largest whole number up to `high` that passes the test, or else `low`. */
function largest(low, high, passes) {
  let [passing, failing] = [low, high + 1];
  while (failing - passing > 1) {
    const middle = Math.floor((passing + failing) / 2);
    if (passes(middle)) {
      passing = middle;
    } else {
      failing = middle;
    }
  }
  return passing;
}
