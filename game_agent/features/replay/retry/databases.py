"""What a retry has written to a database on its way, set against today's. Only new tables go there."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from filecmp import cmp
from typing import Any

from ....runtime.cpython.sqlite_system import keeping_chance

_VERSION = b""  # stands for `user_version` among the names in a schema
_COLUMNS = "select name from pragma_table_info(?)"  # without the generated ones
_Schema = dict[bytes, tuple[bytes, bytes, bytes]]  # by name: the kind, the table and the statement


class Database:
    """SQLite's or dbm's. It is read from copies in `folder`, since even a reader may change or lock one."""

    def __init__(self, path: str, suffixes: tuple[str, ...], copy: str, folder: str) -> None:
        """As the game first opens it."""
        self.names = [path + suffix for suffix in suffixes]
        self._path, self._suffixes, self._copy, self._folder = path, suffixes, copy, folder
        os.makedirs(folder, exist_ok=True)
        self._first = self._duplicate(copy, "first")

    @property
    def is_missing(self) -> bool:
        return not any(map(os.path.lexists, self.names))

    def settle(self, may_differ: Callable[[], bool]) -> tuple[list[str], bool]:
        """The tables that today's has got, and whether it lacks another write of an edit's."""
        with suppress(OSError, ValueError):
            if self._are_alike(self._copy, self._first) or self._are_alike(self._copy, self._path):
                return [], False
            if "-wal" in self._suffixes:
                with keeping_chance(module := sys.modules["_sqlite3"]), suppress(module.Error):
                    return self._settle_sqlite(may_differ)
        return [], may_differ()

    def _settle_sqlite(self, may_differ: Callable[[], bool]) -> tuple[list[str], bool]:
        way = self._duplicate(self._copy, "way")
        places = self._first, way, self._duplicate(self._path, "today")
        first, own, today = map(_schema_of, places)
        unmet = [it for it in {**first, **own} if own.get(it) not in (first.get(it), today.get(it))]
        new = {it for it in unmet if it not in first and it not in today and own[it][0] == b"table"}
        if not all(it in own and own[it][1] in new and b"CREATE VIRTUAL" not in own[it][2] for it in unmet):
            return [], may_differ()  # half of a migration would be worse than none
        old = (it for it in own if own[it][0] == b"table" and it not in new)
        if may_differ() and any(_lacks_rows(it, *places) for it in old):
            return [], True  # such a row may be the other half, as in a table of versions
        if new:
            self._make(way, {it: own[it] for it in unmet})
        return sorted(it.decode() for it in new), False

    def _make(self, way: str, parts: _Schema) -> None:
        """All or nothing. Indexes and triggers come after the rows."""
        with _open(way) as source, _open(self._path) as today:
            source.text_factory = str
            today.execute("begin immediate")
            for name, (kind, _, statement) in sorted(parts.items(), key=lambda it: it[1][0] != b"table"):
                today.execute(statement.decode())
                if kind == b"table":
                    columns = source.execute(_COLUMNS, [name.decode()]).fetchall()
                    listed, marks = ",".join(_quoted(it) for (it,) in columns), ",".join("?" * len(columns))
                    table = _quoted(name.decode())
                    rows = source.execute(f"select {listed} from {table}")
                    today.executemany(f"insert into {table} ({listed}) values ({marks})", rows)
            today.execute("commit")

    def _duplicate(self, place: str, name: str) -> str:
        duplicate = os.path.join(self._folder, name)
        for suffix in self._suffixes:
            if os.path.isfile(place + suffix):
                shutil.copyfile(place + suffix, duplicate + suffix)
        return duplicate

    def _are_alike(self, one: str, other: str) -> bool:
        return all(_is_same(one + suffix, other + suffix) for suffix in self._suffixes)


def _is_same(one: str, other: str) -> bool:
    found = os.path.isfile(one), os.path.isfile(other)
    return cmp(one, other, shallow=False) if all(found) else not any(found)


def _open(place: str) -> "closing[Any]":
    connection = sys.modules["_sqlite3"].Connection(place, isolation_level=None)
    connection.text_factory = bytes
    return closing(connection)


def _schema_of(place: str) -> _Schema:
    with _open(place) as connection:
        query = "select name, type, tbl_name, sql from sqlite_master where name not glob 'sqlite_*'"
        schema = {name: (kind, table, sql) for name, kind, table, sql in connection.execute(query)}
        [(version,)] = connection.execute("pragma user_version")
    return schema | {_VERSION: (b"version", _VERSION, b"%d" % version)}


def _lacks_rows(table: bytes, first: str, way: str, today: str) -> bool:
    """Whether the way has added or removed a row, and today's has not."""
    before, own, now = (_row_digests(table, place) for place in (first, way, today))
    return bool(own - (before | now) or (before & now) - own)


def _row_digests(table: bytes, place: str) -> Counter[int]:
    if table not in _schema_of(place):
        return Counter()
    with _open(place) as connection:
        rows = connection.execute(f"select * from {_quoted(table.decode())}")
        return Counter(hash(repr(row)) for row in rows)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
