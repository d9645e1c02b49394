"""The part of a reload that looks after a class's live objects, whose `__init__` does not run again."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from types import MemberDescriptorType
from typing import Any

from ...inspection.attributes import MISSING, class_attribute, instance_dict
from ...runtime.errors import describe_error
from .classes import live_objects
from .namespace import Namespace
from .outline_diff import Diff
from .plain import plain_value
from .transaction import CannotReload
from .trees import Def, brief, defaults, dump, names_bound, names_read, own_definitions, path_of

_MAKERS = ("__init__", "__post_init__", "__attrs_post_init__", "model_post_init")


@dataclass(frozen=True)
class _Store:
    """A statement in a method that sets an attribute of `self`."""

    method: Def
    node: ast.stmt
    value: ast.expr | None  # if every call gives it that


def update_objects(names: Namespace, old: ast.ClassDef, new: ast.ClassDef, diff: Diff) -> None:
    """They get a new attribute where its value is plain. What they have already is the game's state."""
    kind, transaction = names.classes[-1], names.transaction
    before, after, makers = _stores(old), _stores(new), _makers(new)
    old_makers, objects, stale = _makers(old), None, []
    for name in sorted(before.keys() | after.keys()):
        made = [each for each in after[name] if each.method in makers]
        was_made = [each for each in before[name] if each.method in old_makers]
        is_new = bool(made and not was_made) or not before[name]
        is_same = diff.dump([it.node for it in made]) == diff.dump([it.node for it in was_made])
        if not is_new and is_same and not any(names.outside.changed_input(each.node) for each in made):
            continue
        if not (objects := live_objects(kind) if objects is None else objects):
            return
        lacking = [each for each in objects if not _has(each, names.key(name))]
        if not is_new:
            stale.append(name)
        elif lacking and made:
            _give(names, name, made, lacking, old)
        elif lacking and class_attribute(kind, names.key(name)) is MISSING:
            method = after[name][0].method
            transaction.wait(
                method.lineno, f"live {kind.__name__} objects lack {name} until {method.name} runs"
            )
    fields = vars(kind).get("__dataclass_fields__", ())
    kept = [key for key, it in vars(kind).items() if type(it) is cached_property and names.acts_anew(it)]
    kept += [key for key in transaction.before(kind) if key in fields]
    stale += [key for key in kept if any(_has(each, key) for each in live_objects(kind))]
    if stale:
        transaction.wait(new.lineno, f"live {kind.__name__} objects keep their {', '.join(stale)}")
    elif objects is None and _makes_others(names, old, new) and live_objects(kind):
        transaction.wait(new.lineno, f"live {kind.__name__} objects stay as the old code made them")


def _makes_others(names: Namespace, old: ast.ClassDef, new: ast.ClassDef) -> bool:
    """Whether an object that is made now may differ."""
    makers, changed = _makers(new), names.transaction.before(names.space)
    if dump(old.bases) != dump(new.bases) or len(_makers(old)) != len(makers):
        return True
    read = {each.attr for maker in makers for each in ast.walk(maker) if isinstance(each, ast.Attribute)}
    return not read.isdisjoint(changed) or any(names.acts_anew(names.own(each.name)) for each in makers)


def _has(holder: object, key: str) -> bool:
    descriptor = class_attribute(type(holder), key)
    if type(descriptor) is MemberDescriptorType:
        try:
            descriptor.__get__(holder)
        except AttributeError:
            return False
    return hasattr(type(descriptor), "__set__") or key in instance_dict(holder)


def _give(names: Namespace, name: str, stores: list[_Store], objects: list[Any], old: ast.ClassDef) -> None:
    kind, key, transaction, line = (
        names.classes[-1],
        names.key(name),
        names.transaction,
        stores[0].node.lineno,
    )
    whom = f"{len(objects)} live {kind.__name__} object{'s' * (len(objects) > 1)}"
    value = _first_value(stores[0], names.outside, old) if len(stores) == 1 else MISSING
    if value is MISSING:
        if class_attribute(kind, key) is MISSING or type(class_attribute(kind, key)) is MemberDescriptorType:
            raise CannotReload(
                line,
                f"{whom} would lack {name}, since {brief(stores[-1].node)} gives no plain value; "
                "add a default to the class, or first set it with `!`",
            )
        transaction.wait(line, f"{whom} will read {name} from the class")
        return
    for each in objects:
        try:
            object.__setattr__(each, key, deepcopy(value))
        except (AttributeError, TypeError) as error:
            raise CannotReload(line, f"{whom} cannot take {name}: {describe_error(error)}") from error
        transaction.on_undo(partial(object.__delattr__, each, key))
    transaction.tell(line, f"ran {brief(stores[0].node)} for {whom}")


def _first_value(store: _Store, names: Namespace, old: ast.ClassDef) -> Any:
    """A parameter that is new has its default, since no caller can have passed it."""
    if store.value is None:
        return MISSING
    method, variables = store.method, _variables(store.method)
    known = {it for each in _methods(old) if each.name == method.name for it in _variables(each)}
    known |= {name for each in method.body for name in names_bound(each)}
    own = {name: plain_value(node, names) for name, node in defaults(method).items() if name not in known}
    if any(own.get(name, MISSING) is MISSING for name in names_read(store.value) & variables):
        return MISSING
    return plain_value(store.value, names, own)


def _variables(method: Def) -> set[str]:
    parameters = {each.arg for each in ast.walk(method.args) if isinstance(each, ast.arg)}
    return parameters.union(*map(names_bound, method.body))


def _methods(node: ast.ClassDef) -> list[Def]:
    return [each for each in own_definitions(node.body) if isinstance(each, Def) and _self(each)]


def _self(method: Def) -> str:
    is_static = any(path_of(each) in (("staticmethod",), ("classmethod",)) for each in method.decorator_list)
    return next((each.arg for each in (*method.args.posonlyargs, *method.args.args) if not is_static), "")


def _makers(node: ast.ClassDef) -> list[Def]:
    """`__init__` and its kin, and the methods that they call."""
    methods = _methods(node)
    found = [each for each in methods if each.name in _MAKERS]
    for maker in found:
        calls = {path_of(each.func) for each in ast.walk(maker) if isinstance(each, ast.Call)}
        found += [each for each in methods if (_self(maker), each.name) in calls and each not in found]
    return found


def _stores(node: ast.ClassDef) -> defaultdict[str, list[_Store]]:
    found = defaultdict(list)
    for method in _methods(node):
        for statement in (each for each in ast.walk(method) if isinstance(each, ast.Assign | ast.AnnAssign)):
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                for path, value in _targets(target, statement.value if statement in method.body else None):
                    if statement.value and len(path) == 2 and path[0] == _self(method):
                        found[path[1]].append(_Store(method, statement, value))
    return found


def _targets(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[tuple[str, ...], ast.expr | None]]:
    if not isinstance(target, ast.Tuple | ast.List):
        yield path_of(target), value
        return
    for index, each in enumerate(target.elts):
        part = value and ast.copy_location(ast.Subscript(value, ast.Constant(index), ast.Load()), value)
        yield from _targets(each, part and ast.fix_missing_locations(part))
