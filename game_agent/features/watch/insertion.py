"""Rewrites each write to call its check. A variable can be read twice, which spares most of those calls."""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ....breakpoints.lines import ScopeKey
from ...inspection.evaluate import mangle
from .callees import Callee
from .checks import WriteCheck
from .statements import HANDED, How, Write, WriteFinder, at, function_in

Constants = Callable[[object], ast.expr]


def insert_checks(
    tree: ast.Module, by_scope: Mapping[ScopeKey, Collection[Any]], constants: Constants
) -> None:
    checks = {(key, it.sign): it for key, own in by_scope.items() for it in own if type(it) is not Callee}

    def rewrite(write: Write, node: Any) -> Any:
        check = checks.get((write.scope.key, write.sign))
        if not check or (write.goes_by_name and Callee(write.name) not in by_scope[write.scope.key]):
            return node
        return _Rewrite(check, constants).of(write, node)

    WriteFinder(rewrite, sorted(line for (_, line), own in by_scope.items() if own)).visit(tree)


class _Rewrite:
    def __init__(self, check: WriteCheck, constants: Constants) -> None:
        self._check, self._constants = check, constants

    def of(self, write: Write, node: Any) -> Any:
        how = write.sign[0]
        if how is How.FOREIGN:
            return self._foreign_call(node, write)
        if how is How.PASSED and write.is_operand:
            return at(node, self._call("called", node, ast.Constant(write.line)))
        if how is How.PASSED:
            return self._argument(node, write)
        if write.is_operand:
            return at(node, self._call("taken", node))
        if how is How.RAW:
            return at(node, self._call("raw", node, ast.Constant(write.name)))
        if how is How.IN_PLACE:
            return self._in_place(node, write)
        if isinstance(node, ast.Name):
            return at(node, ast.Attribute(self._call("globals"), node.id, node.ctx))
        if isinstance(node, ast.Call):
            node.func = at(node.func, self._call("through", node.func))
            return node
        receiver = node.value
        checked = self._call("taken", receiver) if how is How.TAKEN else self._call_field("see", receiver)
        if isinstance(receiver, ast.Name) and how is How.ATTRIBUTE:
            checked = ast.IfExp(
                _differ(receiver, self._call_field("one"), ast.Constant(None)), receiver, checked
            )
        elif isinstance(receiver, ast.Name):  # `sprite.update(dt)` is far more common than a dict's
            checked = ast.IfExp(self._is_other_kind(receiver), receiver, checked)
        node.value = at(receiver, checked)
        return node

    def _foreign_call(self, node: ast.Call, write: Write) -> Any:
        site = ast.Constant(node.lineno << 20 | (node.end_col_offset or 0))
        _, holder, place = function_in(node, write.taker)
        function = holder[place] if type(place) is int else getattr(holder, place)
        if holder is node and function.lineno != function.end_lineno:
            # A traceback gives the line of a method's name, but only while the call has that form.
            call: ast.expr = ast.BoolOp(ast.Or(), [self._call("begins", ast.Constant(None), site), node])
            return at(node, self._call("ends", call, site))
        if write.sign == HANDED:
            node.args[0] = at(function, self._call("handed", function, ast.Constant(write.taker)))
            return node
        checked = at(function, self._call("begins", function, site))
        if type(place) is int:
            holder[place] = checked
        else:
            setattr(holder, place, checked)
        return at(node, self._call("ends", node, site))

    def _argument(self, node: Any, write: Write) -> Any:
        names: Any = write.callee
        where = ast.Name(names[0], ast.Load()) if names else ast.Constant(write.line), ast.Constant(names)
        if isinstance(node, ast.Starred):
            node.value = at(node.value, self._call("spread", node.value, *where))
            return node
        checked = self._call("passed", node, *where)
        if isinstance(node, ast.Name):
            kinds = self._field("kind"), self._type(node), self._field("other_kind"), ast.Constant(None)
            checked = ast.IfExp(ast.BoolOp(ast.Or(), [self._is_float(node), _differ(*kinds)]), node, checked)
        return at(node, checked)

    def _in_place(self, node: ast.AugAssign, write: Write) -> ast.stmt:
        target = node.target
        if isinstance(target, ast.Name):
            value = at(target, ast.Name(target.id, ast.Load()))
            plain = self._constants(getattr(operator, write.sign[1]))
            function = ast.IfExp(self._is_other_kind(value), plain, self._field("in_place"))
            assignment: ast.stmt = at(node, ast.Assign([target], ast.Call(function, [value, node.value], [])))
            return assignment
        holder = target.value
        if isinstance(target, ast.Attribute):
            name = mangle(target.attr, write.scope.owner)
            checked = self._call("in_attribute", holder, ast.Constant(name))
        else:
            keys = [target.slice] if isinstance(target.slice, ast.Name | ast.Constant) else []
            checked = self._call("in_item", holder, *keys)
        if isinstance(node.op, ast.Add | ast.Sub) and isinstance(node.value, ast.Name) and _is_path(holder):
            if node.value.id in write.scope.parameters:  # which is sure to have a value
                checked = ast.IfExp(self._is_float(node.value), holder, checked)
        target.value = at(holder, checked)
        return node

    def _field(self, name: str) -> ast.expr:
        return ast.Attribute(self._constants(self._check), name, ast.Load())

    def _call(self, method: str, *arguments: ast.expr) -> ast.expr:
        return ast.Call(self._field(method), list(arguments), [])

    def _call_field(self, name: str, *arguments: ast.expr) -> ast.expr:
        """Python would look for a method first. The compiler drops this test, and then it does not."""
        function = ast.IfExp(ast.Constant(True), self._field(name), ast.Constant(None))
        return ast.Call(function, list(arguments), [])

    def _type(self, name: ast.expr) -> ast.expr:
        return ast.Call(self._constants(type), [name], [])

    def _is_float(self, name: ast.expr) -> ast.expr:
        return ast.Compare(self._type(name), [ast.Is()], [self._constants(float)])

    def _is_other_kind(self, name: ast.expr) -> ast.expr:
        return _differ(self._type(name), self._field("kind"), ast.Constant(None))


def _differ(first: ast.expr, *others: ast.expr) -> ast.expr:
    return ast.Compare(first, [ast.IsNot() for _ in others], list(others))


def _is_path(node: ast.expr) -> bool:
    """It can be compiled twice."""
    return not any(isinstance(each, ast.Lambda | ast.comprehension) for each in ast.walk(node))
