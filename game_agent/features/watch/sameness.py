"""A test that a watched value is still as it was, quick enough to run after every line.

It may say no of a value that is equal, but never yes of one that has changed. It keeps no object alive.
"""

import marshal
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from operator import getitem
from types import GetSetDescriptorType, MemberDescriptorType, WrapperDescriptorType
from typing import Any

from ...engines.registry import engines
from ...inspection.attributes import (
    MISSING,
    address_of,
    backing_name,
    class_attribute,
    class_attributes,
    is_a,
    native_of,
)
from ...inspection.previews import MAPPINGS, container_kind
from ...runtime.cpython.list_memory import same_memory_test
from ...runtime.threads import InAgent, game_frames
from ...tracing.arrays import is_array
from .paths import Link, Path
from .reading import is_stored
from .snapshots import (
    DEEPEST,
    MOST_ITEMS,
    compares_by_value,
    fields_of,
    is_atom,
    one_of_each_kind,
    size_of,
    snapshot,
)
from .write_hooks import can_hook, is_written_in_python

_Test = Callable[[Any], bool]  # it may also raise, which means no
_Read = Callable[[Any, Any], Any]
_PLAIN_MAPPINGS = frozenset(map(address_of, (dict, defaultdict, OrderedDict, Counter)))
_SEQUENCES = frozenset(map(address_of, (list, tuple, deque, set, frozenset)))
_WITHOUT_SHARING = 2  # a version of `marshal` in which equal data gives equal bytes
_LASTING = 64  # tests
_MOST_IN_MEMORY = 1_000_000


class Sameness:
    def __init__(self, value: object, *, by_length: bool = False) -> None:
        """`by_length` is for a group whose class tells of its changes."""
        self._test = _test_of_length(value) if by_length else _test_of(value, 0)
        self._atom = value if value is MISSING or is_atom(value) else object()

    def holds_for(self, value: object) -> bool:
        try:
            return self._test(value)
        except Exception:
            return False

    def along(self, path: Path) -> Callable[[], bool]:
        """For what the path leads to at each call."""
        chain, atom, test = path.walk(), self._atom, self._test
        holders = list(zip(chain[:-1], path.links, strict=False))
        steps = [(type(holder), *reader) for holder, link in holders if (reader := _reader_of(holder, link))]
        is_yet_to_load = chain[0] is path.module and not path.module

        def walk() -> object:
            with InAgent():
                return path.walk()[-1]

        start = path.root
        if len(steps) < len(holders) or is_yet_to_load:
            start, steps = walk, []

        def is_same() -> bool:
            try:
                value = start()
                for kind, read, key in steps:
                    if type(value) is not kind:
                        return False
                    try:
                        value = read(value, key)
                    except (AttributeError, LookupError):
                        value = MISSING
                return value is atom or test(value)
            except Exception:
                return False

        return is_same


def kinds_in(value: Any, depth: int = 0) -> object:
    """The types of what a snapshot compares. They tell 4 from 4.0, and a list from a tuple."""
    own, kind = address_of(type(value)), container_kind(value)
    if is_atom(value) or depth > DEEPEST or size_of(value) > MOST_ITEMS or native_of(value):
        return own
    if kind in (list, tuple, deque):
        samples = one_of_each_kind(items := list(kind.__iter__(value)))
        if any(map(_has_contents, samples)):
            return own, *(kinds_in(item, depth + 1) for item in items)
        return own, *map(address_of, map(type, items))
    if kind in MAPPINGS:
        parts = [item for _, item in list(kind.items(value))]
    else:
        parts = [] if kind or (depth and not compares_by_value(value)) else list(fields_of(value).values())
    return own, frozenset(Counter(kinds_in(part, depth + 1) for part in parts).items())  # in any order


def _reader_of(holder: Any, link: Link) -> tuple[_Read, object] | None:
    """With its key. None if it may take the game's code."""
    kind, (is_attribute, key) = type(holder), link
    if is_attribute:
        read, found = class_attribute(kind, "__getattribute__"), class_attribute(kind, key)
        key = backing_name(holder, found) or key
        is_plain = is_stored(kind, key) or type(found) is GetSetDescriptorType
        if is_a(holder, type):
            is_plain &= class_attribute(type(class_attribute(holder, key)), "__get__") is MISSING
        if not is_plain or type(read) is not WrapperDescriptorType:
            return None
        return getattr if class_attribute(kind, "__getattr__") is MISSING else read, key  # it is quicker
    if _as_data(key) is None:
        return None
    if kind is not dict and address_of(kind) in _PLAIN_MAPPINGS:
        return _item_of_mapping, key
    return (getitem, key) if not is_written_in_python(kind) and hasattr(kind, "__getitem__") else None


def _item_of_mapping(items: dict[Any, Any], key: object) -> object:
    return dict.get(items, key, MISSING)


def _test_of(value: Any, depth: int) -> _Test:
    with suppress(Exception):
        if (test := _quick_test_of(value, depth)) and test(value):
            return _by_memory_if_lasting(test) if type(value) is list else test
    seen = snapshot(value, depth), kinds_in(value, depth)

    def has_equal_snapshot(now: object) -> bool:
        with InAgent():
            return (snapshot(now, depth), kinds_in(now, depth)) == seen

    return has_equal_snapshot


def _by_memory_if_lasting(test: _Test) -> _Test:
    """For a list, such as a level's tiles. Its memory is slow to note, so it has to have lasted a while."""
    is_untouched: _Test | None = None
    passed = 0

    def quicker(now: object) -> bool:
        nonlocal is_untouched, passed
        if is_untouched and is_untouched(now):
            return True
        if not test(now):
            return False
        passed += 1
        is_untouched = None
        if passed % _LASTING == 0:
            with InAgent():
                if len(game_frames()) <= 1:  # no other thread changes it while it is noted
                    is_untouched = _test_of_memory(now)
        return True

    return quicker


def _test_of_memory(value: Any) -> _Test | None:
    """None unless it holds only lists, atoms, and objects that go by their identity."""
    levels, lists = [], [value]
    atoms: list[object] = []
    while lists:
        levels.append(lists)
        items = [item for each in lists for item in each]
        if len(levels) > DEEPEST or len(items) > _MOST_IN_MEMORY:
            return None
        if any(type(each) is not list and _has_contents(each) for each in one_of_each_kind(items)):
            return None
        atoms += filter(is_atom, items)
        lists = [each for each in items if type(each) is list]
    # The atoms are held, so that no other takes the address of one.
    seen, is_same = (address_of(value), atoms), same_memory_test(levels)
    return lambda now: address_of(now) == seen[0] and is_same()


def _quick_test_of(value: Any, depth: int) -> _Test | None:
    """It looks at no less than `snapshot` does."""
    kind = type(value)
    if value is MISSING or is_atom(value):
        is_native = is_atom(value) and not is_written_in_python(kind)
        return lambda now: now is value or (is_native and type(now) is kind and now == value)
    if depth > DEEPEST or size_of(value) > MOST_ITEMS:
        return None
    if not is_written_in_python(kind):
        if any(issubclass(kind, engine.value_types) for engine in engines.installed):
            numbers = tuple(value)
            return lambda now: type(now) is kind and tuple(now) == numbers
        if is_array(value):
            content = value.tobytes()
            return lambda now: type(now) is kind and now.tobytes() == content
        if (data := _as_data(value)) is not None:
            return lambda now: type(now) is kind and marshal.dumps(now, _WITHOUT_SHARING) == data
    if address_of(kind) in _PLAIN_MAPPINGS:
        return _test_of_parts(value, lambda it: [*it, *it.values()], depth)
    if address_of(kind) in _SEQUENCES:
        return _test_of_parts(value, list, depth)
    if (native := native_of(value)) and not native[1].rows:
        base, fields = native[0], native[1].fields
        text = repr(fields(base, value))
        return lambda now: type(now) is kind and repr(fields(base, now)) == text
    if (
        can_hook(value)
        and not native
        and not is_a(value, (list, tuple, dict, set, frozenset, deque, bytearray))
    ):
        return _test_of_object(value, depth)
    return None


def _test_of_object(value: object, depth: int) -> _Test:
    address, read = address_of(value), object.__getattribute__
    if members := _reader_of_members(value):
        if type(items := members(value)) is list:
            same_items = _test_of(items, depth)
            return lambda now: address_of(now) == address and same_items(members(now))
        test = _test_of_parts(value, lambda it: list(members(it)), depth)
        return lambda now: address_of(now) == address and test(now)
    kind = type(value)
    slots = [name for name, it in class_attributes(kind).items() if type(it) is MemberDescriptorType]
    shown = (backing_name(value, class_attribute(kind, it)) or it for it in fields_of(value))
    names = list(dict.fromkeys([*shown, *slots]))

    def fields(it: object) -> list[Any]:
        found = list(read(it, "__dict__")) if kind.__dictoffset__ else []
        for name in names:
            try:
                found.append(read(it, name))
            except AttributeError:
                found.append(MISSING)
        return found

    test = _test_of_parts(value, fields, depth)
    return lambda now: address_of(now) == address and test(now)


def _reader_of_members(group: object) -> Callable[[Any], Any] | None:
    return next((it.members for it in engines.installed if is_a(group, it.group_types)), None)


def _test_of_length(group: Any) -> _Test:
    members = _reader_of_members(group) or list
    address, length = address_of(group), len(members(group))
    return lambda now: address_of(now) == address and len(members(now)) == length


def _test_of_parts(value: object, parts_of: Callable[[Any], list[Any]], depth: int) -> _Test:
    kind, parts = type(value), parts_of(value)
    # An atom is held, so that no other takes its address.
    seen = list(map(address_of, parts)), [each for each in parts if is_atom(each)]
    inner = [(number, _test_of(it, depth + 1)) for number, it in enumerate(parts) if _has_contents(it)]

    def test(now: object) -> bool:
        if type(now) is not kind or list(map(address_of, parts := parts_of(now))) != seen[0]:
            return False
        return not inner or all(same(parts[number]) for number, same in inner)

    return test


def _has_contents(part: object) -> bool:
    return not is_atom(part) and bool(compares_by_value(part) or container_kind(part) or native_of(part))


def _as_data(value: Any) -> bytes | None:
    """None unless it is made of numbers, text, buffers and plain containers alone."""
    try:
        return marshal.dumps(value, _WITHOUT_SHARING)
    except ValueError:
        return None
