"""SQLite and dbm. A database is stored as the run first found it, and a replay works on a copy."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, update_wrapper
from types import BuiltinFunctionType, ModuleType
from typing import Any

from ....runtime.errors import describe_error
from ....runtime.faults import as_game
from ....runtime.forks import new_lock
from ....runtime.limits import explain
from ....runtime.threads import hide_our_frames
from ...arguments import ask_paths_once
from ...gate import gate
from ...source import Call, Nature, Source
from .disk import Disk

_SQLITE_FILES = ("", "-wal", "-journal")
_DBM_FILES = ("", ".db", ".dir", ".pag")
_URI_POSITION = 7  # among the arguments of `Connection.__init__`, after `self`
# Functions of SQL that ask the system, with how many arguments they take.
_CHANCE = {"random": 0, "randomblob": 1, "current_date": 0, "current_time": 0, "current_timestamp": 0}
_DATES = ("date", "time", "datetime", "julianday", "strftime", "unixepoch", "timediff")
_UNSTEADY = ("now", "localtime", "utc", "subsec", "subsecond")
_DISTRUST = Source("whether the game distrusts schemas", key=lambda: None)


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
        self._calculator: Any = None  # a connection that still has SQLite's own functions
        self._lock = new_lock()
        # A `__del__` may save the game after Python has cleared every module, and the built-ins.
        self._is_finalizing, self._allowed = sys.is_finalizing, module.SQLITE_OK
        self._distrusts_schemas = cache(_names_trusted_schema)
        self._dates: list[str] = []
        self._ask = gate.through(Source("a function of SQL", Nature.STREAM), self._calculate)

        def init(connection: Any, /, *args: Any, **kwargs: Any) -> None:
            try:
                self._connect(connection, list(args), kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise

        def set_authorizer(plain: Call, connection: Any, /, *args: Any, **kwargs: Any) -> Any:
            by_keyword = {name: self._behind_ours(games) for name, games in kwargs.items()}
            return plain(connection, *map(self._behind_ours, args), **by_keyword)

        gate.patcher.stand_in(self._kind, "__init__", init)
        ask_paths_once(self._kind, "__init__", (1, "database"))
        gate.patcher.wrap(self._kind, "set_authorizer", set_authorizer)

    def _connect(self, connection: Any, args: list[Any], kwargs: dict[str, Any]) -> None:
        given = args[0] if args else kwargs.get("database")
        if not _is_games() or not isinstance(given, str | bytes | os.PathLike):
            self._plain_init(connection, *args, **kwargs)
            return
        is_uri = args[_URI_POSITION] if len(args) > _URI_POSITION else kwargs.get("uri")
        name, respell = _file_in(os.fsdecode(given), bool(is_uri))
        if name and (path := Disk.current.path_of(name)):
            place = _opened(path, _SQLITE_FILES)
            if place != path and args:
                args[0] = respell(place)
            elif place != path:
                kwargs["database"] = respell(place)
        opening = Source("sqlite3.connect", key=lambda: name, load=_open, spare=_open)
        gate.read(opening, partial(self._plain_init, connection, *args, **kwargs))  # for its error
        self._watch(connection)

    def _watch(self, connection: Any) -> None:
        if gate.read(_DISTRUST, self._distrusts_schemas):
            explain("SQL's random() and 'now' are not recorded, because the game sets `trusted_schema`")
        else:
            self._replace_functions(connection)
        self._plain_set_authorizer(connection, self._behind_ours(None))

    def _replace_functions(self, connection: Any) -> None:
        if not self._calculator:
            calculator = self._kind.__new__(self._kind)
            self._plain_init(calculator, ":memory:", check_same_thread=False)
            self._calculator = calculator
            versions = {"unixepoch": (3, 38), "timediff": (3, 43)}
            version = tuple(map(int, self._module.sqlite_version.split(".")))
            self._dates = [name for name in _DATES if version >= versions.get(name, ())]
        define = partial(self._kind.create_function, connection)
        for name, count in _CHANCE.items():
            define(name, count, partial(self._ask, name), deterministic=name.startswith("current"))
        for name in self._dates:
            define(name, -1, partial(self._date, name), deterministic=True)

    def _date(self, name: str, *values: object) -> Any:
        if self._is_finalizing():
            return self._calculate(name, *values)
        has_no_moment = len(values) == (name == "strftime")
        if has_no_moment or any(isinstance(it, str) and it.lower() in _UNSTEADY for it in values):
            return as_game(self._ask, name, *values)
        return self._calculate(name, *values)

    def _calculate(self, name: str, *values: object) -> Any:
        call = name if name.startswith("current") else f"{name}({', '.join('?' for _ in values)})"
        with self._lock:
            return self._calculator.execute(f"select {call}", values).fetchall()[0][0]

    def _behind_ours(self, games: Any) -> Call:
        return update_wrapper(partial(self._authorize, games), games, updated=())

    def _authorize(self, games: Call | None, action: int, name: str | None, *rest: object) -> Any:
        """ATTACH and VACUUM INTO open a file that we do not see."""
        if self._is_finalizing():
            return games(action, name, *rest) if games else self._allowed
        if action == self._module.SQLITE_ATTACH and name not in ("", ":memory:") and (tape := gate.tape):
            if tape.is_replay:
                return self._module.SQLITE_DENY
            tape.give_up("SQLite opens a second file, for ATTACH or VACUUM INTO")
        is_distrust = (
            action == self._module.SQLITE_PRAGMA and str(name).lower() == "trusted_schema" and rest[0]
        )
        if is_distrust and self._calculator:  # a table's defaults could no longer call our functions
            explain("a recorded game ignores this `PRAGMA trusted_schema`; `--no-record` obeys it")
            return self._module.SQLITE_IGNORE
        return as_game(games, action, name, *rest) if games else self._allowed


def _names_trusted_schema() -> bool:
    """With that setting off, a schema may call only SQLite's own functions."""
    namespaces = [vars(module) for module in list(sys.modules.values()) if type(module) is ModuleType]
    for namespace in filter(gate.callers.is_games, namespaces):
        with suppress(OSError, KeyError), open(namespace["__file__"], "rb") as source:
            if b"trusted_schema" in source.read().lower():
                return True
    return False


def _open(data: object, call: Call) -> None:
    call()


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
