"""The part of a reload that changes a live class, and knows what was built into it when it was made."""

import ast
import dataclasses
import enum
import gc
import re
from functools import partial
from types import FunctionType, MemberDescriptorType, MethodType
from typing import Any

from ....breakpoints.syntax import compile_tree
from ...inspection.attributes import MISSING, address_of, class_attribute, is_a, module_of, type_name
from ...runtime.classes import with_subclasses
from ...runtime.errors import describe_error
from .outline_diff import Diff
from .transaction import CannotReload, Transaction
from .trees import Assignment, brief, dump, names_bound, own_definitions, runs_code

_IMPLICIT = {"__new__": staticmethod, "__init_subclass__": classmethod, "__class_getitem__": classmethod}
_FIELD_TABLE = re.compile(r"__(\w+_)?(fields|attrs)__")  # as dataclasses, attrs, pydantic and msgspec leave
_HOOK = re.compile(r".*(pre|post)_init(__)?")
_STANDARD = ("builtins", "abc", "enum", "typing")


def live_objects(kind: type) -> list[Any]:
    return [each for each in gc.get_referrers(*with_subclasses(kind)) if is_a(each, kind)]


def all_classes() -> dict[int, type]:
    return {address_of(kind): kind for kind in with_subclasses(object)}


def made_again(before: dict[int, type]) -> list[type]:
    """Those of them for which a namesake has been made since."""
    new = {_full_name(kind) for key, kind in all_classes().items() if key not in before}
    return [kind for kind in before.values() if _full_name(kind) in new] if new else []


def _full_name(kind: type) -> tuple[object, str]:
    return module_of(kind), type_name(kind)


def name_old_class(kind: type, line: int, transaction: Transaction) -> None:
    transaction.wait(line, f"objects and subclasses of the old {type_name(kind)} keep that class")


def is_in_use(kind: type) -> bool:
    return bool(type.__subclasses__(kind) or live_objects(kind))


def update_header(
    kind: type,
    old: ast.ClassDef,
    new: ast.ClassDef,
    module: dict[str, Any],
    diff: Diff,
    transaction: Transaction,
) -> None:
    if dump([*old.decorator_list, *old.keywords]) != dump([*new.decorator_list, *new.keywords]):
        raise CannotReload(new.lineno, f"the decorators or keywords of the class {new.name} cannot change")
    after = _layout(kind, new, diff)
    for what, before in _layout(kind, old, diff).items():
        if before != after[what]:
            raise CannotReload(new.lineno, f"the {what} of {new.name} cannot change in a running game")
    if ast.get_docstring(old) != ast.get_docstring(new):
        transaction.on_undo(partial(type.__setattr__, kind, "__doc__", kind.__doc__))
        type.__setattr__(kind, "__doc__", ast.get_docstring(new, clean=False))
    if dump(old.bases) != dump(new.bases):
        bases = ast.fix_missing_locations(ast.Expression(ast.Tuple(new.bases, ast.Load())))
        fields, known = class_attribute(kind, "_fields"), list(map(dump, old.bases))
        for base in filter(runs_code, new.bases):
            transaction.will_run(base.lineno, brief(base))
        try:
            previous, kind.__bases__ = kind.__bases__, eval(compile_tree(bases, "eval"), module) or (object,)
        except Exception as error:
            cause = f"the bases of {new.name} cannot change that way: {describe_error(error)}"
            raise CannotReload(new.lineno, cause) from error
        transaction.on_undo(partial(setattr, kind, "__bases__", previous))
        if issubclass(kind, tuple) and class_attribute(kind, "_fields") != fields and live_objects(kind):
            raise CannotReload(new.lineno, f"the fields of {new.name} cannot change while it has objects")
        if any(runs_code(each) and dump(each) not in known for each in new.bases) and live_objects(kind):
            transaction.wait(new.lineno, f"live {new.name} objects stay as the old bases made them")
        transaction.tell(new.lineno, f"changed the bases of {new.name}")


def _layout(kind: type, node: ast.ClassDef, diff: Diff) -> dict[str, object]:
    """What was built into the class when it was made."""
    assignments = [each for each in node.body if isinstance(each, Assignment)]
    fields = [
        each
        for each in assignments
        if isinstance(each, ast.AnnAssign) and "ClassVar" not in dump(each.annotation)
    ]
    if issubclass(kind, enum.Enum):
        return {"members": diff.dump(assignments)}
    if issubclass(kind, tuple) and "_fields" in vars(kind):
        return {"fields": dump(fields)}
    layout: dict[str, object] = {
        "__slots__": dump([it for it in assignments if "__slots__" in names_bound(it)])
    }
    if _has_fields(kind) or ("__slots__" in vars(kind) and node.decorator_list):
        layout["fields"] = [
            (dump(it.target), it.value and (not _is_field(it.value) or diff.dump(it.value))) for it in fields
        ]
        layout["types of fields"] = [  # a plain dataclass looks only for `InitVar`
            "InitVar" in dump(each.annotation) if _is_plain_dataclass(kind) else dump(each.annotation)
            for each in fields
        ]
        hooks = (each.name for each in own_definitions(node.body) if _HOOK.fullmatch(each.name))
        layout["steps around `__init__`"] = sorted(hooks)
    return layout


def _has_fields(kind: type) -> bool:
    return any(map(_FIELD_TABLE.fullmatch, vars(kind)))


def _is_plain_dataclass(kind: type) -> bool:
    return list(filter(_FIELD_TABLE.fullmatch, vars(kind))) == ["__dataclass_fields__"]


def _is_field(value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and ast.unparse(value.func).endswith("field")


def _field_with_default(kind: type, name: str) -> Any:
    field = vars(kind).get("__dataclass_fields__", {}).get(name)
    return field if field and field.default is not dataclasses.MISSING else None


def member(kind: type, name: str) -> Any:
    """What the class's body has assigned. With slots, a dataclass keeps that elsewhere."""
    value = vars(kind).get(name, MISSING)
    field = type(value) is MemberDescriptorType and _field_with_default(kind, name)
    return field.default if field else value


def why_fixed(kind: type, name: str) -> str:
    """Why setting the name on the class would not do what assigning it in the class's body does."""
    if _is_plain_dataclass(kind):
        return ""
    is_taken_over = type(vars(kind).get(name)) is MemberDescriptorType or name == "__slots__"
    if issubclass(kind, enum.Enum) or name in vars(kind).get("_fields", ()):
        is_taken_over = True
    for key, table in vars(kind).items():
        if _FIELD_TABLE.fullmatch(key) and is_a(table, (dict, tuple, list)):
            is_taken_over |= any(getattr(each, "name", each) == name for each in table)
    return "it was built into the class when that was made" if is_taken_over else ""


def name_unseen_change(kind: type, node: ast.ClassDef, transaction: Transaction) -> None:
    """A decorator, a metaclass or an `__init_subclass__` has read the class's members, once."""
    readers = [brief(each) for each in node.decorator_list if "dataclass" not in dump(each)]
    makers = [base for base in kind.__mro__[1:] if "__init_subclass__" in vars(base)]
    readers += [each.__name__ for each in (type(kind), *makers) if each.__module__ not in _STANDARD]
    if readers:
        members = ", ".join(transaction.before(kind))
        transaction.wait(
            node.lineno, f"{readers[0]} made {kind.__name__}, and does not see the change to {members}"
        )


def set_member(kind: type, name: str, value: Any, transaction: Transaction) -> None:
    """With what a class statement would have done for it. MISSING deletes it."""
    if name in _IMPLICIT and type(value) is FunctionType:
        value = _IMPLICIT[name](value)
    _note_callbacks(kind, name, transaction)
    transaction.note(kind, name, member(kind, name))
    if type(vars(kind).get(name)) is not MemberDescriptorType:  # a slot holds the live objects' values
        transaction.bind(kind, name, value)
    if set_name := getattr(type(value), "__set_name__", None):
        set_name(value, kind, name)
    if name == "__eq__" and "__hash__" not in vars(kind):
        transaction.wait(0, f"{kind.__name__} keeps its hash, which a new run would take away for `__eq__`")
    if value is MISSING and name.startswith("__") and _has_fields(kind):
        transaction.wait(0, f"{kind.__name__} lacks the {name} that a new run may generate for it")
    if field := _field_with_default(kind, name):
        if type(value).__hash__ is None:
            raise CannotReload(0, f"the default of {kind.__name__}.{name} is mutable, and needs a factory")
        transaction.on_undo(partial(setattr, field, "default", field.default))
        field.default = value
        _copy_default(kind, field, transaction)


def _note_callbacks(kind: type, name: str, transaction: Transaction) -> None:
    """A bound method goes on calling the function that the name meant when it was taken."""
    if name not in vars(kind) and type(function := class_attribute(kind, name)) is FunctionType:
        if any(type(it) is MethodType and is_a(it.__self__, kind) for it in gc.get_referrers(function)):
            text = f"a stored {kind.__name__}.{name} calls the old {function.__qualname__} until taken again"
            transaction.wait(0, text)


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
