"""One text of a module's or a class's body, and the steps that make each of its names."""

import ast
from collections import defaultdict

from ....breakpoints.lines import Definition
from .namespace import Namespace
from .outline_diff import Diff
from .plain import CONTAINERS
from .steps import Step, steps_of
from .trees import Import, names_read


class Body:
    """A recipe is the steps that bind a name, and those that fill it if it is a list, a dict or a set.

    A top level that is still running has `reached` a line. Only what is before that counts as its steps.
    """

    def __init__(self, block: list[ast.stmt], diff: Diff, names: Namespace, reached: int) -> None:
        self.reached = reached
        self.steps: list[Step] = []
        self.ahead: list[Step] = []
        self.recipes: dict[str, list[Step]] = defaultdict(list)
        for step in steps_of(block, diff):
            if reached and (step.node.end_lineno or 0) >= reached:
                self.ahead.append(step)
                continue
            self.steps.append(step)
            is_filling = step.builds in self.recipes and type(names.own(step.builds)) in CONTAINERS
            for name in step.binds | ({step.builds} if is_filling else set()):
                self.recipes[name].append(step)
        self.recipes = dict(self.recipes)

    def recipe(self, name: str) -> list[Step]:
        return self.recipes.get(name, [])

    def is_value(self, name: str) -> bool:
        """Whether it starts with an assignment, and no `def`, `import` or `del` touches it."""
        nodes = [step.node for step in self.recipe(name)]
        if not nodes or any(isinstance(each, Definition | Import | ast.Delete) for each in nodes):
            return False
        return isinstance(nodes[0], ast.Assign) and name not in names_read(nodes[0])

    def values_of(self, step: Step) -> list[str]:
        names = sorted(step.binds or {step.builds})
        return [name for name in names if self.is_value(name) and step in self.recipes[name]]

    def readers_midway(self, name: str) -> list[tuple[Step, list[Step]]]:
        """The steps that see the name before it has its last value, each with the recipe up to there."""
        recipe = self.recipes[name]
        between = self.steps[self.steps.index(recipe[0]) : self.steps.index(recipe[-1])]
        return [
            (step, [each for each in between[:index] if each in recipe])
            for index, step in enumerate(between)
            if step not in recipe and name in names_read(step.node)
        ]

    def why_midway(self, step: Step, names: set[str]) -> str:
        """A name that a later line changes no longer has the value that this step would see."""
        for name in sorted(names.intersection(self.recipes)):
            if any(reader is step for reader, _ in self.readers_midway(name)):
                return f"line {self.recipes[name][-1].node.lineno} changes {name} after it"
        return ""

    def inside(self, top: ast.stmt) -> list[Step]:
        return [step for step in self.steps if step.top is top]


def texts(steps: list[Step]) -> list[str]:
    return [step.full_text for step in steps]
