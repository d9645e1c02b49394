import subprocess
import sys

from support.host import GAMES, PATIENCE


def test_pausing_the_mixer_never_deadlocks_with_a_sound_that_ends():
    command = [sys.executable, GAMES / "ticks/sound_ends.py", "500"]
    assert subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE).stdout == "done\n"
