"""How a row of the tree looks."""

from ...protocol.messages.inspection import Variable
from ..model.game import Game
from ..text import counted, shortened
from .lines import Line, cut, spread, width_of
from .tree import Row, RowKind

_VALUE_STYLES = {
    **dict.fromkeys(("int", "float", "complex", "bool", "NoneType"), "class:number"),
    **dict.fromkeys(("str", "bytes"), "class:string"),
    **dict.fromkeys(("module", "function", "type", "method", "builtin_function_or_method"), "class:dim"),
}


def draw_tree_row(row: Row, game: Game, width: int) -> Line:
    arrow = "  " if row.is_open is None else "▾ " if row.is_open else "▸ "
    line = [("class:changed", "•" if row.is_changed else " "), ("class:dim", "  " * row.depth + arrow)]
    if row.variable:
        return _with_remark([*line, *_variable(row, row.variable)], _remark(row, row.variable), width)
    if frame := row.frame:
        is_chosen = row.place == (game.thread_index, game.frame_index)
        style = "class:pointer" if is_chosen else "class:dim" if frame.library else "bold"
        line.append((style, frame.function))
        room = max(width - width_of(line) - 2, len(str(frame.line)) + 2)
        place = f"{game.short_name(frame.file)}:{frame.line}"
        return spread(
            line, [("class:dim", f" {place if len(place) <= room else '…' + place[1 - room :]} ")], width
        )
    return [*line, *(row.text or [])]


def _variable(row: Row, variable: Variable) -> Line:
    if row.kind is RowKind.THREAD:
        return [("class:keyword bold", variable.name)]
    if row.kind is RowKind.SCOPE:
        return [("class:dim", variable.name + ("" if variable.count else " (none)"))]
    if row.is_stale or variable.lazy:
        style = "class:dim"
    elif variable.bad:
        style = "class:stderr"
    else:
        style = "class:changed" if row.is_changed else _VALUE_STYLES.get(variable.type, "")
    value = style, "property, Enter runs it" if variable.lazy else shortened(variable.value, 500)
    if row.kind is RowKind.RETURNED:
        return [("class:good", f"{variable.name}() returned "), value]
    name = "class:keyword bold" if row.kind is RowKind.PIN else "class:name"
    return [*cut([(name, variable.name)], 40), ("class:dim", " = "), value]


def _remark(row: Row, variable: Variable) -> str:
    if row.kind is RowKind.SCOPE:
        return "" if row.is_open or not variable.count else f"{variable.count:,}"
    if row.kind is RowKind.THREAD:
        return variable.value
    if row.kind is RowKind.PIN:
        return "at the last stop" if row.is_stale else "pinned"
    if variable.type in ("list", "tuple", "dict", "set"):
        return counted(variable.count, "item") if variable.count else ""
    is_plain = variable.lazy or variable.type in variable.value or variable.type in _VALUE_STYLES
    return "" if is_plain else variable.type


def _with_remark(line: Line, remark: str, width: int) -> Line:
    if not remark or width_of(line) + len(remark) + 3 > width:
        return line
    return spread(line, [("class:dim", remark + " ")], width)
