"""How pyglet's calls are put behind the gate."""

from collections.abc import Callable, Iterator
from typing import Any

from ...kit import NOTHING, Nature, Source, as_game, gate, intercept, nothing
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


def leave_out(owner: Any, name: str) -> None:
    """It gives the game nothing. So what it reads is not recorded, and a replay does not call it."""
    intercept(owner, name, nothing if gate.is_replay else gate.unrecorded)


def is_test() -> bool:
    return bool(gate.tape and gate.tape.is_test)


def definers(base: type, name: str) -> Iterator[type]:
    """That class and those below it, as far as each has an attribute of that name of its own."""
    if name in vars(base):
        yield base
    below: list[type] = base.__subclasses__()
    for kind in below:
        yield from definers(kind, name)
