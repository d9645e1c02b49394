"""How two texts of a file correspond: their definitions, and their lines."""

import ast
from difflib import SequenceMatcher
from functools import cached_property
from itertools import takewhile
from types import CodeType

from ....breakpoints.lines import split_lines
from ....breakpoints.syntax import compile_tree, parse_module
from .pairing import Pairing
from .trees import Scope, dump, span


class Diff:
    """It and `root` raise one of BAD_SOURCE."""

    def __init__(self, old_text: str, text: str, filename: str) -> None:
        self.old_tree, self.tree = parse_module(old_text), parse_module(text)
        self._filename, self._texts = filename, (split_lines(old_text), split_lines(text))
        pairing = Pairing(self.old_tree, self.tree, *self._texts)
        self.pairs, self.edited = pairing.pairs, pairing.edited
        self._labels = {node: f"#{n}" for n, pair in enumerate(self.pairs.items()) for node in pair}

    @cached_property
    def root(self) -> CodeType:
        return _named(compile_tree(self.tree), self._filename)

    @cached_property
    def lines(self) -> dict[int, int]:
        return _new_lines(*self._texts, self.pairs)

    def dump(self, tree: object) -> str:
        """Equal also where only the insides of paired functions differ, since those change in place."""
        return dump(tree, self._labels.get)


def _named(code: CodeType, filename: str) -> CodeType:
    constants = tuple(_named(each, filename) if type(each) is CodeType else each for each in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)


def _new_lines(old: list[str], new: list[str], pairs: dict[Scope, Scope]) -> dict[int, int]:
    """Where each old line went. A deleted one gives way to the next that is left."""
    old, new = ([line.strip() for line in lines] for lines in (old, new))
    moves = _match(old, new, range(1, len(old) + 1), range(1, len(new) + 1))
    for before, after in pairs.items():  # a diff takes a function that moved for one deleted and one added
        if not isinstance(before, ast.Lambda):
            moves |= _match(old, new, span(before), span(after))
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
