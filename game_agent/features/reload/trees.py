"""Questions about syntax trees that several parts of a reload ask."""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator

from ....breakpoints.lines import Definition, blocks, first_line

Assignment = ast.Assign | ast.AnnAssign
Import = ast.Import | ast.ImportFrom
Def = ast.FunctionDef | ast.AsyncFunctionDef
Function = Def | ast.Lambda
Scope = Definition | ast.Lambda
Path = tuple[str, ...]  # `a.b.c`


def dump(tree: object, label: Callable[[Scope], str | None] = lambda _: None) -> str:
    """Equal for code that differs only in layout and comments. A label stands for a whole scope."""
    if isinstance(tree, list):
        return f"[{','.join([dump(each, label) for each in tree])}]"
    if not isinstance(tree, ast.AST):
        return repr(tree)
    if isinstance(tree, Scope) and (text := label(tree)):
        return text
    return type(tree).__name__ + dump([getattr(tree, name, None) for name in tree._fields], label)


def skeleton(scope: Scope | ast.Module) -> str:
    """Its own code, without the insides of the scopes in it."""
    parts = [getattr(scope, name, None) for name in ("args", "returns", "body")]
    return dump(parts, lambda inner: name_of(inner) + dump(decorators(inner)))


def name_of(node: Scope) -> str:
    return getattr(node, "name", "<lambda>")


def decorators(node: Scope) -> list[ast.expr]:
    return getattr(node, "decorator_list", [])


def span(node: ast.stmt | ast.expr) -> range:
    first = first_line(node) if getattr(node, "decorator_list", None) else node.lineno
    return range(first, (node.end_lineno or 0) + 1)


def brief(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text}`" if len(text) <= 50 else f"`{text[:49]}…`"


def evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, without the bodies of scopes, and without annotations."""
    yield node
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns") and not (name == "body" and isinstance(node, Scope)):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from evaluated(child)


def runs_code(node: ast.AST) -> bool:
    """Whether it calls or decorates something, or imports a module for the first time."""
    for each in evaluated(node):
        match each:
            case ast.Call():
                return True
            case ast.Import(aliases) if any(it.name not in sys.modules for it in aliases):
                return True
            case ast.ImportFrom(module) if module not in sys.modules:
                return True
            case ast.ClassDef(body=body) if each.keywords or any(map(runs_code, body)):
                return True
        if getattr(each, "decorator_list", None):
            return True
    return False


def path_of(node: ast.AST) -> Path:
    """Empty unless it is a name, or names joined by dots."""
    if isinstance(node, ast.Attribute) and (owner := path_of(node.value)):
        return *owner, node.attr
    return (node.id,) if isinstance(node, ast.Name) else ()


def paths_read(node: ast.AST) -> set[Path]:
    nodes = list(evaluated(node))
    loads = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Load)]
    loads += [each.target for each in nodes if isinstance(each, ast.AugAssign)]
    owners = {each.value for each in loads if isinstance(each, ast.Attribute)}
    own = {each.id for each in _loop_variables(nodes)}
    return {path for each in loads if each not in owners and (path := path_of(each)) and path[0] not in own}


def names_read(node: ast.AST) -> set[str]:
    return {path[0] for path in paths_read(node)}


def names_bound(node: ast.AST) -> set[str]:
    nodes, found = list(evaluated(node)), set()
    own = _loop_variables(nodes)
    for each in nodes:
        if isinstance(each, ast.alias):
            found.add(each.asname or each.name.partition(".")[0])
        elif isinstance(each, Definition):
            found.add(each.name)
        elif isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load) and each not in own:
            found.add(each.id)
    return found


def _loop_variables(nodes: Iterable[ast.AST]) -> set[ast.Name]:
    targets = (each.target for each in nodes if isinstance(each, ast.comprehension))
    return {each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)}


def own_definitions(block: list[ast.stmt]) -> Iterator[Definition]:
    for node in block:
        if isinstance(node, Definition):
            yield node
        else:
            for nested in blocks(node):
                yield from own_definitions(nested)


def defaults(node: Function) -> dict[str, ast.expr]:
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {argument.arg: value for argument, value in pairs if value}


def annotations(node: Function) -> dict[str, ast.expr]:
    found = {each.arg: each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    return {name: it for name, it in (found | {"return": getattr(node, "returns", None)}).items() if it}


def annotate_alike(old: Function, new: Function) -> bool:
    before, after = ({name: dump(it) for name, it in annotations(each).items()} for each in (old, new))
    return before == after


def assign(target: ast.expr | str, value: ast.expr, place: ast.AST) -> ast.Assign:
    if isinstance(target, str):
        target = ast.copy_location(ast.Name(target, ast.Store()), place)
    return ast.copy_location(ast.Assign([target], value), place)
