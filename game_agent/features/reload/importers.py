"""`from settings import GRAVITY` copied the value, so a reload has to bring the new one to each copy."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from ....breakpoints.syntax import BAD_SOURCE, parse_module
from ...inspection.attributes import MISSING
from ...runtime.game_modules import main_module
from ...runtime.project import Provenance
from ...tracing.code_index import CodeIndex
from ...tracing.script import Script
from .transaction import Transaction

_FROM_IMPORT = re.compile(r"^[ \t]*(from\s+[\w.]+\s+import\s*(?:\([^)]*\)|(?:[^\n\\]|\\\n)*))", re.MULTILINE)


def namespaces_by_file() -> dict[str, list[dict[str, Any]]]:
    """A script that is also imported by name has two."""
    found: dict[str, list[dict[str, Any]]] = {}
    for module in {
        id(each): each for each in list(sys.modules.values()) if type(each) is ModuleType
    }.values():
        if isinstance(file := main_module.file_of(vars(module)), str):
            found.setdefault(file, []).append(vars(module))
    return found


def update_importers(index: CodeIndex, module: dict[str, Any], transaction: Transaction) -> None:
    """A copy that its module has since changed is the game's state, and stays."""
    rebound = {name: old for name, old in transaction.before(module).items() if name in module}
    if not rebound:
        return
    namespaces = namespaces_by_file()
    scripts = [
        script for script in index.scripts() if script.provenance is Provenance.GAME and not script.successor
    ]
    waiting = [(module, rebound)]
    while waiting:
        source, changes = waiting.pop()
        for script in scripts if changes else ():
            for importer in namespaces.get(script.filename, ()):
                passed_on = {}
                for name, alias in _imported(script, importer, source, list(changes)):
                    if name in changes and importer.get(alias, MISSING) is changes[name] is not source[name]:
                        passed_on[alias] = changes[name]
                        transaction.bind(importer, alias, source[name])
                waiting.append((importer, passed_on))


def _imported(
    script: Script, importer: dict[str, Any], source: dict[str, Any], names: list[str]
) -> Iterator[tuple[str, str]]:
    source_name, text = str(source.get("__name__")), script.text or ""
    if source_name.rpartition(".")[2] not in text and not source.get("__path__"):
        return
    for statement in _FROM_IMPORT.findall(text):
        with suppress(*BAD_SOURCE, ImportError):
            node = parse_module(statement).body[0]
            assert isinstance(node, ast.ImportFrom)
            if (
                resolve_name("." * node.level + (node.module or ""), importer.get("__package__"))
                == source_name
            ):
                for alias in node.names:
                    if alias.name != "*":
                        yield alias.name, alias.asname or alias.name
                    else:
                        public = source.get("__all__") or [name for name in names if not name.startswith("_")]
                        yield from ((name, name) for name in public)
