"""Which new lambda each live one has become. They have no names, so they pair off as lines do in a diff."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from types import CodeType

from ....breakpoints.lines import MODULE, ScopeKey, scope_key
from ....breakpoints.syntax import compile_tree
from ...tracing.replace import Swaps
from ...tracing.script import nested_codes, scope_of, walk_codes
from .outline_diff import Diff


def by_scope(codes: Iterable[CodeType]) -> dict[ScopeKey, list[CodeType]]:
    found = defaultdict(list)
    for code in codes:
        found[scope_of(code)].append(code)
    return found


def placeless(code: CodeType) -> CodeType:
    """Equal for code that has only moved."""
    constants = tuple(placeless(each) if type(each) is CodeType else each for each in code.co_consts)
    return code.replace(co_firstlineno=1, co_linetable=b"", co_consts=constants)


def lambda_swaps(live: list[CodeType], diff: Diff) -> Swaps:
    live_codes = by_scope(code for code in live if code.co_name == "<lambda>")
    if not live_codes:
        return []
    old_codes, new_codes = (by_scope(walk_codes([it])) for it in (compile_tree(diff.old_tree), diff.root))
    scopes = [(MODULE, MODULE), *((scope_key(old), scope_key(new)) for old, new in diff.pairs)]
    return [
        (code, new)
        for before, after in scopes
        for old, new in _pairs(_lambdas_in(old_codes[before][:1]), _lambdas_in(new_codes[after][:1]))
        for code in live_codes[scope_of(old)]
        if code == old
    ]


def _lambdas_in(codes: list[CodeType]) -> list[CodeType]:
    inner = [code for parent in codes for code in nested_codes(parent) if code.co_name.startswith("<")]
    return [each for code in inner for each in [code] * (code.co_name == "<lambda>") + _lambdas_in([code])]


def _pairs(before: list[CodeType], after: list[CodeType]) -> Iterator[tuple[CodeType, CodeType]]:
    if not before:
        return
    old, new = list(map(placeless, before)), list(map(placeless, after))
    if len(old) == len(new) and all(a == b or b not in old for a, b in zip(old, new, strict=True)):
        yield from zip(before, after, strict=True)  # edited in place, which a diff misreads among twins
        return
    for kind, first, last, start, stop in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for index in range(first, last):
            there = start + index - first
            if kind != "equal" and old[index] in new:
                yield before[index], after[new.index(old[index])]
            elif kind == "equal" or (last - first == stop - start and new[there] not in old):
                yield before[index], after[there]
