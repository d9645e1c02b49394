"""Compiling breakpoints into a function.

A trigger stands just before its statement, tests the condition and the hit count at the speed of the
game's own code, and calls its site only when the breakpoint is due. It never stops: the site asks the
tracer for the frame's next line, so every stop happens in an event, under one rule.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from operator import truth
from types import CodeType
from typing import Any

from ...breakpoints.lines import (
    MODULE,
    Definition,
    Loop,
    ScopeKey,
    blocks,
    first_line,
    is_declaration,
    scope_key,
)
from ...breakpoints.syntax import BAD_SOURCE, compile_tree, parse_expression, parse_module
from ..inspection.our_names import SURE_TICK, TICK, tick_in
from ..inspection.own_chance import lead_draws_away
from ..runtime.cpython.frame_locals import variable_names
from ..tracing.entries import TRIGGER_LINES, is_in_trigger
from ..tracing.script import nested_codes, scope_of, walk_codes
from ..world.gate import gate
from ..world.ticks import ticks
from .hits import CONDITION_ERRORS, Site

# Each string stands for an object that takes its place among the constants, so no name is added anywhere.
_TRIGGER = """
if {site}.live:
    try:
        {test}
    except {errors}:
        try:
            {site}.fail()
        except {errors}:
            {site}.probe.was_missed = True
"""
_CHANGES_THE_SCOPE = (
    *(ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr, ast.Lambda),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
_REFRESHES_LOCALS = ("locals", "vars", "dir", "eval", "exec")  # the dict that the game may hold, before 3.13
_SAME_IN_A_COPY = ("co_varnames", "co_freevars", "co_cellvars", "co_flags", "co_qualname")


class Check:
    """What a feature has compiled into a function, beside any triggers. It is among the copy's constants."""

    __slots__ = ()


Wish = Site | Check
# It gets a file's tree, the checks of each scope, and a way to name an object.
InsertChecks = Callable[[ast.Module, Mapping[ScopeKey, set[Check]], Callable[[object], ast.expr]], None]


def fresh_codes(text: str) -> dict[ScopeKey, list[CodeType]]:
    """Live code that equals one of these is proof that `text` is what the game runs."""
    try:
        return _by_scope(compile_tree(parse_module(text)))
    except BAD_SOURCE:
        return {}


def compile_sites(
    text: str, jobs: list[tuple[CodeType, list[Wish]]], insert_checks: InsertChecks | None = None
) -> list[tuple[CodeType, list[Wish]] | None]:
    """For each original and its sites: a copy and the sites that are in it, or None if there can be none."""
    results = _Insertion(text, jobs, insert_checks, inline=True).results()
    # A condition may name a variable that the function does not have, which would change its closure.
    again = [number for number, result in enumerate(results) if result is None]
    if again:
        retried = _Insertion(text, [jobs[number] for number in again], insert_checks, inline=False).results()
        for number, result in zip(again, retried, strict=True):
            results[number] = result
    return results


def _by_scope(root: CodeType) -> dict[ScopeKey, list[CodeType]]:
    codes = defaultdict(list)
    for code in walk_codes([root]):
        codes[scope_of(code)].append(code)
    return codes


class _Insertion:
    def __init__(
        self,
        text: str,
        jobs: list[tuple[CodeType, list[Wish]]],
        insert_checks: InsertChecks | None,
        *,
        inline: bool,
    ) -> None:
        self._jobs = jobs
        self._inline = inline
        self._variables = {site: variable_names(code) for code, sites in jobs for site in sites}
        self._objects: dict[str, object] = {}
        self._inserted: set[Wish] = set()
        self._waiting: dict[tuple[ScopeKey, int], list[Site]] = defaultdict(list)
        for site in dict.fromkeys(each for _, wishes in jobs for each in wishes if isinstance(each, Site)):
            self._waiting[site.target.scope, site.target.line].append(site)
        self._tree = parse_module(text)
        checks = {scope_of(code): {it for it in wishes if isinstance(it, Check)} for code, wishes in jobs}
        if insert_checks and any(checks.values()):
            insert_checks(
                self._tree, checks, lambda value: ast.Constant(ast.literal_eval(self._stand_in(value)))
            )
            self._inserted.update(*checks.values())
        self._insert_into(self._tree.body, MODULE)

    def results(self) -> list[tuple[CodeType, list[Wish]] | None]:
        try:
            compiled = _by_scope(compile_tree(self._tree))
        except BAD_SOURCE:
            return [None] * len(self._jobs)
        results: list[tuple[CodeType, list[Wish]] | None] = []
        for original, sites in self._jobs:
            inserted = [site for site in sites if site in self._inserted]
            twins = compiled[scope_of(original)]
            if len(twins) > 1:  # lambdas or comprehensions on one line
                twins = [it for it in twins if set(original.co_positions()) <= set(it.co_positions())]
            copy = self._finish(twins[0], original) if inserted and len(twins) == 1 else None
            results.append((copy, inserted) if copy else None)
        return results

    def _finish(self, new: CodeType, original: CodeType) -> CodeType | None:
        children = nested_codes(original)
        if any(getattr(new, name) != getattr(original, name) for name in _SAME_IN_A_COPY):
            return None
        if [scope_of(child) for child in nested_codes(new)] != [scope_of(child) for child in children]:
            return None
        live_children = iter(children)
        # The very same strings: a function takes its names from here, and a pickle shows their identity.
        texts = {each: each for each in original.co_consts if type(each) is str} | self._objects

        def resolve(constant: Any) -> Any:
            if type(constant) is CodeType:
                return next(live_children)
            return texts.get(constant, constant) if type(constant) is str else constant

        return new.replace(
            co_consts=tuple(map(resolve, new.co_consts)),
            co_filename=original.co_filename,
            co_name=original.co_name,
            co_qualname=original.co_qualname,
        )

    def _insert_into(self, block: list[ast.stmt], scope: ScopeKey) -> None:
        rewritten: list[ast.stmt] = []
        for node in block:
            sites = [] if is_declaration(node) else self._waiting.pop((scope, first_line(node)), [])
            for nested in blocks(node):
                self._insert_into(nested, scope_key(node) if isinstance(node, Definition) else scope)
            if sites and isinstance(node, ast.stmt):  # not an `except` or a `case`
                if isinstance(node, Loop) and not self._insert_at_turns(node, sites):
                    sites = [site for site in sites if site.target.once_a_call]
                rewritten += self._triggers(sites)
            rewritten.append(node)
        block[:] = rewritten

    def _insert_at_turns(self, loop: Loop, sites: list[Site]) -> bool:
        """A loop's header runs again after its body and after each `continue`."""
        sites = [site for site in sites if not site.target.once_a_call]
        continues = list(_continues(loop.body))
        if (
            not sites
            or loop.body[0].lineno == loop.lineno
            or any(is_guarded for _, _, is_guarded in continues)
        ):
            return False
        for block, node, _ in continues:
            position = block.index(node)
            jump = _placed(ast.Continue(), node.lineno + TRIGGER_LINES)
            block[position : position + 1] = [
                ast.copy_location(ast.Pass(), node),
                *self._triggers(sites),
                jump,
            ]
        loop.body += self._triggers(sites)
        return True

    def _triggers(self, sites: list[Site]) -> list[ast.stmt]:
        self._inserted.update(sites)
        return [self._trigger(site) for site in sites]

    def _trigger(self, site: Site) -> ast.stmt:
        point = site.probe.breakpoint
        names = {"site": self._stand_in(site), "errors": self._stand_in(CONDITION_ERRORS)}
        condition = parse_expression(point.condition).body if point.condition else None
        if condition and not (self._inline and site.may_inline and _keeps_the_scope(condition)):
            test, condition = "{site}.judge()".format(**names), None
        else:
            if condition:
                gate.in_condition = is_in_trigger  # what it reads is not the game's, and is not recorded
            test = f"if ... and None not in {self._stand_in(site.probe)}.skips: {names['site']}.fire()"
        trigger: Any = parse_module(_TRIGGER.format(test=test, **names)).body[0]
        if isinstance(inline := trigger.body[0].body[0], ast.If) and isinstance(inline.test, ast.BoolOp):
            if condition and _calls_the_game(condition):
                self._give_own_chance(condition, site, trigger.body[0].body)
                # One more call, so that an interrupt from the time limit lands before the trigger ends.
                condition = ast.Call(parse_expression(self._stand_in(truth)).body, [condition], [])
            inline.test.values[0] = self._with_ticks(condition, site) if condition else ast.Constant(True)
        return _placed(trigger, site.target.line + TRIGGER_LINES)

    def _give_own_chance(self, condition: ast.expr, site: Site, test: list[ast.stmt]) -> None:
        assert site.probe.condition
        twins, kept = site.probe.condition.twins, site.probe.condition.kept_chance
        lead_draws_away(condition, parse_expression(self._stand_in(twins)).body)
        test[:] = [ast.With([ast.withitem(parse_expression(self._stand_in(kept)).body)], test[:])]

    def _with_ticks(self, condition: ast.expr, site: Site) -> ast.expr:
        assert site.probe.condition
        names = site.probe.condition.our_names.difference(self._variables[site])
        texts = {
            SURE_TICK: f"{self._stand_in(ticks)}.count",
            TICK: f"{self._stand_in(tick_in)}({self._stand_in(globals)}())",
        }

        class Rewriter(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> ast.expr:
                return parse_expression(texts[node.id]).body if node.id in names & texts.keys() else node

        rewritten: ast.expr = Rewriter().visit(condition)
        return rewritten

    def _stand_in(self, value: object) -> str:
        name = f"\0hitstop {id(value)}"
        self._objects[name] = value
        return repr(name)


def _keeps_the_scope(condition: ast.expr) -> bool:
    return not any(
        isinstance(node, _CHANGES_THE_SCOPE) or (isinstance(node, ast.Name) and node.id in _REFRESHES_LOCALS)
        for node in ast.walk(condition)
    )


def _calls_the_game(condition: ast.expr) -> bool:
    called = (node.func for node in ast.walk(condition) if isinstance(node, ast.Call))
    return not all(isinstance(each, ast.Name) and hasattr(builtins, each.id) for each in called)


def _placed(statement: ast.stmt, line: int) -> ast.stmt:
    for node in ast.walk(statement):
        if "lineno" in node._attributes:
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return statement


def _continues(
    block: list[ast.stmt], is_guarded: bool = False
) -> Iterable[tuple[list[ast.stmt], ast.stmt, bool]]:
    """Each `continue` of the loop around `block`, and whether clean-up code runs on its way."""
    for node in block:
        if isinstance(node, ast.Continue):
            yield block, node, is_guarded
        elif isinstance(node, Loop):
            yield from _continues(node.orelse, is_guarded)
        elif not isinstance(node, Definition):
            cleans_up = isinstance(node, ast.With | ast.AsyncWith | ast.Try | ast.TryStar)
            for nested in blocks(node):
                yield from _continues(nested, is_guarded or cleans_up)
