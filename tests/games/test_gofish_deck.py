import pytest

from cardhall.dealer import Deck, InputError
from cardhall.dealer.common.files import MAX_TEXT_FILE_BYTES, read_text
from cardhall.protocol.cards import spell
from cardhall.protocol.gofish import GOFISH

CARDS = list(Deck.shuffled("deck"))
CLEAN = spell(CARDS)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.lower().encode(),
        CLEAN.replace("10", "T").replace(" ", ", ").encode(),
        CLEAN.replace(" ", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.replace(" ", "\r").encode("utf-16"),
        CLEAN.replace(" ", "\xa0").encode("cp1252") + b"\x1a",
        CLEAN.translate(str.maketrans("CDHS", "♣♢♥♤")).replace("♥", "♥\ufe0f").encode(),
        f"# top first\n{CLEAN}  # that is all".encode(),
    ],
    ids=["lower", "commas", "BOM and CRLF", "UTF-16", "Windows", "symbols", "comments"],
)
def test_a_deck_reads_however_it_was_saved(tmp_path, saved):
    (tmp_path / "deck").write_bytes(saved)
    assert list(Deck.parse(read_text(tmp_path / "deck"), "deck", GOFISH, 2, {})) == CARDS


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (spell(CARDS[1:]), f"d.txt: has 51 of the 52 cards; missing: {CARDS[0]}$"),
        (f"{CLEAN}\n{CARDS[3]}", f"d.txt, line 2: {CARDS[3]} is in the deck twice"),
        (f"\n\n1X {CLEAN}", "d.txt, line 3: '1X' is not a card"),
        ("", "has 0 of the 52"),
    ],
)
def test_a_wrong_deck_names_the_cause(text, error):
    with pytest.raises(InputError, match=error):
        Deck.parse(text, "d.txt", GOFISH, 2, {})


def test_a_huge_file_is_refused_unread(tmp_path):
    (tmp_path / "deck").write_bytes(b" " * (MAX_TEXT_FILE_BYTES + 1))
    with pytest.raises(InputError, match="over the limit"):
        read_text(tmp_path / "deck")
