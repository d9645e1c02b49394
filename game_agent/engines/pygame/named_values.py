"""The values that a call names, as `enemy` in `screen.blit(enemy.image, place)`. It runs no game code."""

import dis
import gc
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from ..kit import address_of, read_locals

_LOADS = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF")
_PLAIN = (int, float, str, tuple, list, dict, type(None))


def named_by(frame: FrameType) -> list[int]:
    """Their addresses, for the frame's present call. Last comes its first argument, such as `self`."""
    code = frame.f_code
    variables = read_locals(frame) if code.co_name != "<module>" else {}
    found = []
    for name, *attributes in _chains(code, frame.f_lasti):
        value = variables[name] if name in variables else frame.f_globals.get(name)
        found.append(address_of(value))
        for attribute in attributes:
            value = _own_attribute(value, attribute)
            found.append(address_of(value))
    return found


def fields_of(entity: object) -> list[object]:
    parts = gc.get_referents(entity)
    return parts + [value for part in parts if type(part) is dict for value in part.values()]


def _own_attribute(value: Any, name: str) -> object:
    if type(value) in _PLAIN or not type(value).__dictoffset__:
        return None
    return object.__getattribute__(value, "__dict__").get(name)


@lru_cache(1024)
def _chains(code: CodeType, offset: int) -> list[list[str]]:
    """Each is a variable and its attributes."""
    steps = [each for each in dis.get_instructions(code) if each.offset <= offset]
    call, chains, is_open = _span(steps[-1]), list[list[str]](), False
    for step in steps:
        begins, ends = _span(step)
        is_inside = call[0] <= begins and ends <= call[1]
        if is_inside and step.opname.startswith(_LOADS):
            chains += [[name] for name in (step.argval if type(step.argval) is tuple else [step.argval])]
        elif is_open and step.opname == "LOAD_ATTR":
            chains[-1].append(step.argval)
            continue
        is_open = is_inside and step.opname.startswith(_LOADS)
    return chains + [[name] for name in code.co_varnames[: min(code.co_argcount, 1)]]


def _span(step: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]]:
    line, last_line, column, last_column = (each or 0 for each in step.positions or (0, 0, 0, 0))
    return (line, column), (last_line, last_column)
