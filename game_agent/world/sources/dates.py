"""Today's date, and the time zone that turns any other moment into one."""

import datetime as dates
import os
import sys
import time
from contextlib import suppress
from functools import partial, update_wrapper
from time import time as true_date
from typing import Any

from ...runtime.cpython.objects import make_new_patchable
from ...runtime.faults import as_game, passing_errors
from ...runtime.threads import hide_our_frames
from ..gate import gate
from ..source import Call, Source
from .clocks import spare_time
from .kinds import after_library, noted

_ZONE_FILE = "/etc/localtime"
_NUMPY_WORDS = ("now", "today")


def declare() -> None:
    _declare_zone()
    local, utc = time.localtime, time.gmtime
    for name, at in (("localtime", local), ("gmtime", utc)):
        source = _source(f"time.{name}", _save_struct, _load_struct, partial(_at, at), _is_for_now)
        gate.declare(time, name, source)
    for name, spare, when in (
        ("ctime", partial(_at, time.ctime), _is_for_now),
        ("asctime", partial(_from_struct, time.asctime, local), lambda *args: not args),
        ("strftime", partial(_from_struct, time.strftime, local), lambda *args: len(args) == 1),
    ):
        gate.declare(time, name, _source(f"time.{name}", str, lambda text, *_: text, spare, when))
    now = _declare_class_method(dates.datetime, "now")
    _declare_class_method(dates.date, "today")
    _declare_utcnow(now)
    after_library("logging", _declare_logging_start)
    after_library("numpy", _declare_numpy)


def _source(name: str, save: Call, load: Call, at: Call, when: Call | None = None) -> Source:
    """`at(seconds, ...)` gives the result for another moment."""

    def load_dated(data: Any, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        spare_time.saw(data[1])
        return load(data[0], *args, **kwargs)

    return Source(
        name,
        save=lambda result, /, *args, **kwargs: [save(result), int(true_date())],
        load=load_dated,
        spare=lambda last, call, /, *args, **kwargs: at(spare_time.now(), *args, **kwargs),
        when=when,
    )


def _is_for_now(seconds: object = None) -> bool:
    return seconds is None


def _at(function: Call, seconds: float, given: None = None) -> Any:
    return function(seconds)


def _from_struct(function: Call, local: Call, seconds: float, *args: Any) -> Any:
    return function(*args, local(seconds))


def _save_struct(result: time.struct_time) -> object:
    return result.__reduce__()[1]


def _load_struct(data: Any, given: None = None) -> time.struct_time:
    return time.struct_time(*data)


def _declare_class_method(owner: type, name: str) -> Call:
    plain = vars(owner)[name]
    source = _source(f"{owner.__name__}.{name}", _save_date, _load_date, _date_at)
    read = update_wrapper(gate.through(source, plain), plain)
    gate.patcher.replace(owner, name, classmethod(read))
    return read


def _save_date(it: dates.date) -> list[int]:
    if isinstance(it, dates.datetime):
        return [it.year, it.month, it.day, it.hour, it.minute, it.second, it.microsecond, it.fold]
    return [it.year, it.month, it.day]


def _load_date(fields: list[int], kind: Any, tz: object = None) -> Any:
    if len(fields) == 3:
        return kind(*fields)
    return kind(*fields[:7], tz, fold=1) if fields[7] else kind(*fields[:7], tz)


def _date_at(seconds: float, kind: Any, tz: object = None) -> Any:
    return kind.fromtimestamp(seconds) if tz is None else kind.fromtimestamp(seconds, tz)


def _declare_utcnow(now: Call) -> None:
    plain = vars(dates.datetime)["utcnow"]

    def utcnow(kind: Any, /) -> Any:
        try:
            plain(dates.datetime)  # from 3.12 it warns, and a replay has to warn too
            return _load_date(_save_date(as_game(now, dates.datetime, dates.UTC)), kind)
        except BaseException as error:
            hide_our_frames(error)
            raise

    gate.patcher.replace(dates.datetime, "utcnow", classmethod(update_wrapper(utcnow, plain)))


def _declare_logging_start(logging: Any) -> None:
    """`relativeCreated` counts from its import, which as a rule was ours."""
    today = logging._startTime
    start = noted("logging's start", lambda: today, is_inherited=True) or today
    if type(start) is not type(today):  # from Python 3.13 it is in nanoseconds
        start = start / 1e9 if type(start) is int else int(start * 1e9)
    logging._startTime = start


def _declare_numpy(numpy: Any) -> None:
    """It reads the clock in C, so it gets the date as text in place of its word for that."""
    if not noted("numpy.datetime64", lambda: True):  # the recording has no such readings
        return
    source = _source("numpy.datetime64", str, lambda text, word: text, _numpy_text)
    read = gate.through(source, lambda word: _numpy_text(true_date(), word))

    def make(plain: Call, kind: type, /, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(given := args[0], str | bytes):
            word = (given.decode("latin-1") if isinstance(given, bytes) else given).lower()
            if word in _NUMPY_WORDS:
                args = as_game(read, word), *args[1:]
        return plain(kind, *args, **kwargs)

    make_new_patchable(kind := numpy.datetime64)
    gate.patcher.replace(kind, "__new__", staticmethod(passing_errors(kind.__new__, make)))


def _numpy_text(seconds: float, word: str) -> str:
    if word == "today":
        return time.strftime("%Y-%m-%d", time.localtime(seconds))
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def _declare_zone() -> None:
    zone = noted("zone", _describe_zone)
    if not (zone and gate.is_replay):
        return
    setting, rules, started = zone
    spare_time.saw(started)
    if sys.platform != "win32":
        if rules:
            setting = os.path.join(gate.folder, "zone")
            with open(setting, "wb") as copy:
                copy.write(rules)
        os.putenv("TZ", setting or "UTC0")  # for the C library alone
        time.tzset()


def _describe_zone() -> object:
    setting, rules = os.environ.get("TZ"), None
    if setting is None:
        with suppress(OSError), open(_ZONE_FILE, "rb") as file:
            rules = file.read()
    return setting, rules, true_date()
