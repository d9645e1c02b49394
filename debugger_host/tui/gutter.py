"""How a breakpoint looks and is edited, in the source and in the list alike."""

import re

from ...breakpoints.grammar import SpecError, parse_entry
from ...breakpoints.model import Entry
from ..commands.breakpoints import all_entries, is_in_force, remove, state_of
from ..errors import CommandError
from ..model.breakpoint_store import is_in_file
from ..model.debugger import Debugger
from .lines import Fragment
from .ui import Ui


def sign_of(debugger: Debugger, entry: Entry) -> Fragment:
    """The shape tells its kind, and a hollow one is pending, so none needs colour."""
    if not entry.enabled:
        return "class:dim", "×"
    point, state = entry.breakpoint, state_of(debugger, entry)
    bound, pending = "■□" if point.log else "◆◇" if point.condition or point.hits else "●○"
    return ("class:breakpoint", bound) if is_in_force(entry, state) else ("class:warning", pending)


def entries_by_line(debugger: Debugger, file: str) -> dict[int, list[Entry]]:
    """Where each has landed, or else where it is written."""
    found: dict[int, list[Entry]] = {}
    for entry in all_entries(debugger):
        if (state := state_of(debugger, entry)) and state.placements:
            lines = {place.line for place in state.placements if place.file == file}
        else:
            lines = {entry.breakpoint.line} if is_in_file(entry.breakpoint, file) else set()
        for line in lines:
            found.setdefault(line, []).append(entry)
    return found


def switch(ui: Ui, entry: Entry) -> None:
    number = all_entries(ui.debugger).index(entry) + 1
    ui.run(f"{'disable' if entry.enabled else 'enable'} {number}")


def ask_condition(ui: Ui, location: str, old: Entry | None) -> None:
    def apply(clauses: str) -> None:
        needs_if = clauses.strip() and not re.match(r"\s*(if|hits|log)(\s|$)", clauses)
        try:
            new = parse_entry(f"{location} {'if ' if needs_if else ''}{clauses}")
        except SpecError as error:
            ui.ask(location, apply, clauses, is_python=True)  # what was typed is not lost
            raise CommandError(str(error)) from error
        if old in ui.debugger.breakpoints.entries:
            ui.debugger.breakpoints.edit(lambda each: new if each == old else each)
        elif not old and ui.debugger.current and ui.debugger.current.origin:
            ui.run(f"break {new}")  # which knows of reloads since
        else:
            remove(ui.debugger, [old] if old else [])
            ui.debugger.breakpoints.add(new)

    ui.ask(location, apply, str(old.breakpoint)[len(location) :].strip() if old else "", is_python=True)
    ui.say("a condition, or: if EXPR, hits N, log TEXT")
