"""The part of a reload that chooses which statements run: new definitions, imports, changed assignments."""

import abc
import ast
import functools
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

from ....breakpoints.lines import Definition, blocks, first_line
from ....protocol.messages.live import Remark
from ...inspection.attributes import MISSING
from ...inspection.evaluate import mangle
from .classes import remove_member, update_header
from .execution import Executor
from .outline_diff import Assignment, Diff, bound_names, dump, names_in, own_definitions
from .transaction import Transaction

_Import = ast.Import | ast.ImportFrom
_CACHE = type(functools.cache(int))
_NOT_REACHED = "the file's top level has not come to this line, and runs its old text"


@dataclass(frozen=True)
class _Scope:
    """A module's top level, or a class's body."""

    classes: list[type]  # the live ones, outermost first
    before: dict[str, list[Definition]]
    after: dict[str, list[Definition]]

    def key(self, name: str) -> str:
        return mangle(name, self.classes[-1].__name__ if self.classes else "")

    def dotted(self, name: str) -> str:
        return ".".join([*(kind.__name__ for kind in self.classes), name])

    def inherits(self, name: str) -> bool:
        return any(self.key(name) in vars(base) for kind in self.classes[-1:] for base in kind.__mro__[1:])


class StatementUpdate:
    """For one module's namespace. If its top level is still running, it has `reached` a line."""

    def __init__(
        self,
        executor: Executor,
        diff: Diff,
        transaction: Transaction,
        reached: int,
        is_used: Callable[[str], bool],
    ) -> None:
        self._executor, self._diff, self._transaction = executor, diff, transaction
        self._reached, self._is_used = reached, is_used

    def apply(self, old: list[ast.stmt], new: list[ast.stmt], classes: list[type]) -> None:
        scope = _Scope(classes, _by_name(old), _by_name(new))
        self._update_block(old, new, scope)
        # Of the assignments that are gone, only one that hid a parent's value cannot be the game's state.
        gone = {name for name in bound_names(old) if scope.inherits(name)} if classes else set()
        if gone := (gone | scope.before.keys()) - scope.after.keys():
            for name in sorted(gone.difference(bound_names(new))):
                self._remove(name, scope)

    def _update_block(self, old: list[ast.stmt], new: list[ast.stmt], scope: _Scope) -> None:
        old_texts, texts = (
            {it: dump([it]) for it in each if not isinstance(it, Definition)} for each in (old, new)
        )
        known, old_last, last = Counter(old_texts.values()), _last_words(old), _last_words(new)
        for node in new:
            if isinstance(node, Definition):
                self._define(node, scope)
                continue
            known[texts[node]] -= 1
            name = _plain_target(node)
            if name in last and last[name] is not node and self._is_past(last[name]):
                if known[texts[node]] < 0 and not _is_read_between(name, node, last[name], new):
                    self._wait(node, f"`{_brief(node)}` has no effect; line {last[name].lineno} sets {name}")
                    continue
            is_uncovered = (
                last.get(name) is node and name in old_last and old_texts[old_last[name]] != texts[node]
            )
            if known[texts[node]] < 0 or is_uncovered:
                self._change(node, old, scope)
            elif name and name.isupper() and isinstance(node, Assignment) and node.value:
                if stale := sorted(names_in(node.value) & self._executor.reassigned):
                    self._wait(node, f"{name} keeps the value that it got from the old {stale[0]}")

    def _is_past(self, node: ast.stmt) -> bool:
        return not self._reached or first_line(node) <= self._reached

    def _define(self, node: Definition, scope: _Scope) -> None:
        olds, news = scope.before.get(node.name, []), scope.after[node.name]
        live = self._executor.space(scope.classes).get(scope.key(node.name))
        if [type(each) is ast.ClassDef for each in olds] != [type(each) is ast.ClassDef for each in news]:
            self._run(node, scope, f"{'changed' if olds else 'added'} {scope.dotted(node.name)}")
        elif self._diff.edited.isdisjoint(news):
            return
        elif live is None and not self._is_past(node):
            self._wait(node, f"{node.name} is not defined yet, and will take only the changes in its bodies")
        elif isinstance(node, ast.ClassDef) and isinstance(old := olds[news.index(node)], ast.ClassDef):
            if isinstance(live, type):
                update_header(live, old, node, self._executor.module, self._transaction)
                self.apply(old.body, node.body, [*scope.classes, live])
                abc.update_abstractmethods(live)
            elif live is not None:  # else it is in a branch that was not taken
                self._wait(
                    node, f"the name {node.name} holds no class now, so only its methods' bodies change"
                )
        elif [dump(each.decorator_list) for each in olds] != [dump(each.decorator_list) for each in news]:
            self._run(node, scope, f"decorated {scope.dotted(node.name)} anew")
        elif type(cache := getattr(live, "__func__", live)) is _CACHE and dump(olds) != dump(news):
            cache.cache_clear()

    def _change(self, node: ast.stmt, old: list[ast.stmt], scope: _Scope) -> None:
        if _is_inert(node):
            return
        if not self._is_past(node) and not isinstance(node, _Import):
            self._wait(node, _NOT_REACHED)
        elif isinstance(node, Assignment | _Import):
            self._run(node, scope, f"ran `{_brief(node)}`")
        else:
            self._change_compound(node, [each for each in old if type(each) is type(node)], scope)

    def _change_compound(self, node: ast.stmt, olds: list[ast.stmt], scope: _Scope) -> None:
        inner = list(own_definitions([node]))
        single = [each for each in inner if len(scope.before.get(each.name, ())) == 1]
        twins = _with_the_test_of(node, olds)
        if _skeleton(node) in map(_skeleton, olds) and (single == inner or not twins):
            for definition in single:  # only definitions changed; of two with one name, either may be live
                self._define(definition, scope)
        elif twins and isinstance(node, ast.If):
            branch = "body" if self._executor.holds(node.test, scope.classes) else "orelse"
            before = [each for twin in twins for each in getattr(twin, branch)]
            self._update_block(before, getattr(node, branch), scope)
        elif node.lineno <= self._reached <= (node.end_lineno or 0):
            self._wait(node, f"`{_brief(node)}` is running, and keeps its old code; a function would change")
        elif _only_binds(node) and scope.before.keys().isdisjoint(each.name for each in inner):
            self._run(_without_unchanged(node, olds), scope, f"ran `{_brief(node)}`")
        else:
            self._wait(node, f"`{_brief(node)}` is not run again; it is no definition or assignment")

    def _remove(self, name: str, scope: _Scope) -> None:
        key, classes = scope.key(name), scope.classes
        if not scope.inherits(name) and self._is_used(key):
            self._transaction.waiting.append(
                Remark(0, f"{scope.dotted(name)} stays, since running code uses it")
            )
        elif key in self._executor.space(classes):
            if classes:
                remove_member(classes[-1], key, self._transaction)
            else:
                self._transaction.bind(self._executor.module, key, MISSING)
            self._transaction.changed.append(Remark(0, f"removed {scope.dotted(name)}"))

    def _run(self, node: ast.stmt, scope: _Scope, remark: str) -> None:
        self._executor.run(node, scope.classes)
        self._transaction.changed.append(Remark(first_line(node), remark))

    def _wait(self, node: ast.stmt, text: str) -> None:
        self._transaction.waiting.append(Remark(node.lineno, text))


def _by_name(block: list[ast.stmt]) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for node in own_definitions(block):
        found.setdefault(node.name, []).append(node)
    return found


def _plain_target(node: ast.stmt) -> str:
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name), value=ast.expr()):
            return name
    return ""


def _last_words(block: list[ast.stmt]) -> dict[str, ast.stmt]:
    """For each name, the assignment that overrides all others."""
    return {name: node for node in block if (name := _plain_target(node))}


def _is_read_between(name: str, first: ast.stmt, last: ast.stmt, block: list[ast.stmt]) -> bool:
    between = block[block.index(first) + 1 : block.index(last) + 1]
    return any(name in names_in(each) for each in between if not isinstance(each, Definition))


def _with_the_test_of(node: ast.stmt, olds: list[ast.stmt]) -> list[ast.stmt]:
    """Only a test that calls nothing is sure to be harmless a second time."""
    if not isinstance(node, ast.If) or any(isinstance(each, ast.Call) for each in ast.walk(node.test)):
        return []
    return [each for each in olds if isinstance(each, ast.If) and dump([each.test]) == dump([node.test])]


def _with_blocks(node: ast.stmt, change: Callable[[list[ast.stmt]], list[ast.stmt]]) -> ast.stmt:
    shell = copy(node)
    for name, value in ast.iter_fields(node):
        if any(value is block for block in blocks(node)):
            setattr(shell, name, change(value))
    return shell


def _skeleton(node: ast.stmt) -> str:
    """A compound statement without the insides of its definitions."""
    if isinstance(node, Definition):
        return node.name
    return f"{ast.dump(_with_blocks(node, lambda _: []))}{[list(map(_skeleton, it)) for it in blocks(node)]}"


def _without_unchanged(node: ast.stmt, olds: list[ast.stmt]) -> ast.stmt:
    """Beside a changed assignment there may be one, such as `score = 0`, that is the game's state."""
    kin = [each for each in olds if dump(_tests(each)) == dump(_tests(node))]
    known = {dump([each]) for old in kin for each in ast.walk(old) if isinstance(each, Assignment)}

    def prune(each: ast.stmt) -> ast.stmt:
        if dump([each]) in known:
            return ast.copy_location(ast.Pass(), each)
        return each if isinstance(each, Definition) else _with_blocks(each, lambda it: list(map(prune, it)))

    return prune(node)


def _tests(node: ast.stmt) -> list[ast.expr]:
    return [node.test] if isinstance(node, ast.If) else []


def _is_inert(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
    return False


def _only_binds(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.Try | ast.ExceptHandler):
        return all(_only_binds(each) for block in blocks(node) for each in block)
    return isinstance(node, Assignment | _Import | Definition) or _is_inert(node)


def _brief(node: ast.stmt) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 50 else text[:49] + "…"
