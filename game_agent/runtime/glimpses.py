"""Looking at threads that run on, without holding their frames.

If a call returned while we held its frame, its variables would die late, and on our thread. So the frames are
fetched, read and dropped in one run of C code, during which no other thread gets a turn.
"""

import sys
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import chain, compress, filterfalse, repeat
from operator import attrgetter, call, contains, itemgetter
from threading import get_ident
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeVar

from .classes import address_of
from .cpython.objects import code_of
from .faults import attempt
from .game_modules import main_module
from .threads import AnyFrame, agent_threads, game_frames, is_agent_frame, renew_turn, stack_of, uncollected

_caller, _offset, _line, _globals = map(attrgetter, ("f_back", "f_lasti", "f_lineno", "f_globals"))
_OF_MODULE = ("__name__", "__file__")
_Result = TypeVar("_Result")


class Glimpse(NamedTuple):
    """A frame as it was. It passes for one wherever only these fields are read."""

    address: int
    f_back: "Glimpse | None"
    f_code: CodeType
    f_lasti: int
    f_lineno: int
    f_globals: dict[str, object]  # only `__name__` and `__file__`, but for the main module's, which lasts
    globals_address: int


def over_frames(work: Callable[[list[FrameType], list[int]], Iterable[Any]]) -> Iterator[list[Any]]:
    """One item, to be taken `uncollected`: all that `work` gives.

    `work` gets two lists that are still empty, and returns an iterator that runs no Python code. By its first
    step they hold every frame and every thread. The frames begin with the innermost of each thread.
    """
    tops: dict[int, FrameType] = {}
    frames: list[FrameType] = []
    threads: list[int] = []
    fill = chain(
        map(tops.update, map(call, [sys._current_frames])),
        map(threads.extend, [tops]),
        map(frames.extend, [tops.values(), filter(None, map(_caller, frames))]),  # it grows meanwhile
    )
    drop = map(call, [tops.clear, frames.clear])
    return map(list, [chain(filter(None, fill), work(frames, threads), filter(None, drop))])


def glimpses() -> dict[int, Glimpse]:
    """As `game_frames`."""
    rows = uncollected(next, over_frames(_describe))
    by_address = {row[1]: row for row in rows}
    tops = {}
    for thread, address, *_ in rows:
        if thread is not None and thread not in agent_threads:
            top = _linked(address, by_address)
            while thread == get_ident() and top and is_agent_frame(top):
                top = top.f_back
            if top:
                tops[thread] = top
    return tops


def running_glimpses() -> list[Glimpse]:
    """As `running_frames`."""
    return [frame for top in glimpses().values() for frame in stack_of(top)]


def other_tops() -> list[Glimpse]:
    """The innermost frame of each game thread but this one."""
    if game_frames().keys() <= {get_ident()}:
        return []
    return [top for thread, top in glimpses().items() if thread != get_ident()]


def frames_in_view() -> list[AnyFrame]:
    """This thread's frames, and glimpses of the others'."""
    tops: list[AnyFrame | None] = [game_frames().get(get_ident()), *other_tops()]
    return [frame for top in tops for frame in stack_of(top)]


def address_of_frame(frame: AnyFrame) -> int:
    return frame.address if isinstance(frame, Glimpse) else address_of(frame)


def frames_at(addresses: Container[int]) -> list[FrameType]:
    """Those of the game's that are running. No other is held meanwhile."""

    def choose(frames: list[FrameType], threads: list[int]) -> Iterator[FrameType]:
        return compress(frames, map(contains, repeat(addresses), map(address_of, frames)))

    # One of ours may have the address of a call that has ended, and would then hold itself.
    return list(filterfalse(is_agent_frame, uncollected(next, over_frames(choose))))


def frame_of(seen: AnyFrame) -> FrameType | None:
    """None if that call has ended."""
    if isinstance(seen, FrameType):
        return seen
    return next((it for it in frames_at({address_of_frame(seen)}) if code_of(it) is seen.f_code), None)


def look_into(seen: AnyFrame, look: Callable[[FrameType], _Result]) -> _Result | None:
    """For a brief look at the variables, which no glimpse has. None if that call has ended."""
    if isinstance(seen, Glimpse):
        renew_turn()
    return look(frame) if (frame := frame_of(seen)) else None


def is_still_there(seen: Glimpse) -> Iterator[bool]:
    """One item, to be taken `uncollected`: whether that frame is at that instruction now."""

    def test(frames: list[FrameType], threads: list[int]) -> Iterator[bool]:
        places: Any = zip(map(address_of, frames), map(code_of, frames), map(_offset, frames), strict=True)
        return map(contains, [places], [(seen.address, seen.f_code, seen.f_lasti)])

    return map(itemgetter(0), over_frames(test))


def _describe(frames: list[FrameType], threads: list[int]) -> Iterator[tuple[Any, ...]]:
    return zip(
        chain(threads, repeat(None)),
        map(address_of, frames),
        map(address_of, map(_caller, frames)),
        map(code_of, frames),
        map(_offset, frames),
        map(_line, frames),
        map(address_of, map(_globals, frames)),
        *[map(dict.get, map(_globals, frames), repeat(name)) for name in _OF_MODULE],
        strict=False,
    )


def _linked(address: int, rows: dict[int, Any]) -> Glimpse | None:
    stack = []
    while row := rows.get(address):
        stack.append(row)
        address = row[2]
    top, main = None, attempt(main_module.namespace)
    for _, address, _, code, offset, line, namespace, *module in reversed(stack):
        names = {name: it for name, it in zip(_OF_MODULE, module, strict=True) if it is not None}
        names = main if main and namespace == address_of(main) else names
        top = Glimpse(address, top, code, offset, line, names, namespace)
    return top
