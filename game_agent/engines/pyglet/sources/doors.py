"""How pyglet's calls are put behind the gate."""

from collections.abc import Callable, Iterator
from typing import Any

from ...kit import NOTHING, Nature, Source, as_game, gate, passing_errors
from .things import Postponed, Things

Call = Callable[..., Any]


class Doors:
    def __init__(self) -> None:
        self.things = Things()
        self.postponed = Postponed(self.things)

    def declare(
        self,
        owner: type,
        name: str,
        label: str,
        *,
        replayed: Call | None = None,
        otherwise: Any = None,
        lets_events_in: bool = False,
        **details: Any,
    ) -> None:
        """A method in which the platform may send events, and change the windows' state.

        A replay calls `replayed` in its place. `otherwise` is the result where the recording has none.
        """
        things, postponed, plain = self.things, self.postponed, getattr(owner, name)

        def call(*args: Any, **kwargs: Any) -> Any:
            if postponed.waiting and lets_events_in:
                postponed.catch_up()
            return as_game(plain, *args, **kwargs)

        def load(data: Any, _: Call, /, *args: Any, **kwargs: Any) -> Any:
            if replayed:
                replayed(*args, **kwargs)
            things.apply(data[1])
            return data[0]

        def spare(last: Any, _: Call, /, *args: Any, **kwargs: Any) -> Any:
            if replayed and gate.is_in_door:  # for edited code, but not for the user's expression
                replayed(*args, **kwargs)
                things.apply(things.changes())
            return otherwise if last is NOTHING else last[0]

        def save(result: object, /, *args: Any, **kwargs: Any) -> list[object]:
            return [result, things.changes()]

        source = Source(f"{label}.{name}", Nature.STREAM, save=save, load=load, spare=spare, **details)
        gate.patcher.stand_in(owner, name, gate.through(source, call))


def intercept(owner: Any, name: str, around: Call) -> None:
    """Calls go to `around(plain, ...)`, which leaves no trace in the game's errors."""
    gate.patcher.stand_in(owner, name, passing_errors(getattr(owner, name), around))


def leave_out(owner: Any, name: str) -> None:
    """It gives the game nothing. So what it reads is not recorded, and a replay does not call it."""
    intercept(owner, name, nothing if gate.is_replay else gate.unrecorded)


def nothing(*args: object, **kwargs: object) -> None:
    return None


def is_test() -> bool:
    return bool(gate.tape and gate.tape.is_test)


def give_up(why: str) -> None:
    if tape := gate.tape:
        tape.give_up(why)


def definers(base: type, name: str) -> Iterator[type]:
    """That class and those below it, as far as each has an attribute of that name of its own."""
    if name in vars(base):
        yield base
    below: list[type] = base.__subclasses__()
    for kind in below:
        yield from definers(kind, name)


def after_import(name: str, declare: Callable[[Any], object]) -> None:
    """Another version of pyglet may lack what we expect, and then the run would not replay."""

    def try_to_declare(module: Any) -> None:
        try:
            declare(module)
        except Exception as error:
            give_up(f"{name} cannot be recorded ({type(error).__name__}: {error})")

    gate.patcher.after_import(name, try_to_declare)
