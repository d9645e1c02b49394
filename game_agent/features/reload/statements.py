"""The part of a reload that goes through a module's or a class's body, and decides what each step needs."""

import abc
import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ....breakpoints.lines import Definition, first_line
from ...inspection.attributes import MISSING, is_a
from .classes import name_unseen_change, update_header
from .definitions import DefinitionUpdate
from .execution import Executor, bind
from .instances import live_objects, update_objects
from .namespace import Namespace
from .outline_diff import Diff
from .plain import CONTAINERS
from .signatures import Signatures
from .steps import Step, steps_of
from .trees import Import, brief, names_read, span
from .values import ValueUpdate
from .wrappers import wrapped_by

_IN_DOUBT = "is not applied, since only a new run could tell whether its branch is taken"


@dataclass(frozen=True)
class Context:
    """What all the bodies in one module share."""

    diff: Diff
    executor: Executor
    signatures: Signatures
    is_used: Callable[[str], bool]  # whether running code names it
    may_be_affected: Callable[[ast.stmt], bool]  # by what has changed so far; quick, and errs toward yes
    reached: int = 0  # the line of the old text that the top level is on, or 0 if it has finished
    seen: set[ast.stmt] = field(default_factory=set)


class BodyUpdate:
    def __init__(self, context: Context, names: Namespace, old: list[ast.stmt], new: list[ast.stmt]) -> None:
        self._context, self._names, diff = context, names, context.diff
        self._values = ValueUpdate(context.executor, names)
        self._definitions = DefinitionUpdate(context.executor, diff, names, context.signatures)
        self._reached = context.reached and diff.lines.get(context.reached, context.reached)
        olds, news = list(steps_of(old, diff)), list(steps_of(new, diff))
        context.seen.update(step.node for step in news)
        self._olds = [step for step in olds if _is_past(step, context.reached)]
        self._news = [step for step in news if _is_past(step, self._reached)]
        self._ahead = [step for step in news if not _is_past(step, self._reached)]
        self._old_ahead = {step.full_text for step in olds if not _is_past(step, context.reached)}
        self._old_recipes, self._recipes = self._by_name(self._olds), self._by_name(self._news)
        self._unmatched: dict[str, list[Step]] = defaultdict(list)
        for step in self._olds:
            self._unmatched[step.text].append(step)
        self._last_match = 0
        self._done: set[object] = set()  # names, and compound statements that have run whole

    def _by_name(self, steps: list[Step]) -> dict[str, list[Step]]:
        recipes = defaultdict(list)
        for step in steps:
            for name in step.binds:
                recipes[name].append(step)
            if step.builds in recipes and type(self._names.own(step.builds)) in CONTAINERS:
                recipes[step.builds].append(step)
        return dict(recipes)

    def apply(self) -> None:
        for step in self._news:
            twins = self._unmatched[step.text]
            twin = min(twins, key=lambda each: each.full_text != step.full_text, default=None)
            if twin:
                twins.remove(twin)
            if step.branches and step.branches[0].owner in self._done:
                continue
            if isinstance(step.node, Definition):
                self._update_definition(step, step.node, twin)
            elif values := self._values_made_by(step):
                for name in values:
                    if self._recipes[name][-1] is step:
                        self._update_value(name)
            else:
                self._update_other(step, twin)
        for step in self._ahead:
            self._update_ahead(step)
        self._remove_the_rest()

    def _values_made_by(self, step: Step) -> list[str]:
        """Names that start with an assignment, and that no `def` or `import` binds."""
        if not isinstance(step.node, ast.Assign | ast.AugAssign | ast.Expr | ast.Delete):
            for name in sorted(step.binds):  # a loop, say, which cannot run again
                if self._is_value(name) and self._recipes[name][-1] is step:
                    self._update_value(name)
            return []
        names = sorted(step.binds or {step.builds})
        return [name for name in names if self._is_value(name) and step in self._recipes[name]]

    def _is_value(self, name: str) -> bool:
        nodes = [step.node for step in self._recipes.get(name, ())]
        is_assigned = bool(nodes) and isinstance(nodes[0], ast.Assign) and name not in names_read(nodes[0])
        is_assigned |= bool(nodes and self._names.classes) and isinstance(nodes[0], ast.Assign)
        return is_assigned and not any(isinstance(each, Definition | Import | ast.Delete) for each in nodes)

    def _is_stale(self, step: Step) -> bool:
        parts = [step.node, *step.tests]
        is_near = self._context.may_be_affected(step.branches[0].owner if step.branches else step.node)
        return is_near and any(map(self._names.changed_input, parts))

    def _is_rerouted(self, step: Step, twin: Step | None) -> bool:
        """Whether other branches than before may lead to it."""
        return not twin or twin.full_text != step.full_text or any(map(self._names.changed_input, step.tests))

    def _update_value(self, name: str) -> None:
        names, olds, news = self._names, self._old_recipes.get(name, []), self._recipes[name]
        if [it.full_text for it in olds] == [it.full_text for it in news]:
            if names.acts_anew(wrapped_by(names.own(name))):
                self._wait(news[-1], "is not run again, and may keep the old code or values")
            if not any(map(self._is_stale, news)):
                return
        taken = {step: step.is_taken(names) for step in news}
        was_taken = {step: step.is_taken(names.past) for step in olds}
        if doubtful := [step for step in news if taken[step] is None]:
            self._run_whole(doubtful[0])
        elif not (news := [step for step in news if taken[step]]) or name not in news[0].binds:
            if any(was_taken.values()):
                self._forget(name)
        elif not any(map(self._reads_too_late, news)):
            self._values.apply(name, [step for step in olds if was_taken[step] is not False], news)

    def _reads_too_late(self, step: Step) -> bool:
        """A name that a later line changes no longer has the value that this line would see."""
        for name in sorted(names_read(step.node) - step.binds - {step.builds}):
            last = self._recipes.get(name, [step])[-1]
            if self._news.index(last) > self._news.index(step):
                if not self._names.classes or self._news.index(self._recipes[name][0]) < self._news.index(
                    step
                ):
                    self._wait(
                        step, f"is not run, since line {first_line(last.node)} changes {name} after it"
                    )
                    return True
        return False

    def _run_whole(self, step: Step) -> None:
        """For a step in doubt. An `if` or a `try` can run if all that it would do first is new."""
        top = step.branches[0].owner
        inside = [each for each in self._news if each.branches and each.branches[0].owner is top]
        known = {each.text for each in self._olds}
        can_run = all(
            isinstance(each.node, Import)
            or (
                isinstance(each.node, ast.Assign | Definition)
                and (each.text not in known or each.branches[0].block == "handlers")
                and all(self._recipes[name][-1] in inside for name in each.binds)
            )
            for each in inside
        )
        if can_run and not _spans(top, self._reached):
            self._done.add(top)
            self._run(top)
        else:
            self._wait(step, _IN_DOUBT)

    def _update_definition(self, step: Step, node: Definition, twin: Step | None) -> None:
        context, names = self._context, self._names
        olds, news = self._old_recipes.get(node.name, []), self._recipes[node.name]
        is_as_before = [it.full_text for it in olds] == [it.full_text for it in news]
        top = step.branches[0].owner if step.branches else node
        if is_as_before and node not in context.diff.edited and not context.may_be_affected(top):
            return
        if is_as_before and len(news) == 1 and not self._is_rerouted(step, twin):
            if names.own(node.name) is not MISSING:  # so a run has come to it
                self._definitions.apply(node, _definitions(olds), [node], self._update_class)
            return
        taken = step.is_taken(names)
        if taken is None and self._is_rerouted(step, twin):
            self._run_whole(step)
        elif taken is None and isinstance(node, ast.ClassDef):
            context.seen.discard(node)  # the name may hold the other class
        elif taken is False:
            if step is news[-1] and all(each.is_taken(names) is False for each in news):
                if any(each.is_taken(names.past) for each in olds):
                    self._remove(node.name)
        elif taken or names.own(node.name) is not MISSING:
            if not isinstance(news[-1].node, Definition) and not twin and names.own(node.name) is not MISSING:
                self._wait(step, f"is not run, since line {news[-1].node.lineno} sets {node.name} after it")
            else:
                before, after = _definitions(olds, names.past), _definitions(news, names)
                self._definitions.apply(node, before, after, self._update_class)

    def _update_class(self, kind: type, old: ast.ClassDef, new: ast.ClassDef) -> None:
        names = self._names.inside(kind)
        if new in self._context.diff.edited:
            update_header(kind, old, new, names.module, names.transaction)
        BodyUpdate(replace(self._context, reached=0), names, old.body, new.body).apply()
        if names.transaction.before(kind):
            abc.update_abstractmethods(kind)
            name_unseen_change(kind, new, names.transaction)
        names.transaction.at_end.append(lambda: update_objects(names, old, new))

    def _update_other(self, step: Step, twin: Step | None) -> None:
        """An import, a call, a loop, or an assignment that is not simply a name's value."""
        names, node = self._names, step.node
        is_moved = bool(twin) and self._is_out_of_order(step, twin)
        if twin and twin.full_text == step.full_text and not is_moved and not self._is_stale(step):
            return
        if (taken := step.is_taken(names)) is False:
            if twin and twin.is_taken(names.past):
                self._wait(step, "would not run now, but what it did stays")
            return
        has_run = bool(twin and twin.is_taken(names.past) is not False)
        remade = self._values.remade | self._definitions.remade
        is_on_new = step.builds in remade or bool(step.binds & remade and step.binds & names_read(node))
        if taken is None and self._is_rerouted(step, twin):
            self._run_whole(step)
        elif taken and is_on_new and self._can_fill(step):
            self._run(node)
        elif has_run:
            if cause := names.changed_input(node):
                self._wait(step, f"is not run again, and keeps what it got from the old {cause}")
            elif is_moved:
                self._wait(step, "has moved, and is not run again")
        elif not isinstance(node, ast.Assign | Import) or step.binds & names_read(node):
            self._wait(step, "is not run again; it is no definition or assignment")
        elif not self._reads_too_late(step):
            self._run_unless_overridden(step)

    def _can_fill(self, step: Step) -> bool:
        """A call could do anything, unless it is a list's, a dict's or a set's."""
        if isinstance(step.node, ast.Expr):
            return type(self._names.own(step.builds)) in CONTAINERS
        return isinstance(step.node, ast.Assign | ast.AugAssign)

    def _is_out_of_order(self, step: Step, twin: Step | None) -> bool:
        if isinstance(step.node, Import) or twin is None:
            return False
        self._last_match, last = max(self._last_match, twin.node.lineno), self._last_match
        return twin.node.lineno < last

    def _run_unless_overridden(self, step: Step) -> None:
        names, later = self._names, self._news[self._news.index(step) + 1 :]
        if not step.binds:
            self._run(step.node)
            return
        for key, value in self._context.executor.evaluate(step.node, names).items():
            is_overridden = any(key in each.binds and each.is_taken(names) for each in later)
            if not is_overridden or names.own(key) is MISSING:
                bind(names, key, value, step.node.lineno)
        names.transaction.tell(step.node.lineno, f"ran {brief(step.node)}")

    def _update_ahead(self, step: Step) -> None:
        """The top level runs its old text from here on, but new functions can be there for other code."""
        node, is_known = step.node, step.full_text in self._old_ahead
        is_new_name = all(self._names.own(name) is MISSING for name in step.binds)
        if isinstance(node, Definition) and is_known:
            if node in self._context.diff.edited:
                self._wait(step, "is not defined yet, and will take only the changes in its bodies")
        elif is_known:
            return
        elif isinstance(node, Definition | Import) and is_new_name and step.is_taken(self._names):
            self._run(node)
        elif _spans(node, self._reached):
            self._wait(step, "is running, and keeps its old code; a function would change")
        else:
            self._wait(step, "is not applied; the top level has not come to it, and runs its old text")

    def _remove_the_rest(self) -> None:
        ahead = {name for step in self._ahead for name in step.binds}
        for name, olds in self._old_recipes.items():
            if name not in self._recipes and name not in ahead and self._names.own(name) is not MISSING:
                if isinstance(olds[-1].node, Definition):
                    self._remove(name)
                elif not isinstance(olds[-1].node, Import):
                    self._forget(name)
        gone = [step for steps in self._unmatched.values() for step in steps]
        for step in gone:
            is_covered = self._is_value(step.builds) and step in self._old_recipes.get(step.builds, ())
            if isinstance(step.node, Definition):
                is_covered = True  # if the game still holds it, the report names it for that
            elif step.binds:
                is_covered = all(self._is_value(name) or name not in self._recipes for name in step.binds)
            if (
                not is_covered
                and not self._is_replaced(step)
                and step.is_taken(self._names.past) is not False
            ):
                self._names.transaction.wait(0, f"{brief(step.node)} is gone, but what it did stays")

    def _is_replaced(self, old: Step) -> bool:
        """Whether a new step, which the report has named, stands in its place."""
        known = {step.text for step in self._olds}
        fresh = (step for step in (*self._news, *self._ahead) if step.text not in known)
        return any(_subject(step) == _subject(old) for step in fresh)

    def _inherits(self, name: str) -> bool:
        bases = (base for kind in self._names.classes[-1:] for base in kind.__mro__[1:])
        return any(self._names.key(name) in vars(base) for base in bases)

    def _forget(self, name: str) -> None:
        """Of the assignments that are gone, only one that hid a parent's value cannot be the game's state."""
        if self._inherits(name):
            self._remove(name)
        else:
            self._names.transaction.wait(0, f"{self._names.dotted(name)} stays, though no line sets it now")

    def _remove(self, name: str) -> None:
        names, dotted = self._names, self._names.dotted(name)
        if not self._inherits(name) and self._context.is_used(names.key(name)):
            names.transaction.wait(0, f"{dotted} stays, since running code uses it")
            return
        if is_a(live := names.own(name), type) and live_objects(live):
            names.transaction.wait(0, f"live objects keep the class {dotted}, which no edit reaches now")
        bind(names, names.key(name), MISSING, 0)
        names.transaction.tell(0, f"removed {dotted}")

    def _run(self, node: ast.stmt) -> None:
        self._context.executor.run(node, self._names)
        text = (
            f"added {self._names.dotted(node.name)}" if isinstance(node, Definition) else f"ran {brief(node)}"
        )
        self._names.transaction.tell(first_line(node), text)

    def _wait(self, step: Step, text: str) -> None:
        self._names.transaction.wait(first_line(step.node), f"{brief(step.node)} {text}")


def _is_past(step: Step, reached: int) -> bool:
    return not reached or (step.node.end_lineno or 0) < reached


def _spans(node: ast.stmt, line: int) -> bool:
    return line in span(node)


def _definitions(recipe: list[Step], names: Namespace | None = None) -> list[Definition]:
    nodes = (step.node for step in recipe if not names or step.is_taken(names) is not False)
    return [node for node in nodes if isinstance(node, Definition)]


def _subject(step: Step) -> object:
    match step.node:
        case ast.Assign(targets):
            return step.diff.dump(targets)
        case ast.Expr(ast.Call(callee)):
            return step.diff.dump(callee)
    return type(step.node), step.binds if isinstance(step.node, Import) else None
