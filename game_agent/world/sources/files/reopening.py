"""At a retry's arrival, each open SQLite connection moves from its copy to today's file.

The same object is opened again and set up as it was. So the game then has an ordinary connection, with all of
SQLite's locks and journals, and nothing is copied over the user's database.
"""

import gc
from functools import partial
from typing import Any, NamedTuple

from ...gate import gate
from ...source import Call

RETRY_NOTE = "retry"  # the run began as one
_REOPENING = "databases are opened again"
_SETTERS = (
    "create_function create_aggregate create_window_function create_collation set_authorizer setlimit "
    "set_progress_handler set_trace_callback setconfig enable_load_extension load_extension"
)
_ATTRIBUTES = ("isolation_level", "row_factory", "text_factory")
_PRAGMAS = (
    "busy_timeout locking_mode journal_mode journal_size_limit synchronous fullfsync checkpoint_fullfsync "
    "wal_autocheckpoint foreign_keys recursive_triggers ignore_check_constraints legacy_alter_table "
    "automatic_index reverse_unordered_selects read_uncommitted secure_delete trusted_schema writable_schema "
    "cell_size_check cache_size mmap_size temp_store threads analysis_limit query_only"
)
_HOOKS = ("set_authorizer", "set_trace_callback")
_address = object.__hash__


class _Opening(NamedTuple):
    path: str
    args: list[Any]
    kwargs: dict[str, Any]
    setup: list[Call]


class Reopening:
    current: "Reopening | None" = None

    def __init__(self, module: Any) -> None:
        """Connections go by their addresses, since to hold one would keep it open."""
        Reopening.current = self
        self._kind, self._error = module.Connection, module.Error
        self._openings: dict[int, _Opening] = {}
        for name in _SETTERS.split():
            if hasattr(self._kind, name):
                gate.patcher.wrap(self._kind, name, partial(self._set_up, name))
        gate.callbacks[_REOPENING] = self._reopen_if_recorded
        if gate.retry:  # an older retry's is not done, so it must not be recorded for a replay to do
            gate.retry.callbacks[_REOPENING] = lambda _: None

    def note(self, connection: Any, path: str, args: list[Any], kwargs: dict[str, Any]) -> None:
        """`path` is empty unless it is a file of the game's, which the arguments then name in full."""
        self._openings.pop(_address(connection), None)
        if path:
            self._openings[_address(connection)] = _Opening(path, args, kwargs, [])

    def obstacles(self) -> dict[str, str]:
        """For each open database, why it cannot be opened again, if it cannot."""
        found: dict[str, str] = {}
        for connection, opening in self._open_ones():
            found[opening.path] = found.get(opening.path) or self._obstacle(connection)
        return found

    def reopen(self) -> None:
        if self._open_ones():
            gate.call_back(_REOPENING, None, self._reopen)

    def _set_up(self, name: str, plain: Call, connection: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = plain(connection, *args, **kwargs)
        if (opening := self._openings.get(_address(connection))) and not gate.is_in_door:
            opening.setup.append(lambda it: getattr(self._kind, name)(it, *args, **kwargs))
        return result

    def _open_ones(self) -> list[tuple[Any, _Opening]]:
        """In the order of their opening."""
        found = {_address(it): it for it in gc.get_objects() if issubclass(type(it), self._kind)}
        return [(found[key], it) for key, it in self._openings.items() if self._is_open(found.get(key))]

    def _is_open(self, connection: Any) -> bool:
        try:
            return connection is not None and self._kind.total_changes.__get__(connection) >= 0
        except self._error:
            return False

    def _obstacle(self, connection: Any) -> str:
        if connection.in_transaction:
            return "in a transaction"
        try:
            self._kind.cursor(connection)
        except self._error:
            return "in another thread"
        try:
            for _ in range(2):  # SQLite replaces no function while a statement runs
                self._kind.create_function(connection, "hitstop", 0, int)
        except self._error:
            return "with a query that has rows left"
        self._silence(connection)
        if self._ask(connection, "select count(*) from sqlite_temp_master"):
            return "with temporary tables"
        return ""

    def _reopen_if_recorded(self, _: None) -> None:
        """Today's code may be at another point of its work with the copy, so there it stays."""
        if not gate.is_fed:
            self._reopen()

    def _reopen(self) -> None:
        """All are closed first, so that no copy is open while a replay puts the recorded file there."""
        for open_again in [self._close(*each) for each in self._open_ones()]:
            open_again()

    def _close(self, connection: Any, opening: _Opening) -> Call:
        attributes = {name: getattr(connection, name) for name in _ATTRIBUTES}
        self._silence(connection)
        pragmas = self._pragmas_of(connection)
        self._kind.close(connection)

        def open_again() -> None:
            self._kind.__init__(connection, *opening.args, **opening.kwargs)
            for name, value in self._pragmas_of(connection).items():
                if pragmas[name] != value:
                    self._ask(connection, f"pragma {name} = {pragmas[name]}")
            for call in opening.setup:
                call(connection)
            for name, value in attributes.items():
                setattr(connection, name, value)

        return open_again

    def _silence(self, connection: Any) -> None:
        """The game is not to hear of our statements."""
        for name in _HOOKS:
            gate.unrecorded(getattr(self._kind, name), connection, None)

    def _pragmas_of(self, connection: Any) -> dict[str, object]:
        values = {name: self._ask(connection, f"pragma {name}") for name in _PRAGMAS.split()}
        return values | {"case_sensitive_like": self._ask(connection, "select 'a' not like 'A'")}

    def _ask(self, connection: Any, statement: str) -> object:
        cursor, text_factory = self._kind.cursor(connection), connection.text_factory
        cursor.row_factory, connection.text_factory = None, str
        try:
            return next((row[0] for row in cursor.execute(statement).fetchall()), None)
        finally:
            connection.text_factory = text_factory
