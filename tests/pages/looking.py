"""What a person would see of a page, as opposed to what its elements hold."""

PHONE = {"width": 390, "height": 720}
SMALL_PHONE = {"width": 360, "height": 640}
SIDEWAYS_PHONE = {"width": 740, "height": 360}

_LETTERS = """
const letters = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) {
        const node = walker.currentNode;
        for (let place = 0; place < node.length; place++) {
            const range = new Range();
            range.setStart(node, place);
            range.setEnd(node, place + 1);
            found.push({letter: node.data[place], box: range.getBoundingClientRect(), node});
        }
    }
    return found;
};"""
_UNCUT = f"""(all) => {{ {_LETTERS}
    const shows = ({{box, node}}) => {{
        let isInside = box.width > 0;
        for (let each = node.parentElement; each; each = each.parentElement) {{
            const style = getComputedStyle(each), edge = each.getBoundingClientRect();
            const isCut = style.textOverflow === "ellipsis" && each.scrollWidth > each.clientWidth;
            const dots = isCut ? parseFloat(style.fontSize) : 0;
            if (style.overflowX !== "visible") {{
                isInside &&= box.left >= edge.left - 1 && box.right <= edge.right - dots + 1;
            }}
        }}
        return isInside && box.right <= innerWidth;
    }};
    return all.map((root) => letters(root).filter(shows).map((each) => each.letter).join(""));
}}"""
_LEFT_TO_RIGHT = f"""(root) => {{ {_LETTERS}
    const drawn = letters(root).sort((one, other) => one.box.left - other.box.left);
    return drawn.map((each) => each.letter).join("");
}}"""
_SMALLEST_TEXT = """(root) => Math.min(...[...root.querySelectorAll("*")]
    .filter((each) => [...each.childNodes].some((node) => node.data?.trim()))
    .filter((each) => each.checkVisibility({visibilityProperty: true}))
    .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""


def uncut_texts(locator):
    """For each element, the letters that are neither cut off nor scrolled away to the side."""
    return locator.evaluate_all(_UNCUT)


def left_to_right(locator):
    """The letters of one line, in the order in which they are drawn."""
    return locator.evaluate(_LEFT_TO_RIGHT)


def smallest_text(locator):
    """In pixels."""
    return locator.evaluate(_SMALLEST_TEXT)


def boxes(locator):
    return locator.evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().toJSON())")


def overlap(one, other):
    across = min(one["right"], other["right"]) > max(one["left"], other["left"])
    return across and min(one["bottom"], other["bottom"]) > max(one["top"], other["top"])


def resize(page, size):
    """Returns once the page has been laid out for that size."""
    page.set_viewport_size(size)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
