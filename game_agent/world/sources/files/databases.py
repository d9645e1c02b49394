"""SQLite and dbm. A database is stored as the run first found it, and a replay works on a copy."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, update_wrapper
from threading import get_ident
from types import BuiltinFunctionType
from typing import Any

from ....runtime.errors import describe_error
from ....runtime.faults import as_game
from ....runtime.threads import hide_our_frames
from ...arguments import ask_paths_once
from ...gate import gate
from ...looks import NotRecorded, real_call, refuse
from ...source import Call, Source
from .disk import Disk
from .reopening import RETRY_NOTE, Reopening
from .sql_failures import SqlFailures
from .sql_readings import SqlReadings

_SQLITE_FILES = ("", "-wal", "-journal")
_DBM_FILES = ("", ".db", ".dir", ".pag")
_SAME_THREAD_POSITION, _URI_POSITION = 4, 7  # among the arguments of `Connection.__init__`, after `self`
_CHANCE = ("random", "randomblob")


def declare() -> None:
    gate.patcher.after_import("_sqlite3", _declare_sqlite)
    for name in ("_dbm", "_gdbm"):
        gate.patcher.after_import(name, _declare_dbm)


def _opened(path: str, suffixes: tuple[str, ...]) -> str:
    """Just before a database opens. Returns where it is."""
    disk: Any = Disk.current

    def take(path: str) -> str:
        try:
            taken[:] = [disk.snapshot(path, suffixes)]
        except Exception as error:
            if gate.tape:
                gate.tape.give_up(f"a database cannot be recorded ({describe_error(error)})")
        return path

    taken: list[object] = [None]
    source = Source(
        "a database",
        key=disk.key,
        save=lambda *_: taken[0],
        load=lambda files, call, path: disk.restore(path, files, suffixes),
        spare=lambda last, call, path: disk.restore(path, None, suffixes),
        look=lambda last, call, path: disk.restore_held(path, suffixes),
        holds="databases",
    )
    return str(gate.read(source, take, path))


def _is_games() -> bool:
    """In a replay, what the user opens is a copy too."""
    return gate.is_outermost and (gate.is_replay or gate.is_catching_up or not gate.is_aside)


def _declare_dbm(module: Any) -> None:
    def open_database(plain: Call, name: Any, /, *args: Any) -> Any:
        if _is_games() and (path := Disk.current.path_of(name)):
            place = _opened(path, _DBM_FILES)
            name = name if place == path else place
        return plain(name, *args)

    if type(getattr(module, "open", None)) is BuiltinFunctionType:  # or it is a file of the game's
        gate.patcher.wrap(module, "open", open_database)
        ask_paths_once(module, "open", (0, ""))


def _declare_sqlite(module: Any) -> None:
    if hasattr(module, "sqlite_version"):
        _Sqlite(module)


class _Sqlite:
    def __init__(self, module: Any) -> None:
        self._module, self._kind = module, module.Connection
        self._plain_init, self._plain_set_authorizer = self._kind.__init__, self._kind.set_authorizer
        self._readings: SqlReadings | None = None
        self._failures: SqlFailures | None = None  # once there is a file
        # A `__del__` may save the game after Python has cleared every module, and the built-ins.
        self._is_finalizing, self._allowed = sys.is_finalizing, module.SQLITE_OK

        def init(connection: Any, /, *args: Any, **kwargs: Any) -> None:
            try:
                self._connect(connection, list(args), kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise

        def set_authorizer(plain: Call, connection: Any, /, *args: Any, **kwargs: Any) -> Any:
            ours = partial(
                self._behind_ours, is_shareable=bool(self._readings and self._readings.has_shareable)
            )
            return plain(connection, *map(ours, args), **{name: ours(it) for name, it in kwargs.items()})

        gate.patcher.stand_in(self._kind, "__init__", init)
        ask_paths_once(self._kind, "__init__", (1, "database"))
        gate.patcher.wrap(self._kind, "set_authorizer", set_authorizer)
        is_retry = gate.retry or (gate.tape and gate.tape.notes(RETRY_NOTE))
        self._reopening = Reopening(module) if is_retry else None

    def _connect(self, connection: Any, args: list[Any], kwargs: dict[str, Any]) -> None:
        given = args[0] if args else kwargs.get("database")
        if gate.tape and not self._readings:
            self._readings = SqlReadings(self._module, self._in_memory)
        if self._reopening:
            self._reopening.note(connection, "", args, kwargs)
        if not _is_games() or not isinstance(given, str | bytes | os.PathLike):
            self._plain_init(connection, *args, **kwargs)
            return
        is_uri = args[_URI_POSITION] if len(args) > _URI_POSITION else kwargs.get("uri")
        name, respell = _file_in(os.fsdecode(given), bool(is_uri))
        if name and (path := Disk.current.path_of(name)):
            self._failures = self._failures or SqlFailures(self._module)
            if self._reopening:
                self._reopening.note(connection, path, *_naming(respell(path), args, kwargs))
            if (place := _opened(path, _SQLITE_FILES)) != path:
                args, kwargs = _naming(respell(place), args, kwargs)
        opening = Source("sqlite3.connect", key=lambda: name, load=real_call, spare=real_call, look=real_call)
        gate.read(opening, partial(self._plain_init, connection, *args, **kwargs))  # for its error
        is_given = len(args) > _SAME_THREAD_POSITION
        is_shareable = not (
            args[_SAME_THREAD_POSITION] if is_given else kwargs.get("check_same_thread", True)
        )
        if is_shareable and self._readings:
            self._readings.meet_shareable()
        self._plain_set_authorizer(connection, self._behind_ours(None, is_shareable))

    def _in_memory(self) -> Any:
        connection = self._kind.__new__(self._kind)
        self._plain_init(connection, ":memory:")
        return connection

    def _behind_ours(self, games: Any, is_shareable: bool) -> Call | None:
        if games is None and is_shareable and not gate.is_replay:
            return None  # the GIL and the connection's lock can deadlock in any function that SQLite calls
        return update_wrapper(partial(self._authorize, games), games, updated=())

    def _authorize(self, games: Call | None, action: int, name: str | None, *rest: object) -> Any:
        """ATTACH and VACUUM INTO open a file that we do not see."""
        if self._is_finalizing():
            return games(action, name, *rest) if games else self._allowed
        if action == self._module.SQLITE_ATTACH and name not in ("", ":memory:") and (tape := gate.tape):
            if not (tape.is_replay and (tape.is_test or gate.is_aside)):
                tape.give_up("SQLite opens a second file, for ATTACH or VACUUM INTO")
            if tape.is_replay:
                return self._module.SQLITE_DENY
        if action == self._module.SQLITE_FUNCTION and rest[0] in _CHANCE and (tape := gate.tape):
            if _is_onlooker():
                with suppress(NotRecorded):  # SQLite would drop it
                    refuse("SQL's random() here, and to draw it would change what the game gets next")
                return self._module.SQLITE_DENY
            if self._readings and not self._readings.has_seed and not (tape.is_test or gate.is_aside):
                tape.give_up("this Python's SQLite hides the seed of SQL's random()")
        return as_game(games, action, name, *rest) if games else self._allowed


def _naming(database: str, args: list[Any], kwargs: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    return ([database, *args[1:]], kwargs) if args else (args, kwargs | {"database": database})


def _is_onlooker() -> bool:
    lane = gate.lanes.get(get_ident())
    return bool(gate.is_replay and lane and gate.is_aside and not lane.takes_spares)


def _file_in(name: str, is_uri: bool) -> tuple[str, Callable[[str], str]]:
    """Empty for a database in memory. The function gives the same name with another file in it."""
    if not name.startswith("file:"):
        return "" if name == ":memory:" else name, str
    from urllib.parse import quote, unquote, urlsplit

    parts = urlsplit(name)
    path = unquote(parts.path)
    if path == ":memory:" or "mode=memory" in parts.query or "vfs=memdb" in parts.query:
        path = ""
    if path[2:3] == ":":  # a drive
        path = path[1:]
    # Many builds of SQLite take a URI without being asked to.
    return path, lambda place: f"file:{quote(place)}?{parts.query}" if is_uri else place
