"""Waiting for descriptors to get ready. Their numbers may be others in a replay."""

import select
import selectors
from functools import partial
from typing import Any

from ..arguments import ask_number_once
from ..gate import gate
from ..source import Call, Nature
from .channels import number_of
from .clocks import spare_time
from .kinds import declare_all, no_answer, nothing

_numbers: dict[int, int] = {}  # the replay's, by the recorded one that was last registered


def declare() -> None:
    declare_all(select, "select", "select", save=_save_places, load=_load_places, spare=_spare_select)
    gate.patcher.catch_up_in(selectors.SelectSelector)
    if poll := getattr(select, "poll", None):
        _declare_poller(type(poll()), 1000)
    if epoll := getattr(select, "epoll", None):
        _declare_poller(epoll, 1)
    if kqueue := getattr(select, "kqueue", None):
        declare_all(kqueue, "kqueue", "control", save=_save_events, load=_load_events, spare=_spare_events)


def _save_places(ready: Any, *given: Any) -> list[list[int]]:
    places = []
    for found, offered in zip(ready, given, strict=False):
        wanted = set(map(id, found))
        places.append([place for place, each in enumerate(offered) if id(each) in wanted] if found else [])
        if len(places[-1]) != len(found):
            raise ValueError("it was given an iterator, or a list that has changed since")
    return places


def _load_places(places: list[list[int]], call: Call, *given: Any) -> Any:
    lists = [list(each) for each in given[:3]]
    if any(some and some[-1] >= len(offered) for some, offered in zip(places, lists, strict=True)):
        if gate.tape:
            gate.tape.give_up("the recorded run gave select.select more to wait for")
        return [], [], []
    return tuple([offered[place] for place in some] for some, offered in zip(places, lists, strict=True))


def _spare_select(last: object, call: Call, reads: object, writes: object, errors: object, *rest: Any) -> Any:
    _run_out(*rest)
    return [], [], []


def _run_out(timeout: float | None = None, per_second: int = 1) -> None:
    if timeout is None or timeout < 0:
        no_answer()
    spare_time.sleep(timeout / per_second)


def _declare_poller(kind: type, per_second: int) -> None:
    label, spare = kind.__name__, partial(_spare_poll, per_second)
    declare_all(kind, label, "register", Nature.STREAM, save=_save_number, load=_learn_number, spare=nothing)
    ask_number_once(kind, "register", (1, "fd"))
    declare_all(kind, label, "modify unregister", spare=nothing)
    declare_all(kind, label, "poll", load=_load_ready, spare=spare)


def _save_number(result: None, poller: object, fd: object, *args: object, **kwargs: object) -> int:
    return number_of(fd)


def _learn_number(number: int, call: Call, poller: object, fd: object, *args: Any, **kwargs: Any) -> None:
    _numbers[number] = number_of(fd)


def _load_ready(ready: list[tuple[int, int]], *args: object, **kwargs: object) -> list[tuple[int, int]]:
    return [(_numbers.get(number, number), events) for number, events in ready]


def _spare_poll(
    per_second: int, last: object, call: Call, poller: object, timeout: Any = None, *args: Any, **kwargs: Any
) -> list[Any]:
    _run_out(timeout, per_second)
    return []


def _save_events(events: list[Any], queue: object, changes: Any, *args: object) -> object:
    fields = [(it.ident, it.filter, it.flags, it.fflags, it.data, it.udata) for it in events]
    return [[it.ident for it in changes or ()], fields]


def _load_events(data: Any, call: Call, queue: object, changes: Any, *args: object) -> list[Any]:
    _numbers.update(zip(data[0], (it.ident for it in changes or ()), strict=False))
    return [vars(select)["kevent"](_numbers.get(number, number), *rest) for number, *rest in data[1]]


def _spare_events(last: object, call: Call, queue: object, changes: object, most: int, *rest: Any) -> Any:
    if most:
        _run_out(*rest)
    return []
