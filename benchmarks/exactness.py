"""Whether random play in a real window replays pixel for pixel.

usage: python3 dev.py bench exactness [--seconds N] [--seed N] [--keep FOLDER] [GAME... | -- SCRIPT [ARGS...]]

A GAME is one of those below, and the default is all of them; Debian's have to be installed. It needs Linux,
Xvfb, openbox and xdotool. Some games open URLs, so all of it runs in a network namespace with loopback alone.
Every tick is checked in full, which takes most of a replay's time. HITSTOP_CHECKS=some is as in a user's run.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.random_play import HEADING, play_and_verify
from support.screen import Screen

GAMES = {
    "aliens": (["-m", "pygame.examples.aliens"], None),
    "solarwolf": (["/usr/games/solarwolf"], None),  # its loader fails on pygame-ce's lazy modules: use pygame
    "funnyboat": (["main.py"], "/usr/share/games/funnyboat"),
    "lightyears": (["/usr/games/lightyears"], None),
    "angrydd": (["/usr/games/angrydd"], None),
    "seahorse-adventures": (["run_game.py"], "/usr/share/games/seahorse-adventures"),
}
_OPENINGS = {"lightyears": ("n", "b")}  # keys that start a game, where chance would stay in the menu


def main() -> int:
    own, command = sys.argv[1:], []
    if "--" in own:
        own, command = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("games", nargs="*", metavar="GAME", help=", ".join(GAMES))
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the recordings and what the games print")
    options = parser.parse_args(own)
    if unknown := set(options.games) - GAMES.keys():
        parser.error(f"no such game: {', '.join(unknown)}; put -- before a script")
    if [name for _, name in socket.if_nameindex() if _is_up(name)] != [
        "lo"
    ] or "IS_CUT_OFF" not in os.environ:
        return _run_cut_off()
    games = {name: GAMES[name] for name in options.games or GAMES}
    if command:
        games = {Path(command[command[0] == "-m"]).name.removesuffix(".py"): (command, os.getcwd())}
    print(HEADING, flush=True)
    screen, are_exact = Screen(), True
    try:
        for name, (arguments, cwd) in games.items():
            with tempfile.TemporaryDirectory() as folder:
                play = options.seconds, options.seed, cwd, _OPENINGS.get(name, ())
                result = play_and_verify(screen, arguments, Path(folder), *play)
                print(result.row(name), flush=True)
                are_exact &= result.is_exact
                if options.keep:
                    shutil.copytree(folder, options.keep / name, dirs_exist_ok=True)
    finally:
        screen.close()
    return 0 if are_exact else 1


def _is_up(interface: str) -> bool:
    return bool(subprocess.check_output(["ip", "link", "show", "up", "dev", interface]))


def _run_cut_off() -> int:
    if "IS_CUT_OFF" in os.environ:
        sys.exit("the network namespace has more than loopback")
    script = 'ip link set lo up && exec "$@"'
    command = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        script,
        "sh",
        sys.executable,
        *sys.orig_argv[1:],
    ]
    return subprocess.run(command, env=os.environ | {"IS_CUT_OFF": "1"}, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
