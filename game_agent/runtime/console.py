"""The agent's own words, on the game's standard error."""

import os

is_muted = False  # in a program whose standard error the game may be reading


def say(text: str) -> None:
    # Straight to the descriptor: the game may have replaced or locked `sys.stderr`, or have none.
    try:
        if not is_muted:
            os.write(2, f"hitstop: {text}\n".encode(errors="backslashreplace"))
    except OSError:
        return
