"""What every engine needs to put its library's calls behind the gate."""

from collections.abc import Callable
from typing import Any

from ..runtime.faults import passing_errors
from ..world.gate import gate
from ..world.source import Call


def intercept(owner: Any, name: str, around: Call) -> None:
    """While the recording lasts, calls go to `around(plain, ...)`. The game's errors show no trace of it."""
    gate.patcher.stand_in(owner, name, passing_errors(getattr(owner, name), around))


def nothing(*args: object, **kwargs: object) -> None:
    return None


def give_up(why: str) -> None:
    """End the recording or the replay, if there is one."""
    if tape := gate.tape:
        tape.give_up(why)


def declare_after_import(name: str, declare: Callable[[Any], object]) -> None:
    """Another version of that module may lack what `declare` expects, and then the run would not replay."""

    def try_to_declare(module: Any) -> None:
        try:
            declare(module)
        except Exception as error:
            give_up(f"{name} cannot be recorded ({type(error).__name__}: {error})")

    gate.patcher.after_import(name, try_to_declare)
