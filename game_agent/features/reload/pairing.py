"""Which new function, lambda or class each old one is. Without proof there is no pair.

A wrong pair would give a stored callback another's body. So position counts only where all the code around
is as it was. Elsewhere it takes a name, a place or a text that just one has, before and after.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import chain, pairwise

from ....breakpoints.lines import blocks
from .trees import Def, Function, Scope, decorators, dump, name_of, skeleton, span

Trail = tuple[ast.AST, ...]  # the nodes from a scope down to one inside it, which is the last

_LEAVES = (ast.Name, ast.Constant, ast.expr_context)


class Pairing:
    def __init__(self, old: ast.Module, new: ast.Module, old_lines: list[str], new_lines: list[str]) -> None:
        self.pairs: dict[Scope, Scope] = {}  # parents first
        self.edited: set[Scope] = set()  # of the new ones in pairs, be it only in a comment
        self._lines = old_lines, new_lines
        self._pair_inside(old, new, is_same=False)

    def _pair_inside(self, old: Scope | ast.Module, new: Scope | ast.Module, *, is_same: bool) -> None:
        before, after = dict(_inside((old,), self._lines[0])), dict(_inside((new,), self._lines[1]))
        if not before:
            return
        if is_same:
            pairs = dict(zip(before, after, strict=True))
        elif skeleton(old) == skeleton(new):
            pairs = self._match_in_order(before, after)
        else:
            pairs = _match(before, after)
        edited = {} if is_same else {a: b for a, b in pairs.items() if not self._is_same(a, b)}
        traded = _with_traded_names(edited)
        for a, b in pairs.items():
            if a not in traded:
                self.pairs[a] = b
                self.edited.update([b] if a in edited else [])
                self._pair_inside(a, b, is_same=a not in edited)

    def _match_in_order(self, before: dict[Scope, Trail], after: dict[Scope, Trail]) -> dict[Scope, Scope]:
        """Where two differ that only their order tells apart, they may have changed places."""
        pairs, edited = dict(zip(before, after, strict=True)), defaultdict(list)
        counts = Counter(map(name_of, before))
        for a, b in pairs.items():
            if counts[name_of(a)] > 1 and not self._is_same(a, b):
                edited[name_of(a), _place(before[a])].append(a)
        for twins in (each for each in edited.values() if len(each) > 1):
            news = [pairs.pop(each) for each in twins]
            pairs |= _match({each: before[each] for each in twins}, {each: after[each] for each in news})
        return pairs

    def _is_same(self, old: Scope, new: Scope) -> bool:
        if isinstance(old, ast.Lambda):
            return dump(old) == dump(new)
        return [self._lines[0][n - 1] for n in span(old)] == [self._lines[1][n - 1] for n in span(new)]


def _inside(trail: Trail, lines: list[str]) -> Iterator[tuple[Scope, Trail]]:
    """A walk through every expression would be slow, so it looks at the text first."""
    node = trail[-1]
    has_lambda = not isinstance(node, ast.stmt) or "lambda" in "".join(lines[n - 1] for n in span(node))
    for child in ast.iter_child_nodes(node) if has_lambda else chain.from_iterable(blocks(node)):
        if isinstance(child, Scope):
            yield child, (*trail, child)
        elif not isinstance(child, _LEAVES):
            yield from _inside((*trail, child), lines)


def _match(before: dict[Scope, Trail], after: dict[Scope, Trail]) -> dict[Scope, Scope]:
    trails, pairs = before | after, dict[Scope, Scope]()

    def pair_by(key: Callable[[Scope], Hashable], *, allows_twins: bool = False) -> None:
        taken = set(pairs.values())
        names = {name_of(each) for each in before if each not in pairs}
        groups: dict[Hashable, tuple[list[Scope], list[Scope]]] = defaultdict(lambda: ([], []))
        for node in trails:
            if name_of(node) in names and (mark := key(node)):
                groups[name_of(node), isinstance(node, ast.ClassDef), mark][node in after].append(node)
        for olds, news in groups.values():
            if len(olds) == len(news) and (allows_twins or len(olds) == 1):
                both = zip(olds, news, strict=True)
                pairs.update((a, b) for a, b in both if a not in pairs and b not in taken)

    pair_by(_name)
    pair_by(lambda node: _place(trails[node]))
    pair_by(lambda node: (_place(trails[node]), _text(node)), allows_twins=True)
    pair_by(_text)
    return pairs


def _name(node: Scope) -> str:
    """The `"save"` of `@button("save")` says as much as the name. A lambda and a `_` have no name."""
    if name_of(node) in ("<lambda>", "_"):
        return ""
    marks = [each for each in decorators(node) if isinstance(each, ast.Call)] if isinstance(node, Def) else []
    return dump(marks)


def _text(node: Scope) -> str:
    return dump([getattr(node, "args", None), node.body])


def _place(trail: Trail) -> Hashable:
    node = trail[-1]
    assert isinstance(node, Scope)
    steps = (_role(parent, child) for parent, child in pairwise(trail[1:]))
    return dump(decorators(node)), name_of(node) == "_" and dump(getattr(node, "args", None)), *steps


def _role(parent: ast.AST, child: ast.AST) -> Hashable:
    """What tells the child from its siblings: its branch, its key, or the labels that stand beside it."""
    field = next(
        name
        for name, value in ast.iter_fields(parent)
        if value is child or (isinstance(value, list) and child in value)
    )
    beside: list[ast.AST | None] = list(ast.iter_child_nodes(parent))
    if isinstance(parent, ast.If | ast.IfExp) and field != "test":
        test, holds = parent.test, field == "body"
        while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, holds = test.operand, not holds
        return dump(test), holds
    if isinstance(parent, ast.Dict) and isinstance(child, ast.expr) and field == "values":
        beside = [parent.keys[parent.values.index(child)], *parent.values]
    labels = [each for each in beside if each and not _holds_code(each)]
    return type(parent).__name__, field, getattr(parent, "arg", ""), dump(labels)


def _holds_code(node: ast.AST) -> bool:
    return any(isinstance(each, ast.stmt | ast.Lambda) for each in ast.walk(node))


def _with_traded_names(edited: dict[Scope, Scope]) -> set[Scope]:
    """If two functions have each other's bodies, either the names or the bodies may be what moved."""
    texts = {a: (_text(a), _text(b)) for a, b in edited.items() if isinstance(a, Def) and len(edited) > 1}
    return {
        node
        for node, (old, new) in texts.items()
        if old != new
        and any(name_of(it) != name_of(node) and both == (new, old) for it, both in texts.items())
    }


def shuffled_variables(old: Function, new: Function) -> set[str]:
    """Those that now stand for what another did, so that a closure holds the wrong value under that name."""
    before, after = _origins(old), _origins(new)
    return {name for name, origin in after.items() if before.get(name, origin) != origin in before.values()}


def _origins(node: Function) -> dict[str, object]:
    found: dict[str, object] = {}
    for place, argument in enumerate([*node.args.posonlyargs, *node.args.args]):
        found[argument.arg] = place
    for each in ast.walk(node):
        if isinstance(each, ast.Assign | ast.For | ast.comprehension):
            is_loop = not isinstance(each, ast.Assign)
            target, source = (each.target, each.iter) if is_loop else (each.targets[0], each.value)  # type: ignore[union-attr]
            for place, name in enumerate(it.id for it in ast.walk(target) if isinstance(it, ast.Name)):
                found.setdefault(name, (place, dump(source)))
    return found
