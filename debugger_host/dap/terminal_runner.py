"""A script for the editor's terminal: it starts the game there, and tells the adapter how it ended."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Client


def main() -> int:
    adapter = Client(sys.argv[1])
    adapter.send_bytes(b"")
    command, changes, folder = json.loads(adapter.recv_bytes())
    env = {name: value for name, value in (os.environ | changes).items() if value is not None}
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the game
    game = subprocess.Popen(command, cwd=folder, env=env)
    with suppress(OSError):  # the game outlives an adapter that has gone
        adapter.send_bytes(b"%d" % game.pid)
        adapter.send_bytes(b"%d" % game.wait())
    return game.wait()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"hitstop: cannot start the game: {str(error) or 'the debug session has ended'}")
