"""Makes images/going-back.gif from the real UI and the demo's real window: python docs/animation.py

It needs the test and peers extras, Xvfb, openbox, xdotool and the DejaVu Sans Mono font.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import pygame
from PIL import Image, ImageDraw, ImageFont, ImageGrab
from screenshot import DARK, render

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.screen import Screen
from support.terminal import Terminal

HEIGHT, CAPTION_HEIGHT, WINDOW_WIDTH, COLOURS = 480, 44, 560, 96
BUG, FIX = "(1 - distance / radius)", "max(1 - distance / radius, 0)"


class Film:
    def __init__(self, terminal, screen):
        self._terminal, self._screen = terminal, screen
        self._font = ImageFont.truetype(pygame.font.match_font("dejavusansmono", bold=True), 20)
        self._frames, self._seconds = [], []

    def shoot(self, caption, seconds):
        self._terminal.catch_up()
        ui = render(self._terminal.screen)
        ui = Image.frombytes("RGB", ui.get_size(), pygame.image.tobytes(ui, "RGB"))
        ui = ui.resize((ui.width * HEIGHT // ui.height, HEIGHT), Image.LANCZOS)
        window = ImageGrab.grab(self._screen.window_box(), xdisplay=self._screen.env["DISPLAY"])
        window = window.resize((WINDOW_WIDTH, window.height * WINDOW_WIDTH // window.width), Image.BOX)
        frame = Image.new("RGB", (ui.width + WINDOW_WIDTH + 12, HEIGHT + CAPTION_HEIGHT), DARK[1])
        frame.paste(ui, (0, CAPTION_HEIGHT))
        frame.paste(window, (ui.width, CAPTION_HEIGHT + (HEIGHT - window.height) // 2))
        ImageDraw.Draw(frame).text((12, 12), caption, "#ffd75e", self._font)
        self._frames.append(frame)
        self._seconds.append(seconds)

    def hold(self, caption, seconds):
        """The picture in the window follows a move a moment later."""
        end = time.monotonic() + 1
        while time.monotonic() < end:
            self._terminal.read(0.1)
        self.shoot(caption, seconds)

    def play(self, caption, until):
        for tick in until:
            self._terminal.command(f"tick {until.step}")
            self._terminal.wait_for(f"tick {tick}")
            self.shoot(caption, until.step / 60)

    def save(self, path):
        """One palette for all, so that a frame stores only what has changed."""
        sheet = Image.new("RGB", (self._frames[0].width, self._frames[0].height * len(self._frames)))
        for number, frame in enumerate(self._frames):
            sheet.paste(frame, (0, number * frame.height))
        palette = sheet.quantize(COLOURS, Image.Quantize.FASTOCTREE)
        first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in self._frames)
        durations = [round(1000 * each) for each in self._seconds]
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


def direct(film, terminal, folder):
    terminal.wait_for("RUNNING")
    terminal.command("break Tank.fire hits 3")
    tick = int(terminal.wait_for_match(r"breakpoint · tick (\d+)")[1])
    terminal.command("delete all")
    terminal.command(f"tick {170 - tick}")
    terminal.wait_for("tick 170")
    film.play("The tank is hit, and gains armour. Nothing was set up.", range(176, 231, 6))
    film.hold("The tank is hit, and gains armour. Nothing was set up.", 1.5)
    terminal.command("why world.tank.armour")
    terminal.wait_for("100 → 112")
    film.hold("› why world.tank.armour    goes back to the write", 3.5)
    terminal.command("why damage")
    terminal.wait_for("as an argument of")
    film.hold("› why damage               and on to its cause", 3.5)
    source = next(Path(folder).glob("hitstop-demo-*/demo/world.py"))
    source.write_text(source.read_text().replace(BUG, FIX))
    terminal.command("retry 170")
    terminal.wait_for("game 2 joined", "tick · tick 170")
    film.hold("› retry                    plays your input to the fixed code", 2.5)
    film.play("Play on from the same spot.", range(176, 231, 6))
    film.hold("Play on from the same spot.", 1.5)


def main():
    pygame.font.init()
    screen = Screen()
    try:
        with tempfile.TemporaryDirectory() as folder:
            env = screen.env | {"XDG_STATE_HOME": folder, "XDG_CONFIG_HOME": folder, "TMPDIR": folder}
            env |= {"HITSTOP_KEY": os.urandom(20).hex(), "SDL_AUDIODRIVER": "dummy", "NO_COLOR": ""}
            with Terminal(["demo"], folder, (104, 30), env) as terminal:
                film = Film(terminal, screen)
                direct(film, terminal, folder)
        film.save(Path(__file__).parent / "images" / "going-back.gif")
    finally:
        screen.close()


if __name__ == "__main__":
    main()
