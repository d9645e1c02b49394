"""What SQL reads from outside: `'now'`, and the seed of `random()`.

Both are taken below SQLite, which keeps its own functions, and so all its rules for them.
"""

import sys

from ....runtime.cpython.sqlite_system import SqliteSystem, forget_seed
from ....runtime.faults import as_game
from ....runtime.limits import explain
from ...gate import gate
from ...looks import NotRecorded
from ...source import Call, Nature, Source
from ..kinds import noted

_SHARED = "SQL's 'now' cannot be recorded in a game with threads and `check_same_thread=False`"
# A fact never waits for its turn or runs a signal's handler, neither of which may happen inside SQLite.
_NOW = Source("SQL's 'now'", Nature.STREAM, key=lambda moment: None)


class SqlReadings:
    def __init__(self, module: object, connect: Call) -> None:
        """`connect` opens a database in memory, past the gate."""
        self._connect = connect
        self._system = SqliteSystem(connection := connect())
        connection.close()
        self._read = gate.through(_NOW, lambda moment: moment)
        self.has_shareable = self._is_shared = False
        self._is_finalizing = sys.is_finalizing  # a `__del__` may save the game after Python has cleared us
        gate.patcher.on_undo(self._system.restore)
        gate.patcher.listen(gate.threads_begin, self._keep_out_of_threads)
        self._system.pass_clock_through(self._now)
        self._system.pass_seed_through(self._seed)
        self.has_seed = forget_seed(module)  # a recent SQLite has taken one to open that connection
        if not self.has_seed:
            self._draw()
        if gate.is_replay:
            self._system.keep_seed_in_forks()

    def meet_shareable(self) -> None:
        """Of a connection that any thread may use."""
        self.has_shareable = True
        self._keep_out_of_threads()

    def _keep_out_of_threads(self) -> None:
        """One could wait for the GIL in our function, while another holds it and waits for the connection."""
        if self._is_shared or not (self.has_shareable and gate.has_threads and (tape := gate.tape)):
            return
        self._is_shared = True
        self._draw()  # so that the seed is still recorded
        if not tape.is_replay:
            explain(f"{_SHARED}, so a replay ends where the game uses it")
        if tape.is_test or not tape.is_replay:
            self._system.restore()

    def _draw(self) -> None:
        connection = self._connect()
        connection.execute("select random()")
        connection.close()

    def _seed(self, true: bytes) -> bytes:
        self.has_seed = True
        return (
            true if self._is_finalizing() else noted("SQLite's seed", lambda: true, is_inherited=True) or true
        )

    def _now(self, moment: int) -> int | None:
        if self._is_finalizing() or not (tape := gate.tape):
            return moment
        if self._is_shared and tape.is_replay and not gate.is_aside:
            tape.give_up(_SHARED)
        try:
            return int(as_game(self._read, moment))
        except NotRecorded:
            return None
