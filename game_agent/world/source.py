"""What there is to say about one thing that a game reads from outside."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

Call = Callable[..., Any]
NOTHING: Any = object()  # in place of a last value, where there has been none


class Nature(Enum):
    """It decides what a reading gives where the recording has none for it, as to edited code."""

    STATE = auto()  # such as a clock or the keys that are down: the last value again
    STREAM = auto()  # such as events or random bytes, each of which comes once: the real call
    EFFECT = auto()  # it changes the world: an OSError
    ORDER = auto()  # it only orders threads: the real call


class Source:
    """Each function given here also gets the arguments of the game's call, after those that are named.

    | `save(result)`      | the result as plain data: None, bool, int, float, str, bytes, tuple, list, dict |
    | `load(data, call)`  | in a replay, the result again. `call` is the real function.                     |
    | `when()`            | false for a call that reads nothing from outside                                |
    | `key()`             | makes it a fact: stored when it changes, and found by this key in any order     |
    | `about()`           | plain data that a replay's call has to match, such as a digest of what is sent  |
    | `spare(last, call)` | in place of the rule of its `Nature`. `last` is saved data, or `NOTHING`.       |
    | `look(last, call)`  | the same for the user in a replay: the live game's value, or else `NOTHING`     |

    With no `look`, the user gets a fact that the game has read, and an error for all else.

    `holds` tells the user who saves a recording what is in it, such as "network data". A source that `leads`
    never blocks, and is recorded just before its call, because another thread may act on that at once.
    """

    def __init__(
        self,
        name: str,
        nature: Nature = Nature.STATE,
        *,
        save: Call | None = None,
        load: Call | None = None,
        when: Call | None = None,
        key: Call | None = None,
        about: Call | None = None,
        spare: Call | None = None,
        look: Call | None = None,
        holds: str = "",
        leads: bool = False,
    ) -> None:
        self.name, self.nature, self.holds, self.leads = name, nature, holds, leads
        self.save, self.load, self.spare, self.look = save, load, spare, look
        self.when, self.key, self.about = when, key, about
