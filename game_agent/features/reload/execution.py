"""Running one statement of the new text in a live module or class, so that it can be taken back."""

import ast
import sys
from collections import ChainMap
from contextlib import suppress
from functools import cached_property, partial
from types import CodeType, ModuleType
from typing import Any

from ....breakpoints.lines import first_line
from ....breakpoints.syntax import compile_tree
from ...inspection.attributes import MISSING, is_a, module_of, type_name
from ...runtime.errors import describe_error
from ...tracing.script import nested_codes, scope_of, walk_codes
from .classes import all_classes, is_in_use, live_objects, made_again, name_old_class, set_member
from .namespace import Namespace
from .outline_diff import Diff
from .plain import CONTAINERS, is_plain, run_plain
from .transaction import CannotReload
from .trees import brief, path_of, runs_code

_MADE_BY_A_CLASS_BODY = (
    *("__module__", "__qualname__", "__firstlineno__", "__static_attributes__"),
    *("__classcell__", "__classdictcell__"),
)


class Executor:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff

    def run(self, node: ast.stmt, names: Namespace) -> None:
        self._keep_targets(node, names)
        for key, value in self.evaluate(node, names).items():
            bind(names, key, value, first_line(node))

    def evaluate(self, node: ast.stmt, names: Namespace) -> dict[str, Any]:
        """What it would bind."""
        generics = {it.__name__: it for kind in names.classes for it in vars(kind).get("__type_params__", ())}
        own = _Bindings([generics, *map(vars, names.classes[-1:])])
        classes = {}
        if runs_code(node) and not (isinstance(node, ast.Assign) and run_plain(node, names, {})):
            names.transaction.will_run(first_line(node), brief(node))
            classes = all_classes() if isinstance(node, ast.Assign) else {}
        try:
            exec(self._compile(node, names), names.module, own)
        except (Exception, SystemExit) as error:
            raise CannotReload(first_line(node), describe_error(error)) from error
        for kind in filter(is_in_use, made_again(classes) if classes else ()):  # wherever it is kept
            name_old_class(kind, first_line(node), names.transaction)
        if cell := own.get("__classcell__"):
            cell.cell_contents = names.classes[-1]
        made = _MADE_BY_A_CLASS_BODY if names.classes else ()
        return {key: own[key] for key in own if key not in made and not key.startswith("__annotat")}

    def _keep_targets(self, node: ast.stmt, names: Namespace) -> None:
        """`Player.speed = 3` and `CONFIG["x"] = 1` change objects, not names."""
        for target in node.targets if isinstance(node, ast.Assign) else ():
            if isinstance(target, ast.Attribute | ast.Subscript):
                text, old = ast.unparse(target), {}
                with suppress(Exception):
                    old["__before__"] = eval(text, names.module)
                undo = f"{text} = __before__" if old else f"del {text}"
                names.transaction.on_undo(partial(exec, undo, names.module, old))
                if (path := path_of(target)) and (owner := names.find(path[:-1])).path == path[:-1]:
                    space = vars(owner.value) if is_a(owner.value, ModuleType) else owner.value
                    names.transaction.note(space, path[-1], old.get("__before__", MISSING))

    def _compile(self, node: ast.stmt, names: Namespace) -> CodeType:
        """Inside the same classes, for `super()` and private names, and with the new script's functions."""
        for kind in reversed(names.classes):
            shell: Any = ast.parse("class _: pass").body[0]
            shell.name, shell.body = kind.__name__, [node]
            node = shell
        tops = self._diff.tree.body
        futures = [each for each in tops if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
        code = compile_tree(ast.Module([*futures, node], []))
        for _ in names.classes:
            code = nested_codes(code)[0]
        return code.replace(
            co_consts=tuple(self._twin(each) if type(each) is CodeType else each for each in code.co_consts)
        )

    @cached_property
    def _codes(self) -> list[CodeType]:
        return list(walk_codes([self._diff.root]))

    def _twin(self, code: CodeType) -> CodeType:
        twins = [each for each in self._codes if scope_of(each) == scope_of(code)]
        alike = (
            it for it in twins if len(twins) == 1 or list(it.co_positions()) == list(code.co_positions())
        )
        return next((twin for twin in alike if twin.co_freevars == code.co_freevars), code)


class _Bindings(dict[str, Any]):
    """Holds only what a statement binds, and lets it read the rest."""

    def __init__(self, given: list[Any]) -> None:
        self._given = ChainMap(*given)

    def __missing__(self, key: str) -> Any:
        return self._given[key]


def bind(names: Namespace, key: str, value: object, line: int) -> None:
    """MISSING deletes the name."""
    if (old := names.own(key)) is value:
        return
    if names.classes:
        set_member(names.classes[-1], key, value, names.transaction)
    else:
        names.transaction.bind(names.module, key, value)
    if is_a(old, type) and value is not MISSING and _is_missed(old, names):
        name_old_class(old, line, names.transaction)
    # Who else holds a number or a class cannot be told from its count of references.
    is_counted = type(old) in CONTAINERS or not (is_plain(old) or is_a(old, (type, ModuleType)))
    if old is not MISSING and is_counted:
        names.transaction.retire(old, names.dotted(key), line)


def _is_missed(kind: type, names: Namespace) -> bool:
    """If it goes on under its own name, only objects of a class of the game's tell of the change."""
    home = vars(sys.modules.get(str(module_of(kind))) or sys)
    if home.get(type_name(kind)) is not kind:
        return True
    return names.transaction.is_games(home) and bool(live_objects(kind))
