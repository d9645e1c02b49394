"""The part of a reload that deals with what the new text no longer has."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from ....breakpoints.lines import Definition
from ...inspection.attributes import MISSING, is_a
from .body import Body, texts
from .classes import live_objects
from .execution import bind
from .namespace import Namespace
from .steps import Step
from .transaction import CannotReload
from .trees import Import, brief


@dataclass(frozen=True)
class Removal:
    names: Namespace
    is_used: Callable[[str], bool]  # whether running code names it

    def drop(self, name: str, recipe: list[Step]) -> None:
        """An assigned value may be the game's state, so it stays unless it hid a parent's."""
        names, dotted, key = self.names, self.names.dotted(name), self.names.key(name)
        if (live := names.own(name)) is MISSING:
            return
        is_defined = isinstance(recipe[-1].node, Definition)
        if is_defined and is_a(live, type) and (self.is_used(key) or live_objects(live)):
            # No edit could reach its objects again, not even one that brings it back.
            raise CannotReload(0, f"the class {dotted} cannot go while the game has objects of it or uses it")
        if not any(key in vars(base) for kind in names.classes[-1:] for base in kind.__mro__[1:]):
            if not is_defined:
                return names.transaction.wait(0, f"{dotted} stays, though no line sets it now")
            if self.is_used(key):
                names.transaction.named.add(dotted)
                return names.transaction.wait(0, f"{dotted} stays, since running code uses it")
        bind(names, key, MISSING, 0)
        names.transaction.tell(0, f"removed {dotted}")

    def finish(self, old: Body, new: Body, gone: list[Step], remade: set[str]) -> None:
        """`gone` are the old steps whose text is not in the new body."""
        ahead = {name for step in new.ahead for name in step.binds}
        for name, recipe in old.recipes.items():
            if name not in new.recipes and name not in ahead:
                self.drop(name, recipe)
        known, kept = {step.text for step in (*old.steps, *old.ahead)}, texts(new.ahead)
        replaced = [_subject(step) for step in (*new.steps, *new.ahead) if step.text not in known]
        for step in gone:
            is_told = all(
                new.is_value(name) or name in remade or name not in new.recipes for name in step.binds
            )
            if not step.binds:
                is_told = new.is_value(step.builds) and step in old.recipe(step.builds)
            if not is_told and not isinstance(step.node, Definition) and _subject(step) not in replaced:
                if step.is_taken(self.names.past) is not False:
                    self.names.transaction.wait(0, f"{brief(step.node)} is gone, but what it did stays")
        for step in old.ahead:
            if step.full_text not in kept and _subject(step) not in replaced:
                self.names.transaction.wait(
                    0, f"{brief(step.node)} is gone, but the top level runs its old text"
                )


def _subject(step: Step) -> object:
    """Equal for a step and its edited form, which the report has named already."""
    match step.node:
        case ast.Assign(targets):
            return step.diff.dump(targets)
        case ast.Expr(ast.Call(callee)):
            return step.diff.dump(callee)
    return type(step.node), step.binds if isinstance(step.node, Import | Definition) else None
