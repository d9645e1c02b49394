"""The part of a reload that changes a live class, and knows what was built into it when it was made."""

import ast
import dataclasses
import enum
import gc
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from ....breakpoints.syntax import compile_tree
from ....protocol.messages.live import Remark
from ...inspection.attributes import MISSING, class_attribute, is_a
from ...runtime.errors import describe_error
from .outline_diff import Assignment, bound_names, dump
from .transaction import CannotReload, Transaction

_IMPLICIT = {"__new__": staticmethod, "__init_subclass__": classmethod, "__class_getitem__": classmethod}


def update_header(
    kind: type, old: ast.ClassDef, new: ast.ClassDef, module: dict[str, Any], transaction: Transaction
) -> None:
    if dump([*old.decorator_list, *old.keywords]) != dump([*new.decorator_list, *new.keywords]):
        raise CannotReload(new.lineno, f"the decorators or keywords of the class {new.name} cannot change")
    if (what := _layout(kind, old)) != _layout(kind, new):
        raise CannotReload(new.lineno, f"the {what[0]} of {new.name} cannot change in a running game")
    if dump(old.bases) != dump(new.bases):
        bases = ast.fix_missing_locations(ast.Expression(ast.Tuple(new.bases, ast.Load())))
        try:
            before, kind.__bases__ = kind.__bases__, eval(compile_tree(bases, "eval"), module) or (object,)
        except Exception as error:
            cause = f"the bases of {new.name} cannot change that way: {describe_error(error)}"
            raise CannotReload(new.lineno, cause) from error
        transaction.on_undo(partial(setattr, kind, "__bases__", before))
        transaction.changed.append(Remark(new.lineno, f"changed the bases of {new.name}"))


def _layout(kind: type, node: ast.ClassDef) -> tuple[str, object]:
    assignments = [each for each in node.body if isinstance(each, Assignment)]
    fields = [each for each in assignments if isinstance(each, ast.AnnAssign)]
    if issubclass(kind, enum.Enum):
        return "members", dump(assignments)
    if issubclass(kind, tuple) and "_fields" in vars(kind):
        return "fields", dump(fields)
    if "__dataclass_fields__" in vars(kind):
        is_plain = "__slots__" not in vars(kind)  # then a plain default can change
        return "fields", [
            (
                dump([each.target]),
                each.value and ((is_plain and not _is_field(each.value)) or dump([each.value])),
            )
            for each in fields
            if "ClassVar" not in ast.dump(each.annotation)
        ]
    return "__slots__", dump(each for each in assignments if "__slots__" in bound_names([each]))


def _is_field(value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and ast.unparse(value.func).endswith("field")


def set_member(kind: type, name: str, value: Any, transaction: Transaction) -> None:
    """With what a class statement would have done for it."""
    if name in _IMPLICIT and type(value) is FunctionType:
        value = _IMPLICIT[name](value)
    _note_callbacks(kind, name, transaction)
    transaction.bind(kind, name, value)
    if set_name := getattr(type(value), "__set_name__", None):
        set_name(value, kind, name)
    if (
        field := vars(kind).get("__dataclass_fields__", {}).get(name)
    ) and field.default is not dataclasses.MISSING:
        transaction.on_undo(partial(setattr, field, "default", field.default))
        field.default = value
        _copy_default(kind, field, transaction)


def remove_member(kind: type, name: str, transaction: Transaction) -> None:
    _note_callbacks(kind, name, transaction)
    transaction.bind(kind, name, MISSING)


def _note_callbacks(kind: type, name: str, transaction: Transaction) -> None:
    """A bound method goes on calling the function that the name meant when it was taken."""
    if type(function := class_attribute(kind, name)) is FunctionType:
        if any(type(it) is MethodType and is_a(it.__self__, kind) for it in gc.get_referrers(function)):
            text = f"a stored {kind.__name__}.{name} calls the old {function.__qualname__} until taken again"
            transaction.waiting.append(Remark(0, text))


def _copy_default(kind: Any, field: Any, transaction: Transaction) -> None:
    """A dataclass has its defaults in its `__init__`, and so has each dataclass that inherits the field."""
    init = vars(kind).get("__init__")
    has_field = vars(kind).get("__dataclass_fields__", {}).get(field.name) is field
    if has_field and type(init) is FunctionType and init.__code__.co_filename.startswith("<"):
        defaults, code = init.__defaults__ or (), init.__code__
        transaction.on_undo(partial(setattr, init, "__defaults__", defaults))
        names = code.co_varnames[code.co_argcount - len(defaults) :]
        init.__defaults__ = tuple(
            field.default if name == field.name else old for name, old in zip(names, defaults, strict=False)
        )
        if field.name in (init.__kwdefaults__ or ()):
            transaction.bind(init.__kwdefaults__, field.name, field.default)
    for child in kind.__subclasses__():
        _copy_default(child, field, transaction)
