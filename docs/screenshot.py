"""Makes pictures of the real UI in pygame's aliens: python docs/screenshot.py [terminal] [ticks-panes]

It needs the test extra, a POSIX system and the DejaVu Sans Mono font.
"""

import os
import sys
import tempfile
from pathlib import Path

import pygame

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.terminal import Terminal

DARK, LIGHT = ("#d8dee9", "#16181d"), ("#24292f", "#ffffff")
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 12, 25, 20, 16
# Drawn as rectangles, in halves of a cell, so that they meet their neighbours in any font.
BLOCKS = {"▀": (0, 1), "▄": (1, 1), "█": (0, 2)}
ARMS = {"─": "lr", "│": "ud", "┬": "lrd", "┼": "lrud"}


def render(screen, colours=DARK):
    pygame.font.init()
    fonts = {
        (bold, italic): pygame.font.SysFont("dejavusansmono", FONT_SIZE, bold, italic)
        for bold in (False, True)
        for italic in (False, True)
    }
    image = pygame.Surface(
        (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    )
    image.fill(colours[1])
    for y in range(screen.lines):
        for x in reversed(range(screen.columns)):  # a wide character covers the cell after it
            cell = screen.buffer[y][x]
            box = pygame.Rect(MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT)
            pair = [
                usual if own == "default" else f"#{own}"
                for own, usual in zip(cell[1:3], colours, strict=True)
            ]
            ink, paper = pair[::-1] if cell.reverse else pair
            image.fill(paper, box)
            if cell.data in BLOCKS:
                top, halves = (part * (CELL_HEIGHT + 1) // 2 for part in BLOCKS[cell.data])
                image.fill(ink, box.clip(box.x, box.y + top, CELL_WIDTH, halves))
            elif cell.data in ARMS:
                ends = {"l": box.midleft, "r": box.midright, "u": box.midtop, "d": box.midbottom}
                for arm in ARMS[cell.data]:
                    pygame.draw.line(image, ink, box.center, ends[arm])
            elif cell.data.strip():
                image.blit(fonts[cell.bold, cell.italics].render(cell.data, True, ink), box)
    return image


def at_a_stop(terminal):
    terminal.wait_for("STOPPED", "self = ")
    terminal.click_on("▸ self = ")
    terminal.wait_for("facing = ")
    terminal.press("n")
    terminal.wait_for("· step")
    terminal.click_on("▸ image = ")
    terminal.wait_for("▀", " 1 hit ")
    terminal.command("print self.rect.center")
    terminal.wait_for_match(r"^ \(\d+, \d+\)")


def with_tick_panes(terminal):
    terminal.wait_for("STOPPED")
    terminal.command("display len(all_sprites)")
    terminal.command("display lastalien.sprite.rect.x")
    terminal.press("f5")
    terminal.wait_for("RUNNING")
    terminal.wait_for("STOPPED")
    terminal.press("tab")
    for title in ("Timeline", "Displays", "Entities", "Minimap"):
        terminal.show(title)
    terminal.click_on("▸ aliens")
    terminal.wait_for("Alien at ", "■ Alien")


# Each picture's breakpoints, and the steps that lead to it.
PICTURES = {
    "terminal": (
        "Alien.__init__ log a new alien\n"
        "Bomb.__init__ log bomb at {alien.rect.x}\n"
        "Alien.update if self.frame == 90\n"
        "off Player.move\n",
        at_a_stop,
    ),
    "ticks-panes": ("Player.move if tick in (2, 130)\n", with_tick_panes),
}


def make(name):
    breakpoints, prepare = PICTURES[name]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "breakpoints.txt").write_text(breakpoints)
        env = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "XDG_STATE_HOME": folder}
        env |= {"HITSTOP_KEY": os.urandom(20).hex(), "NO_COLOR": ""}
        with Terminal(["run", "-m", "pygame.examples.aliens"], folder, (132, 36), env) as terminal:
            prepare(terminal)
            pygame.image.save(render(terminal.screen), Path(__file__).parent / "images" / f"{name}.png")


if __name__ == "__main__":
    for each in sys.argv[1:] or PICTURES:
        make(each)
