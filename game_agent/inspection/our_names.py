"""The names that every expression has beside the game's. A variable of the game's always comes first."""

import builtins
from collections.abc import Mapping
from types import FrameType

from ..runtime.cpython.frame_locals import variable_names
from ..world.ticks import tick, ticks

TICK, SURE_TICK = "tick", "_tick"
LAST, SURE_LAST = "_", "_last"  # the second is among the names that the user has made up


def tick_in(module: Mapping[str, object]) -> object:
    """What `tick` means outside a call. Our own function of that name says nothing, so it gives way."""
    found = module.get(TICK, vars(builtins).get(TICK, tick))
    return ticks.count if found is tick else found


def our_names(
    wanted: frozenset[str], frame: FrameType | None, module: Mapping[str, object], extra: Mapping[str, object]
) -> dict[str, object]:
    names: dict[str, object] = {SURE_TICK: ticks.count}
    if extra.get(TICK, tick) is tick and tick_in(module) is not module.get(TICK):
        names[TICK] = tick_in(module)
    if SURE_LAST in extra and LAST not in {*extra, *module, *vars(builtins)}:
        names[LAST] = extra[SURE_LAST]
    variables = variable_names(frame.f_code) if frame else ()
    return {name: value for name, value in names.items() if name in wanted and name not in variables}
