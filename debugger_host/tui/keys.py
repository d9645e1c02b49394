"""Declaring a key. One declaration gives the binding, the status line's hint and the line of help."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])
_LABELS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "delete": "Del",
}


@dataclass(frozen=True)
class Key:
    names: tuple[str, ...]
    action: Callable[..., Any]
    hint: str
    when: Callable[[Any], object]
    everywhere: bool
    declared_by: object = None

    @property
    def help(self) -> str:
        return inspect.getdoc(self.action) or self.hint

    @property
    def applies(self) -> bool:
        return bool(self.when(self.declared_by))


def key(
    *names: str, hint: str = "", when: Callable[[Any], object] = lambda _: True, everywhere: bool = False
) -> Callable[[_Method], _Method]:
    """Binds a method, which may be async, and whose docstring is its help.

    A name is a character, or one such as enter, space, left, pageup, f9, s-f11 or c-o.
    The status line shows `hint` while `when(self)` holds; the key itself always works.
    With `everywhere` it works whichever pane has the focus, and at the prompt unless it types something.
    """

    def declare(method: _Method) -> _Method:
        vars(method)["key"] = Key(names, method, hint, when, everywhere)
        return method

    return declare


def keys_of(declared_by: object) -> list[Key]:
    def declared() -> Iterator[Key]:
        for kind in type(declared_by).__mro__:
            for name, member in vars(kind).items():
                if isinstance(found := getattr(member, "key", None), Key):
                    yield replace(found, action=getattr(declared_by, name), declared_by=declared_by)

    return list(declared())


def works_at_prompt(name: str) -> bool:
    return bool(re.fullmatch(r"c-[cgo]|(s-)?f\d+", name))


def label(name: str) -> str:
    if len(name) == 1:
        return name
    modifier, _, rest = name.rpartition("-")
    return {"": "", "c": "Ctrl-", "s": "Shift-"}[modifier] + _LABELS.get(rest, rest.capitalize())
