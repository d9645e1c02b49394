"""Random series of edits, with old references and changed state held across them.

Behaviour must be that of a fresh run, and data must be as it was. Every function returns the tag that it was
born with, so a reference that has been given another's body shows.
"""

import itertools
import random
import re
from dataclasses import dataclass

import pytest

from support.edited_module import fresh_run

# For each kind of item: ways to write it, all of one meaning. Items of a kind in GROUPS share a statement.
FORMS = {
    "function": [
        "def {name}(): return {tag}, {value}, BASE",
        "def {name}(base=BASE):\n    return {tag}, {value}, base",
        "@overload\ndef {name}(): ...\ndef {name}(): return {tag}, {value}, BASE",
        "if BASE:\n    def {name}(): return {tag}, {value}, BASE\nelse:\n    def {name}(): pass",
        "if not BASE:\n    def {name}(): pass\nelse:\n    def {name}(): return {tag}, {value}, BASE",
    ],
    "lambda": ["{name} = lambda: ({tag}, {value}, BASE)"],
    "row": ["'{name}': lambda: ({tag}, {value}, BASE),"],
    "button": ["('{name}', lambda: ({tag}, {value}, BASE)),"],
    "nameless": ["lambda: ({tag}, {value}, BASE),"],
    "method": ["def {name}(self): return {tag}, {value}, BASE"],
    "attribute": ["self.{name} = {value}", "self.{name}: int = {value} + 0"],
    "number": [
        "{name} = {value}",
        "{name}: int = {value}",
        "{name}, _{name} = {value}, BASE",
        "try:\n    {name} = {value}\nexcept NameError:\n    pass",
        "if BASE:\n    {name} = {value} - 1\n    {name} += 1",
    ],
    "derived": ["{name} = BASE * {value}"],
    "list": ["{name} = [{value}, 'boss']", "{name} = [{value}]\n{name}.append('boss')"],
    "key": ["'{name}': {value},"],
}
GROUPS = {
    "row": "ROWS = {{\n    {}\n}}",
    "key": "KEYS = {{\n    {}\n}}",
    "button": "def buttons(): return dict([\n    {}\n])",
    "nameless": "def nameless(): return [\n    {}\n]",
    "method": "class Thing:\n    pass\n    {}",
    "attribute": "class Body:\n  def __init__(self):\n    pass\n    {}",
}
PLACES = {
    "row": "ROWS['{name}']",
    "key": "KEYS['{name}']",
    "button": "buttons()['{name}']",
    "nameless": "next(it for it in nameless() if it()[0] == {tag})",
    "method": "thing.{name}",
    "attribute": "body.{name}",
}
CALLABLE = ("function", "lambda", "row", "button", "nameless", "method")
START = "thing, body, held = Thing(), Body(), {}"


@dataclass
class Item:
    kind: str
    tag: int
    name: str
    form: str
    value: int = 1

    def __format__(self, template):
        return template.format(**vars(self))

    @property
    def place(self):
        return format(self, PLACES.get(self.kind, "{name}"))


class Program:
    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), itertools.count(2)
        self.base, self.items = 1, []
        for kind in [*FORMS, *FORMS]:
            self.insert(kind)

    def insert(self, kind):
        tag = next(self.numbers)
        item = Item(kind, tag, f"n{tag}_", self.chance.choice(FORMS[kind]))
        self.items.insert(self.chance.randint(0, len(self.items)), item)

    def edit(self, kind):
        if not (kin := [each for each in self.items if each.kind == kind]):
            return self.insert(kind)
        item = self.chance.choice(kin)
        match self.chance.choice(
            ["insert", "delete", "reorder", "rename", "rewrite", "value", "value", "base"]
        ):
            case "insert":
                self.insert(kind)
            case "delete":
                self.items.remove(item)
            case "reorder":
                self.chance.shuffle(self.items)
            case "rename":
                item.name = f"n{next(self.numbers)}_"
            case "rewrite":
                item.form = self.chance.choice(FORMS[kind])
            case "value":
                item.value = next(self.numbers)
            case "base":
                self.base += 1

    @property
    def text(self):
        parts = ["from typing import overload", f"BASE = {self.base}"]
        parts += [format(each, each.form) for each in self.items if each.kind not in GROUPS]
        for kind, template in GROUPS.items():
            parts += [
                template.format("\n    ".join(format(it, it.form) for it in self.items if it.kind == kind))
            ]
        return "\n".join(parts) + "\n"


def play(program, live):
    """Returns the state that the game has changed: for each place, the text's value and the game's."""
    state, statements = {}, []
    for item in program.items:
        if item.kind in CALLABLE:
            statements.append(f"held.setdefault({item.tag}, {item.place})")
        elif item.kind == "list":
            statements.append(f"{item.place}[2:] = ['mod']")
            state[item.place] = item.value, None
        elif item.kind != "derived":
            statements.append(f"{item.place} = {-item.tag}")
            state[item.place] = item.value, -item.tag
    live.play("\n".join(statements))
    return state


def expectations(program, state):
    """By expression."""
    fresh, expected = fresh_run(program.text), {}
    exec(START, fresh)
    for item in program.items:
        expression = item.place + "()" * (item.kind in CALLABLE)
        expected[expression] = eval(expression, fresh)
        if item.place in state:
            value, changed = state[item.place]
            if item.kind == "list":
                expected[expression].append("mod")
            elif item.value == value or item.kind == "attribute":
                expected[expression] = changed
    return expected


@pytest.mark.parametrize("seed", range(6))
def test_any_series_of_edits(modules, seed):
    program = Program(seed)
    live = modules(program.text)
    live.play(START)
    for _ in range(10):
        state, before = play(program, live), program.text
        old_names = {each.tag: each.name for each in program.items}
        for kind in program.chance.sample(list(FORMS), 2):
            for _ in range(program.chance.randint(1, 4)):
                program.edit(kind)
        report = live.reload(program.text)
        story = f"{before}\nbecame\n\n{program.text}\n{report}"
        expected = expectations(program, state)
        assert dict(zip(expected, live.literal(f"[{', '.join(expected)}]"), strict=True)) == expected, story

        items = {each.tag: each for each in program.items}
        for tag, result in live.literal("{tag: call() for tag, call in held.items()}").items():
            item = items.get(tag)
            is_renamed = item and item.kind in ("function", "method") and item.name != old_names[tag]
            if item and not is_renamed and result == (tag, item.value, program.base):
                continue
            if result[0] != tag:  # one that has no label gave way to another, which looks like an edit
                assert not item and "changed nameless.<lambda>" in report, story
            else:
                assert re.search(rf"waits: .*(old (Thing\.)?{old_names[tag]} |a stored)", report), story
            live.play(f"del held[{tag}]")
