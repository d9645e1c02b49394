"""A statement that fails for an outside cause, such as another program's lock. A replay's copy has none.

Each thread counts its statements, and only those that fail so are written down. The gate looks through this
module's frames, as through its own.
"""

import sys
from collections import Counter
from typing import Any

from ....runtime.threads import hide_our_frames
from ...gate import gate
from ...source import Call

_NOTE = "SQL failure"
_CAUSES = ("BUSY", "CANTOPEN", "FULL", "IOERR", "PERM", "PROTOCOL", "READONLY")
_STATEMENTS = ("execute", "executemany", "executescript")


class SqlFailures:
    def __init__(self, module: Any) -> None:
        self._module, self._execute = module, module.Cursor.execute
        self._codes = {getattr(module, f"SQLITE_{name}") for name in _CAUSES}
        self._counts: Counter[int] = Counter()  # by lane
        self._recorded: dict[tuple[int, int], list[Any]] = {}  # by lane and count
        if gate.tape and gate.is_replay and not gate.is_fed:
            gate.tape.each_note(_NOTE, lambda note: self._recorded.update({(note[0], note[1]): note[2:]}))
        for kind, names in (
            (module.Cursor, _STATEMENTS),
            (module.Connection, (*_STATEMENTS, "commit", "__exit__")),
        ):
            for name in names:
                gate.patcher.stand_in(kind, name, self._counting(name, getattr(kind, name)))

    def _counting(self, name: str, plain: Call) -> Call:
        getframe, gate_ = sys._getframe, gate  # as globals they would be gone at shutdown

        def run(*args: Any, **kwargs: Any) -> Any:
            try:
                if not (gate_.tape and (lane := gate_.lane_behind(getframe().f_back))):
                    return plain(*args, **kwargs)
                count = self._counts[lane.number] = self._counts[lane.number] + 1
                if self._recorded and (failure := self._recorded.pop((lane.number, count), None)):
                    self._counts[lane.number] = failure[0]  # it may have run others in turn
                    raise self._fail_again(name, args[0], *failure[1:])
                try:
                    return plain(*args, **kwargs)
                except self._module.OperationalError as error:
                    self._note(name, args[0], lane.number, count, error)
                    raise
            except BaseException as error:
                hide_our_frames(error)
                raise

        return run

    def _note(self, name: str, owner: Any, lane: int, count: int, error: Any) -> None:
        tape, code = gate.tape, getattr(error, "sqlite_errorcode", 0)
        if not tape or tape.is_replay or code & 0xFF not in self._codes:
            return
        is_open = self._connection_of(owner).in_transaction
        tape.note(_NOTE, [lane, count, self._counts[lane], is_open, str(error), code, error.sqlite_errorname])
        self._end_if_halfway(name, is_open, str(error), code)

    def _end_if_halfway(self, name: str, is_open: bool, text: str, code: int) -> None:
        # Within a transaction the first row of `executemany` takes the lock, so no later one finds it taken.
        is_first_row = code & 0xFF == self._module.SQLITE_BUSY and is_open
        if gate.tape and (name == "executescript" or (name == "executemany" and not is_first_row)):
            gate.tape.give_up(f"SQLite's {name} has failed at an unknown point ({text})")

    def _fail_again(
        self, name: str, owner: Any, is_open: bool, text: str, code: int, cause: str
    ) -> Exception:
        """Leaves the transaction as the failure did."""
        self._end_if_halfway(name, is_open, text, code)
        connection = self._connection_of(owner)
        if name == "__exit__":
            self._module.Connection.rollback(connection)
        if connection.in_transaction != is_open:
            self._execute(self._module.Cursor(connection), "begin" if is_open else "rollback")
        error = self._module.OperationalError(text)
        error.sqlite_errorcode, error.sqlite_errorname = code, cause
        return error  # type: ignore[no-any-return]

    def _connection_of(self, owner: Any) -> Any:
        return owner.connection if isinstance(owner, self._module.Cursor) else owner
