"""How two texts of a file correspond: their definitions, and their lines."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from types import CodeType

from ....breakpoints.lines import Definition, blocks, first_line, split_lines
from ....breakpoints.syntax import compile_tree, parse_module

Assignment = ast.Assign | ast.AnnAssign
Function = ast.FunctionDef | ast.AsyncFunctionDef
Address = tuple[tuple[str, str, int], ...]  # for each level: name, role, and which of those it is


class Diff:
    """Raises one of BAD_SOURCE."""

    def __init__(self, old_text: str, text: str, filename: str) -> None:
        self.old_tree, self.tree = parse_module(old_text), parse_module(text)
        self.root = _named(compile_tree(self.tree), filename)
        before, after = _definitions(self.old_tree.body), _definitions(self.tree.body)
        self.pairs = [(node, after[address]) for address, node in before.items() if address in after]
        old, new = split_lines(old_text), split_lines(text)
        same = {b for a, b in self.pairs if [old[n - 1] for n in _span(a)] == [new[n - 1] for n in _span(b)]}
        self.edited = set(after.values()) - same  # of the new definitions, be it only in a comment
        self.lines = _new_lines(old, new, self.pairs)


def _named(code: CodeType, filename: str) -> CodeType:
    constants = tuple(_named(each, filename) if type(each) is CodeType else each for each in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)


def _span(node: Definition) -> range:
    return range(first_line(node), (node.end_lineno or 0) + 1)


def _definitions(block: list[ast.stmt], within: Address = ()) -> dict[Address, Definition]:
    """Every `def` and `class`, at any depth, parents first."""
    found: dict[Address, Definition] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for node in own_definitions(block):
        key = node.name, _role(node)
        address = (*within, (*key, seen[key]))
        seen[key] += 1
        found[address] = node
        found |= _definitions(node.body, address)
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


def names_in(node: ast.AST) -> set[str]:
    """Those that it reads."""
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Load)}


def bound_names(block: list[ast.stmt]) -> Iterator[str]:
    for node in (each for top in block if not isinstance(top, Definition) for each in ast.walk(top)):
        if isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _new_lines(old: list[str], new: list[str], pairs: list[tuple[Definition, Definition]]) -> dict[int, int]:
    """Where each old line went. A deleted one gives way to the next that is left."""
    old, new = ([line.strip() for line in lines] for lines in (old, new))
    moves = _match(old, new, range(1, len(old) + 1), range(1, len(new) + 1))
    for before, after in pairs:  # a diff takes a function that moved for one deleted and one added
        moves |= _match(old, new, _span(before), _span(after))
    return moves


def _match(old: list[str], new: list[str], here: range, there: range) -> dict[int, int]:
    moves: dict[int, int] = {}
    for step in (1, -1):  # most edits are small, and a diff of all the rest would be slow
        same = dict(
            takewhile(
                lambda at: old[at[0] - 1] == new[at[1] - 1], zip(here[::step], there[::step], strict=False)
            )
        )
        moves |= same
        here, there = (span[::step][len(same) :][::step] for span in (here, there))
    if not here:
        return moves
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
