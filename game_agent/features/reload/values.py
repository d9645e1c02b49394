"""The part of a reload that brings a name up to date with the statements that make its value."""

import ast
from typing import Any

from ...inspection.attributes import MISSING
from .classes import why_fixed
from .cycles import has_cycle, holds_itself
from .execution import Executor, bind
from .merge import Conflict, Merge, Unknown, is_same, sketch, unknowns
from .namespace import Namespace
from .plain import CONTAINERS, is_plain, run_plain
from .steps import Step
from .trees import brief, names_read


class ValueUpdate:
    """For one namespace. `olds` and `news` are the steps of a name's recipe that a run comes to."""

    def __init__(self, executor: Executor, names: Namespace, *, has_star: bool) -> None:
        self.remade: set[str] = set()  # names with a wholly new object, on which no later step has run
        self._executor, self._names, self._has_star = executor, names, has_star
        self._results: dict[ast.stmt, dict[str, Any]] = {}  # `a, b = f()` runs once

    def apply(self, name: str, olds: list[Step], news: list[Step]) -> None:
        names, olds, news = self._names, _from_last_start(name, olds), _from_last_start(name, news)
        texts = [step.text for step in olds]
        edit = next((step for step in news if step.text not in texts), news[0])
        is_edited = texts != [step.text for step in news]
        if not is_edited and not any(names.changed_input(step.node) for step in news):
            return
        (old, old_rest), (new, rest) = _sketch(name, olds, names.past), _sketch(name, news, names)
        live, line, dotted = names.own(name), edit.node.lineno, names.dotted(name)
        is_extended = [step.text for step in old_rest] == [step.text for step in rest[: len(old_rest)]]
        kept = [each.node for each in unknowns(old) if any(is_same(each, it) for it in unknowns(new))]
        kept += [step.node for step in old_rest]
        if is_same(old, new) and is_extended and len(rest) == len(old_rest):
            self._name_stale(dotted, kept, line)
        elif reason := names.classes and why_fixed(names.classes[-1], names.key(name)):
            names.transaction.wait(line, f"{dotted} stays as it was, since {reason}")
        elif not olds and live is not MISSING and self._is_state(name, live):
            # The game has set it, or the line was cut and is now pasted.
            if not is_same(new, live, is_live=True) or unknowns(new):
                names.transaction.wait(line, f"{dotted} keeps the value that it had before this line came")
        elif holds_itself(live):
            names.transaction.wait(line, f"{dotted} stays as it is, since it holds itself")
        elif is_extended and live is not MISSING and _can_merge(old, new, live, old_rest, rest):
            merge = Merge(self._evaluate, is_edited)
            try:
                self._merge(name, merge(old, new, live), rest[len(old_rest) :], line)
            except Conflict:
                names.transaction.wait(line, f"{dotted} stays as it is, since the game has changed it")
                return
            for key in merge.kept_keys:
                names.transaction.wait(line, f"{dotted} keeps the key {key!r}, since the game has changed it")
            self._name_stale(dotted, kept, line)
            if names.own(name) is not live:
                self._tell(name, edit, is_edited)
                self.remade.update([name] if type(new) is Unknown else [])
        elif is_edited and self._can_start_over(name, old, rest):
            bind(names, names.key(name), Merge(self._evaluate, True).make(new), line)
            for step in rest:
                self._executor.run(step.node, names)
            self._tell(name, edit, is_edited)
            self.remade.add(name)
        else:
            names.transaction.wait(line, f"{dotted} stays as it is, since not all that made it can run again")

    def _is_state(self, name: str, live: object) -> bool:
        """For a name that the old text did not assign. Python or `import *` may have given it too."""
        return not self._has_star and not name.startswith("__") and not callable(live)

    def _can_start_over(self, name: str, old: Any, rest: list[Step]) -> bool:
        """Not with a container that the game may have added to, nor with a call that could do anything."""
        if type(self._names.own(name)) in CONTAINERS:
            return type(old) is Unknown and all(
                step.builds == name or isinstance(step.node, ast.Assign | ast.AugAssign) for step in rest
            )
        return all(isinstance(step.node, ast.Assign | ast.AugAssign) for step in rest)

    def _merge(self, name: str, value: Any, more: list[Step], line: int) -> None:
        if any(name in step.binds and not isinstance(step.node, ast.Assign | ast.AugAssign) for step in more):
            raise Conflict
        # Further steps work on a copy, so that they can be taken back.
        bind(self._names, self._names.key(name), value.copy() if more else value, line)
        for step in more:
            self._executor.run(step.node, self._names)

    def _evaluate(self, unknown: Unknown) -> Any:
        if unknown.node not in self._results:
            self._results[unknown.node] = self._executor.evaluate(unknown.node, self._names)
        return self._results[unknown.node].get(self._names.key(unknown.name), MISSING)

    def _name_stale(self, dotted: str, kept: list[ast.stmt], line: int) -> None:
        for cause in filter(None, map(self._names.changed_input, kept)):
            if cause != dotted.rpartition(".")[2]:
                self._names.transaction.wait(line, f"{dotted} keeps what it got from the old {cause}")

    def _tell(self, name: str, edit: Step, is_edited: bool) -> None:
        text = f"ran {brief(edit.node)}"
        if not is_edited:
            text = f"computed {self._names.dotted(name)} again"
        self._names.transaction.tell(edit.node.lineno, text)


def _can_merge(old: Any, new: Any, live: Any, old_rest: list[Step], rest: list[Step]) -> bool:
    """What the old steps added survives only where the value is merged item by item."""
    if old_rest and not is_same(old, new) and not type(old) is type(new) is type(live):
        return False
    return not rest or type(live) in CONTAINERS


def _from_last_start(name: str, recipe: list[Step]) -> list[Step]:
    starts = (
        index
        for index, step in enumerate(recipe)
        if name in step.binds and isinstance(step.node, ast.Assign) and name not in names_read(step.node)
    )
    return recipe[max(starts, default=0) :]


def _sketch(name: str, recipe: list[Step], names: Namespace) -> tuple[Any, list[Step]]:
    """The value as far as it can be worked out, and the steps that are left."""
    if not recipe:
        return MISSING, []
    own, done = {name: sketch(recipe[0].node, name, names, recipe[0].diff)}, 1
    while done < len(recipe) and (type(own[name]) in CONTAINERS or is_plain(own[name])):
        node = recipe[done].node
        if not isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) or not run_plain(node, names, own):
            break
        if has_cycle(own[name]):
            return _sketch(name, recipe[:done], names)[0], recipe[done:]
        done += 1
    return own[name], recipe[done:]
