"""Reading an expression without running any of the game's code, for hovers and completion."""

import ast
import builtins
import types
from collections.abc import Mapping
from types import FrameType, GetSetDescriptorType
from typing import Any

from ...breakpoints.syntax import BAD_SOURCE, parse_expression
from ...protocol.errors import LocalError
from ..runtime.cpython.frame_locals import read_locals
from .attributes import MISSING, Property, attributes, class_attribute, is_a, native_of
from .evaluate import enclosing_class, main_globals, mangle

_LAZY_IMPORT = getattr(types, "LazyImportType", None)  # from Python 3.15


def visible_names(frame: FrameType | None, extra: Mapping[str, object] = {}) -> dict[str, Any]:
    module, own = (frame.f_globals, read_locals(frame)) if frame else (main_globals(), {})
    return {**vars(builtins), **module, **extra, **own}


def read_passively(text: str, frame: FrameType | None, extra: Mapping[str, object] = {}) -> Any:
    """The value of a chain of names, attributes and items, or a `Property` if only its last link is one."""
    try:
        tree = parse_expression(text).body
    except BAD_SOURCE as error:
        raise LocalError(f"{text!r} is no expression") from error
    return _read(tree, visible_names(frame, extra), enclosing_class(frame.f_code) if frame else "")


def reads_through_code(text: str, frame: FrameType | None, extra: Mapping[str, object]) -> bool:
    """Whether a part of it may be made by code, as a property, a defaultdict's item and a lazy import are."""
    kinds = ast.Attribute | ast.Subscript | ast.Name if _LAZY_IMPORT else ast.Attribute | ast.Subscript
    try:
        links: list[Any] = [it for it in ast.walk(parse_expression(text)) if isinstance(it, kinds)]
    except BAD_SOURCE:
        return False
    if not links:
        return False
    names, owner = visible_names(frame, extra), enclosing_class(frame.f_code) if frame else ""
    try:
        values = (names.get(it.id) if type(it) is ast.Name else _read(it, names, owner) for it in links)
        return any(type(each) is Property or type(each) is _LAZY_IMPORT for each in values)
    except Exception:  # the expression itself is about to say so, if that is an error
        return True


def _read(node: ast.expr, names: dict[str, Any], owner: str) -> Any:
    value = MISSING
    if isinstance(node, ast.Name):
        if (value := names.get(mangle(node.id, owner), MISSING)) is MISSING:
            raise LocalError(f"NameError: name {node.id!r} is not defined")
    elif isinstance(node, ast.Attribute):
        holder = _read(node.value, names, owner)
        if type(holder) is not Property:
            value = attributes(holder, with_methods=True).get(mangle(node.attr, owner), MISSING)
            is_in_c = type(class_attribute(type(holder), node.attr)) is GetSetDescriptorType
            if (native := native_of(holder)) and is_in_c:
                value = getattr(holder, node.attr)
            elif native and native[1].are_attributes:
                value = native[1].fields(native[0], holder).get(node.attr, value)
    elif isinstance(node, ast.Subscript):
        holder, key = _read(node.value, names, owner), _read(node.slice, names, owner)
        plain = next((kind for kind in (dict, list, tuple, str) if is_a(holder, kind)), None)
        if plain and type(key) in (int, str, bool, float, bytes, tuple, type(None)):
            try:
                value = dict.get(holder, key, MISSING) if plain is dict else plain.__getitem__(holder, key)
            except (IndexError, TypeError):
                value = MISSING
    else:
        try:
            value = ast.literal_eval(node)
        except (ValueError, TypeError):
            value = MISSING
    if value is MISSING:
        raise LocalError(f"{ast.unparse(node)} cannot be read without running the game's code")
    return value
