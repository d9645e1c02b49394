"""The part of a reload that goes through a module's or a class's body, and decides what each step needs.

A step's twin is the old step with the same text. A step with a twin runs again only if it has to.
"""

import abc
import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ....breakpoints.lines import Definition, first_line
from ...inspection.attributes import MISSING
from .body import Body, texts
from .classes import name_unseen_change, update_header
from .definitions import DefinitionUpdate
from .execution import Executor, bind
from .instances import update_objects
from .namespace import Namespace
from .outline_diff import Diff
from .plain import CONTAINERS, plain_value
from .removals import Removal
from .signatures import Signatures
from .steps import Step
from .transaction import CannotReload
from .trees import Def, Import, brief, defaults, dump, names_read, path_of, span
from .values import ValueUpdate
from .wrappers import wrapped_by


@dataclass(frozen=True)
class Context:
    """What all the bodies in one module share."""

    diff: Diff
    executor: Executor
    signatures: Signatures
    is_used: Callable[[str], bool]  # whether running code names it
    may_be_affected: Callable[[ast.stmt], bool]  # by what has changed so far; quick, and errs toward yes
    reached: int = 0  # the line of the old text that the top level is on, or 0 if it has finished
    seen: set[ast.stmt] = field(default_factory=set)  # the new statements that have been dealt with


class BodyUpdate:
    def __init__(self, context: Context, names: Namespace, old: list[ast.stmt], new: list[ast.stmt]) -> None:
        self._context, self._names, diff, line = context, names, context.diff, context.reached
        self._old = Body(old, diff, names, line)
        self._new = Body(new, diff, names, line and diff.lines.get(line, line))
        self._values = ValueUpdate(context.executor, names, has_star="*" in self._old.recipes)
        self._definitions = DefinitionUpdate(context.executor, diff, names, context.signatures)
        self._removal = Removal(names, context.is_used)
        self._last_twin_line = 0
        self._run_whole: set[ast.stmt] = set()
        self._old_types, self._new_types = _declared_types(old), _declared_types(new)

    def apply(self) -> None:
        self._context.seen.update(step.node for step in (*self._new.steps, *self._new.ahead))
        spare = defaultdict(list)
        for step in self._old.steps:
            spare[step.text].append(step)
        for step in self._new.steps:
            if twin := min(spare[step.text], key=lambda it: it.full_text != step.full_text, default=None):
                spare[step.text].remove(twin)
            if step.top not in self._run_whole:
                self._update(step, twin)
        for step in self._new.ahead:
            self._update_ahead(step)
        gone = [step for steps in spare.values() for step in steps]
        self._removal.finish(self._old, self._new, gone, self._remade())
        for name in sorted({name for name, _ in self._old_types.items() ^ self._new_types.items()}):
            self._names.transaction.wait(0, f"the annotation of {self._names.dotted(name)} stays as it was")

    def _update(self, step: Step, twin: Step | None) -> None:
        if isinstance(step.node, Definition):
            return self._update_definition(step, step.node, twin)
        values = self._new.values_of(step)
        for name in values:
            if self._new.recipes[name][-1] is step:
                self._update_value(name)
        if not values or not isinstance(step.node, ast.Assign | ast.AugAssign | ast.Expr):
            self._update_other(step, twin)

    def _remade(self) -> set[str]:
        return self._values.remade | self._definitions.remade

    def _is_stale(self, step: Step) -> bool:
        parts = step.node, *step.tests
        return self._context.may_be_affected(step.top) and any(map(self._names.changed_input, parts))

    def _is_rerouted(self, step: Step, twin: Step | None) -> bool:
        """Whether other branches than before may lead to it."""
        return not twin or twin.full_text != step.full_text or any(map(self._names.changed_input, step.tests))

    def _update_value(self, name: str) -> None:
        names, olds, news = self._names, self._old.recipe(name), self._new.recipes[name]
        if texts(olds) == texts(news):
            if names.acts_anew(wrapped_by(names.own(name))):
                self._wait(news[-1], "is not run again, and may keep the old code or values")
            if not any(map(self._is_stale, news)):
                return
        for reader, seen in self._new.readers_midway(name):
            if texts(seen) != texts(olds[: len(seen)]) or any(map(self._is_stale, seen)):
                self._wait(reader, f"does not get the new {name}, which a later line changes")
        olds = [step for step in olds if step.is_taken(names.past) is not False]
        taken = {step: step.is_taken(names) for step in news}
        if doubtful := [step for step in news if taken[step] is None]:
            known = texts(self._old.recipe(name))
            edited = [step for step in doubtful if step.full_text not in known]
            stale = [step for step in doubtful if names.changed_input(step.node)]
            for step in edited or stale or doubtful[:1]:
                if step.top not in self._run_whole:
                    self._settle_doubt(step)
        elif (news := [step for step in news if taken[step]]) and name in news[0].binds:
            if not any(map(self._reads_midway, news)):
                self._values.apply(name, olds, news)
        elif olds:
            self._removal.drop(name, olds)

    def _reads_midway(self, step: Step) -> bool:
        if reason := self._new.why_midway(step, names_read(step.node)):
            self._wait(step, f"is not run, since {reason}")
        return bool(reason)

    def _settle_doubt(self, step: Step) -> None:
        """An `if` or a `try` can run as a whole where it only binds, and would repeat nothing."""
        inside, known = self._new.inside(step.top), {each.text for each in self._old.steps}

        def can_run(each: Step) -> bool:
            is_new = each.text not in known or each.branches[0].block == "handlers"
            is_last = all(self._new.recipes[name][-1] in inside for name in each.binds)
            return isinstance(each.node, ast.Assign | Definition) and is_new and is_last

        is_running = self._new.reached in span(step.top)
        if not is_running and all(isinstance(each.node, Import) or can_run(each) for each in inside):
            self._run_whole.add(step.top)
            self._run(step.top)
        else:
            self._wait(step, "is not applied, since only a new run could tell whether its branch is taken")

    def _update_definition(self, step: Step, node: Definition, twin: Step | None) -> None:
        context, names = self._context, self._names
        olds, news = self._old.recipe(node.name), self._new.recipes[node.name]
        is_as_before, is_live = texts(olds) == texts(news), names.own(node.name) is not MISSING
        if is_as_before and node not in context.diff.edited and not context.may_be_affected(step.top):
            return
        if twin and isinstance(node, Def) and isinstance(twin.node, Def):
            known = list(map(dump, defaults(twin.node).values()))
            for value in defaults(node).values():
                if dump(value) not in known and (reason := self._new.why_midway(step, names_read(value))):
                    raise CannotReload(node.lineno, f"a default of {node.name} cannot be computed: {reason}")
        if is_as_before and len(news) == 1 and not self._is_rerouted(step, twin):
            if is_live:  # so a run has come to it
                self._definitions.apply(node, _definitions(olds), [node], self._update_class)
        elif (taken := step.is_taken(names)) is None and self._is_rerouted(step, twin):
            self._settle_doubt(step)
        elif taken is None and isinstance(node, ast.ClassDef):
            context.seen.discard(node)  # the name may hold another class
        elif taken is False:
            if step is news[-1] and all(each.is_taken(names) is False for each in news):
                if any(each.is_taken(names.past) for each in olds):
                    self._removal.drop(node.name, olds)
        elif is_live and not twin and not isinstance(news[-1].node, Definition):
            self._wait(step, f"is not run, since line {news[-1].node.lineno} sets {node.name} after it")
        elif taken or is_live:
            before, after = _definitions(olds, names.past), _definitions(news, names)
            self._definitions.apply(node, before, after, self._update_class)

    def _update_class(self, kind: type, old: ast.ClassDef, new: ast.ClassDef) -> None:
        names, diff = self._names.inside(kind), self._context.diff
        if new in diff.edited:
            update_header(kind, old, new, names.module, diff, names.transaction)
        BodyUpdate(replace(self._context, reached=0), names, old.body, new.body).apply()
        if names.transaction.before(kind):
            abc.update_abstractmethods(kind)
            name_unseen_change(kind, new, names.transaction)
        names.transaction.at_end.append(partial(update_objects, names, old, new, diff))

    def _update_other(self, step: Step, twin: Step | None) -> None:
        """An import, a call, a loop, or an assignment that is not simply a name's value."""
        names, node = self._names, step.node
        is_moved, is_undone = self._is_out_of_order(twin), self._is_undone(node)
        if twin and twin.full_text == step.full_text and not (is_moved or is_undone or self._is_stale(step)):
            return
        taken, has_run = step.is_taken(names), twin and twin.is_taken(names.past) is not False
        extends = (step.binds & names_read(node)) or {step.builds} - {""}
        if taken is False:
            if has_run and not isinstance(node, Import):
                self._wait(step, "would not run now, but what it did stays")
        elif taken is None and self._is_rerouted(step, twin):
            self._settle_doubt(step)
        elif taken and (is_undone or (extends & self._remade() and self._can_fill(step))):
            self._run(node)
        elif has_run:
            if cause := names.changed_input(node):
                self._wait(step, f"is not run again with the new {cause}")
            elif is_moved:
                self._wait(step, "has moved, and is not run again")
        elif not isinstance(node, ast.Assign | Import) or step.binds & extends:
            self._wait(step, "is not run again; it is no definition or assignment")
        elif not self._reads_midway(step):
            self._run_unless_overridden(step)

    def _is_undone(self, node: ast.stmt) -> bool:
        """`Player.speed = 3` overrides the class's own value, also once the reload has set that."""
        match node:
            case ast.Assign([ast.Attribute() as target], value) if path := path_of(target):
                found = self._names.find(path)
                return (
                    found.path == path
                    and found.has_changed
                    and plain_value(value, self._names) is not MISSING
                )
        return False

    def _can_fill(self, step: Step) -> bool:
        """A call could do anything, unless it is a list's, a dict's or a set's."""
        if isinstance(step.node, ast.Expr):
            return type(self._names.own(step.builds)) in CONTAINERS
        return isinstance(step.node, ast.Assign | ast.AugAssign)

    def _is_out_of_order(self, twin: Step | None) -> bool:
        if twin is None or isinstance(twin.node, Import):
            return False
        self._last_twin_line = max(self._last_twin_line, twin.node.lineno)
        return twin.node.lineno < self._last_twin_line

    def _run_unless_overridden(self, step: Step) -> None:
        names, node = self._names, step.node
        if not step.binds:
            return self._run(node)
        later = self._new.steps[self._new.steps.index(step) + 1 :]
        for key, value in self._context.executor.evaluate(node, names).items():
            overrides = [each.node for each in later if key in each.binds and each.is_taken(names)]
            if not overrides or (names.own(key) is MISSING and not isinstance(overrides[-1], ast.Delete)):
                bind(names, key, value, node.lineno)
            elif key in step.binds:
                return self._wait(step, f"is not applied, since line {overrides[-1].lineno} changes {key}")
        names.transaction.tell(node.lineno, f"ran {brief(node)}")

    def _update_ahead(self, step: Step) -> None:
        """The top level runs its old text from here on, but new functions can be there for other code."""
        node, is_new_name = step.node, all(self._names.own(name) is MISSING for name in step.binds)
        if step.full_text in texts(self._old.ahead):
            if node in self._context.diff.edited:
                self._wait(step, "is not defined yet, and will take only the changes in its bodies")
        elif isinstance(node, Definition | Import) and is_new_name and step.is_taken(self._names):
            self._run(node)
        elif self._new.reached in span(node):
            self._wait(step, "is running, and keeps its old code; a function would change")
        else:
            self._wait(step, "is not applied; the top level has not come to it, and runs its old text")

    def _run(self, node: ast.stmt) -> None:
        self._context.executor.run(node, self._names)
        if isinstance(node, Definition):
            self._names.transaction.tell(first_line(node), f"added {self._names.dotted(node.name)}")
        else:
            self._names.transaction.tell(node.lineno, f"ran {brief(node)}")

    def _wait(self, step: Step, text: str) -> None:
        self._names.transaction.wait(first_line(step.node), f"{brief(step.node)} {text}")


def _declared_types(block: list[ast.stmt]) -> dict[str, str]:
    """Lines such as `hp: int`, which assign nothing, but make the keys of a TypedDict."""
    lines = (node for node in block if isinstance(node, ast.AnnAssign) and not node.value)
    return {ast.unparse(node.target): dump(node.annotation) for node in lines}


def _definitions(recipe: list[Step], names: Namespace | None = None) -> list[Definition]:
    nodes = (step.node for step in recipe if not names or step.is_taken(names) is not False)
    return [node for node in nodes if isinstance(node, Definition)]
