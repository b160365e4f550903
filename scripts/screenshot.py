"""Make the pictures of the pages in docs/. Needs `chromium` on the PATH."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from cardhall.dealer import play, tournament
from cardhall.dealer.contests.storing.out_folder import REPORT
from cardhall.dealer.pages.viewer import viewer_page
from cardhall.dealer.records.replay import open_record

DOCS = Path(__file__).resolve().parents[1] / "docs"
SEED = "7"
PLAYERS = ("Ada=memory", "Bob=random", "Cy=memory", "Dee=memory")
MOVE_SHOWN = 41
ENTRANTS = ("ada=memory", "bob=random", "cy=memory", "dee=random", "eve=memory")
PAIRING_GAMES = 200
SEAT_GAME = ("--game", "skipbo", "Ada=browser", "expert", "--seed", SEED)
MOVES_MADE = 14
NO_SCREEN = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"), "")
PALETTE_COLOURS = 256


def save(page: Page, name: str) -> None:
    """With a palette, for a small file: half for the large gradients, half for rare colours."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    common, rare = (
        picture.quantize(PALETTE_COLOURS // 2, method).getpalette() or []
        for method in (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE)
    )
    palette = Image.new("P", (1, 1))
    palette.putpalette(common + rare)
    picture.quantize(palette=palette).save(DOCS / name, optimize=True)


def picture_viewer(page: Page, scratch: Path) -> None:
    record, html = scratch / "game.json", scratch / "game.html"
    play(*PLAYERS, seed=SEED, record=record, in_process=True)
    html.write_text(viewer_page(open_record(record)), "utf-8")
    page.set_viewport_size({"width": 1200, "height": 740})
    page.goto(html.as_uri())
    page.get_by_role("slider").fill(str(MOVE_SHOWN))
    page.get_by_role("slider").blur()
    save(page, "viewer.png")


def picture_report(page: Page, scratch: Path) -> None:
    tournament(*ENTRANTS, games=PAIRING_GAMES, seed=SEED, out=scratch, in_process=True)
    page.set_viewport_size({"width": 1100, "height": 1250})
    page.goto((scratch / REPORT).as_uri())
    save(page, "report.png")


def picture_seat(page: Page, scratch: Path) -> None:
    command = [str(Path(sys.executable).with_name("cardhall")), "play", *SEAT_GAME]
    with subprocess.Popen(
        command,
        cwd=scratch,
        env=os.environ | NO_SCREEN,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as dealer:
        try:
            assert dealer.stderr
            page.set_viewport_size({"width": 1200, "height": 740})
            page.goto(dealer.stderr.readline().split()[-1])
            page.get_by_label("Pace").select_option(label="At once")
            for move in range(MOVES_MADE):
                pick_up_a_card(page)
                if (
                    targets := page.locator(".middle .target").all()
                    or page.locator(".target").all()
                ):
                    targets[move % len(targets)].click()
            pick_up_a_card(page)
            page.get_by_label("Pace").select_option(label="Normal")
            save(page, "browser.png")
        finally:
            dealer.terminate()


def pick_up_a_card(page: Page) -> None:
    """One that builds, if there is any."""
    page.locator(".pick").first.wait_for()
    (page.locator(".builds .pick").all() or page.locator(".pick").all())[-1].click()


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(reduced_motion="reduce")
        picture_viewer(page, Path(scratch))
        picture_report(page, Path(scratch))
        picture_seat(page, Path(scratch))


if __name__ == "__main__":
    main()
