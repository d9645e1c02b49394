"""Engines that are no part of Hitstop: those of installed packages, and those that the settings name."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from ..runtime.errors import describe_error
from ..runtime.project import engine_files
from ..runtime.settings import settings
from ..world.gate import gate
from ..world.source import Source
from .base import Engine

_GROUP = "hitstop.engines"
_SECTION = re.compile(rf"^\[{re.escape(_GROUP)}\]\s*$(.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_LINE = re.compile(r"^[ \t]*[^\s#;=][^=\n]*=[ \t]*([^\s\[]*)", re.MULTILINE)
_TARGET = re.compile(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)")
_ENTRIES = Source("the engines from outside", key=lambda: 0, spare=lambda *_: [])


class BadEntry(Exception):
    """With one line for the user."""


class Entry(NamedTuple):
    target: str  # as in "toy_hitstop:Toy"
    origin: str
    folder: str = ""  # where its module may lie, beside those of `sys.path`


def entries() -> list[Entry]:
    """A replay gets those of the recorded run, whatever is installed and set today."""
    return [Entry(*each) for each in gate.read(_ENTRIES, _look_up)]


def _look_up() -> list[tuple[str, ...]]:
    settings.load()
    named = [Entry(target, "[tool.hitstop]", folder) for target, folder in settings.engines]
    return list({each.target: tuple(each) for each in (*_entry_points(), *named)}.values())


def _entry_points() -> Iterator[Entry]:
    """`importlib.metadata` would take longer to import than this takes to run."""
    for folder in dict.fromkeys(sys.path):
        for name in _listing(folder):
            if name.endswith((".dist-info", ".egg-info")):
                text = _text_of(os.path.join(folder, name, "entry_points.txt"))
                section = _GROUP in text and _SECTION.search(text)
                for target in _LINE.findall(section[1]) if section else ():
                    yield Entry(target, f"the entry point of {name.rpartition('.')[0]}")


def _listing(folder: str) -> list[str]:
    with suppress(OSError, TypeError, ValueError):
        return sorted(os.listdir(folder or "."))
    return []


def _text_of(path: str) -> str:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.readall().decode(errors="replace").replace("\r", "")
    return ""


def load(entry: Entry) -> Engine:
    """Raises BadEntry."""
    is_added = bool(entry.folder) and entry.folder not in sys.path
    sys.path += [entry.folder] * is_added
    try:
        return _make(entry.target)
    except (Exception, SystemExit) as error:
        why = str(error) if isinstance(error, BadEntry) else describe_error(error).splitlines()[0]
        raise BadEntry(f"the engine {entry.target!r}, from {entry.origin}, is left out: {why}") from None
    finally:
        if is_added and entry.folder in sys.path:
            sys.path.remove(entry.folder)


def _make(target: str) -> Engine:
    if not (match := _TARGET.fullmatch(target)):
        raise BadEntry('write it as "module:Class"')
    if (spec := find_spec(match[1])) and spec.origin:
        engine_files.update((spec.origin, os.path.abspath(spec.origin)))
    found: Any = import_module(match[1])
    for name in match[2].split("."):
        found = getattr(found, name)
    if not (isinstance(found, type) and issubclass(found, Engine)):
        raise BadEntry("it is no subclass of Engine")
    engine = found()
    if not (isinstance(engine.module, str) and engine.module):
        raise BadEntry("its `module` is not set")
    return engine
