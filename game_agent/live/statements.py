"""The part of a reload that runs statements: new definitions, imports and changed assignments."""

import abc
import ast
import dataclasses
import enum
import functools
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from types import CodeType
from typing import Any

from ...breakpoints.lines import Definition, blocks, first_line
from ...breakpoints.syntax import compile_tree
from ...protocol.messages.live import Remark
from ..inspection.attributes import MISSING
from ..inspection.evaluate import describe_error, mangle
from ..tracing.script import nested_codes, scope_of, walk_codes
from .journal import CannotReload, Journal
from .outline_diff import Function, dump, own_definitions

_Assignment = ast.Assign | ast.AnnAssign
_Import = ast.Import | ast.ImportFrom
_MADE_BY_A_CLASS_BODY = (
    "__module__",
    "__qualname__",
    "__firstlineno__",
    "__static_attributes__",
    "__classcell__",
)
_CACHE = type(functools.cache(int))


class StatementUpdate:
    """For one module's namespace."""

    def __init__(
        self, module: dict[str, Any], tree: ast.Module, root: CodeType, journal: Journal, still_used: set[str]
    ) -> None:
        self.rebound: dict[str, object] = {}  # the module's names that changed, each with its old value
        self.reassigned: set[str] = set()  # those of classes too
        self._module, self._root, self._journal, self._still_used = module, root, journal, still_used
        self._futures = [n for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"]
        self._codes: dict[object, list[CodeType]] = {}
        for code in walk_codes([root]):
            self._codes.setdefault(scope_of(code), []).append(code)

    def apply(
        self, old: list[ast.stmt], new: list[ast.stmt], classes: list[type], reached: int | None = None
    ) -> None:
        """`classes` are those around the block. A module that is still running has `reached` a line."""
        known = Counter(dump([node]) for node in old if not isinstance(node, Definition))
        before, after = _by_name(old), _by_name(new)
        for node in new:
            if isinstance(node, Definition):
                self._define(node, before.get(node.name, []), after[node.name], classes)
            elif known[text := dump([node])]:
                known[text] -= 1
            elif reached is not None and node.lineno > reached and not isinstance(node, _Import):
                self._wait(node, "the file's top level has not come to this line, and runs its old text")
            else:
                self._change(node, old, before, classes)
        for name in before.keys() - after.keys() - set(_bound_names(new)):
            self._remove(name, classes)

    def _define(
        self, node: Definition, olds: list[Definition], news: list[Definition], classes: list[type]
    ) -> None:
        live = self._space(classes).get(_in_class(node.name, classes))
        if not olds or [type(each) is ast.ClassDef for each in olds] != [
            type(each) is ast.ClassDef for each in news
        ]:
            self._run(node, classes, f"{'changed' if olds else 'added'} {_dotted(node.name, classes)}")
        elif isinstance(node, ast.ClassDef):
            if isinstance(live, type) and isinstance(old := olds[news.index(node)], ast.ClassDef):
                self._update_class(old, node, [*classes, live])
        elif [dump(each.decorator_list) for each in olds] != [dump(each.decorator_list) for each in news]:
            self._run(node, classes, f"decorated {_dotted(node.name, classes)} anew")
        elif type(cache := getattr(live, "__func__", live)) is _CACHE and dump([*olds]) != dump([*news]):
            cache.cache_clear()

    def _update_class(self, old: ast.ClassDef, new: ast.ClassDef, classes: list[type]) -> None:
        if dump([old]) == dump([new]):
            return
        kind = classes[-1]
        if dump([*old.decorator_list, *old.keywords]) != dump([*new.decorator_list, *new.keywords]):
            raise CannotReload(
                new.lineno, f"the decorators or keywords of the class {new.name} cannot change"
            )
        if dump(old.bases) != dump(new.bases):
            bases = self._evaluate(ast.Tuple(new.bases, ast.Load()), new) or (object,)
            try:
                before, kind.__bases__ = kind.__bases__, bases
            except TypeError as error:
                raise CannotReload(new.lineno, f"the bases of {new.name} cannot change that way") from error
            self._journal.on_undo(functools.partial(setattr, kind, "__bases__", before))
            self._journal.changed.append(Remark(new.lineno, f"changed the bases of {new.name}"))
        if (what := _fixed_layout(kind, old)) != _fixed_layout(kind, new):
            raise CannotReload(new.lineno, f"the {what[0]} of {new.name} cannot change in a running game")
        self.apply(old.body, new.body, classes)
        abc.update_abstractmethods(kind)

    def _change(
        self, node: ast.stmt, old: list[ast.stmt], before: dict[str, list[Definition]], classes: list[type]
    ) -> None:
        if (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)) or isinstance(
            node, ast.Pass
        ):
            return
        if isinstance(node, _Assignment | _Import):
            self._run(node, classes, f"ran `{_brief(node)}`")
        elif not any(_skeleton(node) == _skeleton(each) for each in old if type(each) is type(node)):
            if _only_binds(node) and before.keys().isdisjoint(each.name for each in own_definitions([node])):
                self._run(node, classes, f"ran `{_brief(node)}`")
            else:
                self._wait(node, f"`{_brief(node)}` is not run again; it is no definition or assignment")
        else:  # only functions inside it changed
            for definition in own_definitions([node]):
                if isinstance(definition, ast.ClassDef) and len(olds := before.get(definition.name, [])) == 1:
                    self._define(definition, olds, [definition], classes)

    def _remove(self, name: str, classes: list[type]) -> None:
        key = _in_class(name, classes)
        is_inherited = bool(classes) and any(key in vars(base) for base in classes[-1].__mro__[1:])
        if key in self._still_used and not is_inherited:
            self._journal.waiting.append(
                Remark(0, f"{_dotted(name, classes)} stays, since running code uses it")
            )
        elif key in self._space(classes):
            self._journal.bind(classes[-1] if classes else self._module, key, MISSING)
            self._journal.changed.append(Remark(0, f"removed {_dotted(name, classes)}"))

    def _wait(self, node: ast.stmt, text: str) -> None:
        self._journal.waiting.append(Remark(node.lineno, text))

    def _space(self, classes: list[type]) -> Any:
        return vars(classes[-1]) if classes else self._module

    def _run(self, node: ast.stmt, classes: list[type], remark: str) -> None:
        self._keep_targets(node)
        before = dict(self._space(classes))
        after = dict(before) if classes else self._module
        try:
            exec(self._compile(node, classes), self._module, after)
        except (Exception, SystemExit) as error:
            raise CannotReload(first_line(node), describe_error(error)) from error
        finally:
            if not classes:  # it has run in the module itself
                self._journal.on_undo(
                    functools.partial(_restore, self._module, before, _differences(before, after))
                )
        if classes and (cell := after.get("__classcell__")):
            cell.cell_contents = classes[-1]
        for name in _differences(before, after):
            self.reassigned.add(name)
            if not classes:
                self.rebound.setdefault(name, before.get(name, MISSING))
            elif name not in _MADE_BY_A_CLASS_BODY and not name.startswith(("__annotat", "__classdict")):
                self._set_in_class(classes[-1], name, after[name])
        self._journal.changed.append(Remark(first_line(node), remark))

    def _set_in_class(self, kind: type, name: str, value: Any) -> None:
        self._journal.bind(kind, name, value)
        if set_name := getattr(type(value), "__set_name__", None):
            set_name(value, kind, name)
        if dataclasses.is_dataclass(kind) and name in (field.name for field in dataclasses.fields(kind)):
            self._set_dataclass_default(kind.__init__, name, value)

    def _set_dataclass_default(self, init: Any, name: str, value: object) -> None:
        """A dataclass has copied its defaults into its `__init__`."""
        defaults, keywords = init.__defaults__ or (), init.__kwdefaults__ or {}
        self._journal.on_undo(functools.partial(setattr, init, "__defaults__", defaults))
        names = init.__code__.co_varnames[init.__code__.co_argcount - len(defaults) :]
        init.__defaults__ = tuple(
            value if key == name else old for key, old in zip(names, defaults, strict=False)
        )
        if name in keywords:
            self._journal.bind(keywords, name, value)

    def _keep_targets(self, node: ast.stmt) -> None:
        """`Player.speed = 3` and `CONFIG["x"] = 1` change objects, not names."""
        for target in node.targets if isinstance(node, ast.Assign) else ():
            if isinstance(target, ast.Attribute | ast.Subscript):
                with suppress(Exception):
                    text = ast.unparse(target)
                    old = {"__before__": eval(text, self._module)}
                    self._journal.on_undo(functools.partial(exec, f"{text} = __before__", self._module, old))

    def _evaluate(self, expression: ast.expr, near: ast.stmt) -> Any:
        try:
            return eval(
                compile_tree(ast.fix_missing_locations(ast.Expression(expression)), "eval"), self._module
            )
        except Exception as error:
            raise CannotReload(near.lineno, describe_error(error)) from error

    def _compile(self, node: ast.stmt, classes: list[type]) -> CodeType:
        """Inside the same classes, for `super()` and private names, and with the new script's functions."""
        for kind in reversed(classes):
            shell: Any = ast.parse(f"class {kind.__name__}: pass").body[0]
            shell.body = [node]
            node = shell
        code = compile_tree(ast.Module([*self._futures, node], []))
        for _ in classes:
            code = nested_codes(code)[0]
        return code.replace(
            co_consts=tuple(self._twin(each) if type(each) is CodeType else each for each in code.co_consts)
        )

    def _twin(self, code: CodeType) -> CodeType:
        twins = self._codes.get(scope_of(code), [])
        alike = (
            twin
            for twin in twins
            if len(twins) == 1 or list(twin.co_positions()) == list(code.co_positions())
        )
        return next((twin for twin in alike if twin.co_freevars == code.co_freevars), code)


def _by_name(block: list[ast.stmt]) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for node in own_definitions(block):
        found.setdefault(node.name, []).append(node)
    return found


def _bound_names(block: list[ast.stmt]) -> Iterator[str]:
    for node in (each for top in block if not isinstance(top, Definition) for each in ast.walk(top)):
        if isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _fixed_layout(kind: type, node: ast.ClassDef) -> tuple[str, object]:
    """What was built into the class when it was made."""
    assignments = [each for each in node.body if isinstance(each, _Assignment)]
    if issubclass(kind, enum.Enum | tuple):
        return "members", dump([*assignments])
    slots = dump([each for each in assignments if "__slots__" in _bound_names([each])])
    if dataclasses.is_dataclass(kind):
        is_plain = "__slots__" not in vars(kind)  # then a plain default can change
        return "fields", [
            (
                dump([each.target]),
                each.value and ((is_plain and not isinstance(each.value, ast.Call)) or dump([each.value])),
            )
            for each in assignments
            if isinstance(each, ast.AnnAssign)
        ]
    return "__slots__", slots


def _skeleton(node: ast.AST) -> str:
    """A compound statement without the insides of its definitions."""
    if isinstance(node, Function | ast.ClassDef):
        return node.name
    inner = [list(map(_skeleton, block)) for block in blocks(node)]
    shell = copy(node)
    for name, value in ast.iter_fields(node):
        if any(value is block for block in blocks(node)):
            setattr(shell, name, [])
    return f"{ast.dump(shell)}{inner}"


def _only_binds(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.Try | ast.ExceptHandler):
        is_main = isinstance(node, ast.If) and "__name__" in ast.dump(node.test)
        return not is_main and all(_only_binds(each) for block in blocks(node) for each in block)
    return isinstance(node, _Assignment | _Import | Definition | ast.Pass)


def _differences(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    return [name for name, value in list(after.items()) if before.get(name, MISSING) is not value]


def _restore(module: dict[str, Any], before: dict[str, Any], names: list[str]) -> None:
    for name in names:
        module.update({name: before[name]}) if name in before else module.pop(name, None)


def _in_class(name: str, classes: list[type]) -> str:
    return mangle(name, classes[-1].__name__ if classes else "")


def _dotted(name: str, classes: list[type]) -> str:
    return ".".join([*(kind.__name__ for kind in classes), name])


def _brief(node: ast.stmt) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 50 else text[:49] + "…"
