"""How two texts of a file correspond: their definitions, and their lines."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from ...breakpoints.lines import Definition, blocks, first_line, split_lines

Function = ast.FunctionDef | ast.AsyncFunctionDef
Address = tuple[tuple[str, str, int], ...]  # for each level: name, role, and which of those it is


def definitions(block: list[ast.stmt], within: Address = ()) -> dict[Address, Definition]:
    """Every `def` and `class`, at any depth, parents first."""
    found: dict[Address, Definition] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for node in own_definitions(block):
        key = node.name, _role(node)
        address = (*within, (*key, seen[key]))
        seen[key] += 1
        found[address] = node
        found |= definitions(node.body, address)
    return found


def own_definitions(block: list[ast.stmt]) -> Iterator[Definition]:
    for node in block:
        if isinstance(node, Definition):
            yield node
        else:
            for nested in blocks(node):
                yield from own_definitions(nested)


def _role(node: Definition) -> str:
    """A property's getter and setter share a name, and so do the `_` of a dispatcher."""
    if isinstance(node, ast.ClassDef):
        return "class"
    if node.name == "_":
        return dump(node.decorator_list) + dump([node.args])
    parts = (each.attr for each in node.decorator_list if isinstance(each, ast.Attribute))
    return next((part for part in parts if part in ("setter", "deleter")), "")


def dump(nodes: Iterable[ast.AST]) -> str:
    """Equal for code that differs only in layout and comments."""
    return "\n".join(map(ast.dump, nodes))


def new_lines(old_text: str, new_text: str, pairs: list[tuple[Definition, Definition]]) -> dict[int, int]:
    """Where each old line went. A deleted one gives way to the next that is left."""
    old, new = ([line.strip() for line in split_lines(text)] for text in (old_text, new_text))
    moves = _match(old, new, range(1, len(old) + 1), range(1, len(new) + 1))
    for before, after in pairs:  # a diff takes a function that moved for one deleted and one added
        spans = [range(first_line(node), (node.end_lineno or 0) + 1) for node in (before, after)]
        moves |= _match(old, new, *spans)
    return moves


def _match(old: list[str], new: list[str], here: range, there: range) -> dict[int, int]:
    moves: dict[int, int] = {}
    for end in (0, -1):  # most edits are small, and a diff of all the rest would be slow
        while here and there and old[here[end] - 1] == new[there[end] - 1]:
            moves[here[end]] = there[end]
            here, there = (span[1:] if end == 0 else span[:-1] for span in (here, there))
    before, after = old[here.start - 1 : here.stop - 1], new[there.start - 1 : there.stop - 1]
    for kind, first, last, start, stop in SequenceMatcher(None, before, after).get_opcodes():
        for offset, line in enumerate(range(first, last)):
            target = (
                start + offset if kind == "equal" else _most_alike(before[line], after, start, stop, offset)
            )
            moves[here.start + line] = min(there.start + target, len(new))
    return moves


def _most_alike(line: str, lines: list[str], start: int, stop: int, offset: int) -> int:
    near = range(max(start, start + offset - 20), min(stop, start + offset + 20))
    scores = {number: SequenceMatcher(None, line, lines[number]).quick_ratio() for number in near}
    best = max(scores, key=lambda number: (scores[number], -abs(number - start - offset)), default=stop)
    return best if scores.get(best, 0) > 0.6 else min(start + offset, stop)
