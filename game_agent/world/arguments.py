"""A call asks a path for its `__fspath__` once, and a file for its `fileno`. A source needs the answer too.

So these stand in front of the gate, ask once, and hand the answer on in place of the game's object.
"""

import os
from io import FileIO
from types import FunctionType
from typing import Any

from ..runtime.threads import hide_our_frames
from .gate import gate
from .source import Call

Parameter = tuple[int, str]  # its position, which counts `self`, and its keyword


class _Numbered:
    def __init__(self, number: object) -> None:
        self._number = number

    def fileno(self) -> object:
        return self._number


def ask_paths_once(owner: Any, name: str, *parameters: Parameter) -> None:
    """After the function has been declared as a source."""
    if plain := getattr(owner, name, None):
        _stand_in(owner, name, _asking(_path_of, parameters, plain))


def ask_number_once(owner: Any, name: str, parameter: Parameter) -> None:
    if plain := getattr(owner, name, None):
        _stand_in(owner, name, _asking(_numbered, (parameter,), plain))


def ask_name_of_file_once() -> None:
    """A `FileIO` keeps the object that it was given as its name, and so does its error."""
    plain, gate_ = FileIO.__init__, gate  # as a global it would be gone at shutdown

    def init(*args: Any, **kwargs: Any) -> None:
        try:
            given = args[1] if len(args) > 1 else kwargs.get("file")
            opener = args[4] if len(args) > 4 else kwargs.get("opener")  # with one, no source needs the name
            if type(given) is str or opener or not gate_.tape or (path := _path_of(given)) is given:
                return plain(*args, **kwargs)
            kwargs.pop("file", None)
            try:
                plain(args[0], path, *args[2:], **kwargs)
            except OSError as error:
                if error.filename == path:
                    error.filename = given
                raise
            args[0].name = given
        except BaseException as error:
            if gate_.tape:
                hide_our_frames(error)
            raise

    gate.patcher.stand_in(FileIO, "__init__", init)


def _stand_in(owner: Any, name: str, function: Call) -> None:
    if isinstance(vars(owner).get(name), staticmethod):
        gate.patcher.replace(owner, name, staticmethod(function))
    else:
        gate.patcher.stand_in(owner, name, function)


def _asking(ask: Call, parameters: tuple[Parameter, ...], plain: Call) -> Call:
    gate_ = gate

    def call(*args: Any, **kwargs: Any) -> Any:
        if not gate_.tape:
            return plain(*args, **kwargs)
        try:
            for position, keyword in parameters:
                if position >= len(args):
                    if keyword in kwargs:
                        kwargs[keyword] = ask(kwargs[keyword])
                elif type(args[position]) is not str:
                    args = (*args[:position], ask(args[position]), *args[position + 1 :])
            return plain(*args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    return call


def _path_of(given: Any) -> Any:
    """One written in C cannot tell how often it is asked, and an engine may need it as it is."""
    kind = type(given)
    is_asked = not (issubclass(kind, (str, bytes)) or hasattr(kind, "__index__"))
    return os.fspath(given) if is_asked and type(getattr(kind, "__fspath__", None)) is FunctionType else given


def _numbered(given: Any) -> object:
    if issubclass(type(given), int) or (fileno := getattr(given, "fileno", None)) is None:
        return given
    return _Numbered(fileno())
