"""A breakpoints file, and each line of it as the prompt's `break` takes it."""

import sys
from contextlib import suppress
from dataclasses import replace

import atheris

with atheris.instrument_imports(include=["hitstop"]):
    from hitstop.breakpoints.file import Document
    from hitstop.breakpoints.grammar import SpecError, parse_entry
    from hitstop.breakpoints.model import Breakpoint, Entry
    from hitstop.protocol.codec import decode, encode
    from hitstop.protocol.messages.breakpoints import Edit, EditBreakpoints

ADDED = Entry(Breakpoint("added.py", 123456789))


def flipped(entry: Entry) -> Entry:
    return replace(entry, enabled=not entry.enabled)


def check(data: bytes) -> None:
    document = Document(data.decode("utf-8", "surrogateescape"))
    entries = document.entries
    assert document.edited(lambda entry: entry) == document
    assert document.edited(flipped).entries == list(map(flipped, entries))
    emptied = document.edited(lambda _: None)
    assert (emptied.entries, len(emptied.problems)) == ([], len(document.problems))
    assert set(document.with_entry(ADDED).entries) == {*entries, ADDED}
    message = EditBreakpoints([Edit(True, entry.breakpoint) for entry in entries])
    assert decode(encode(message)) == message
    typed = None
    with suppress(SpecError):
        typed = parse_entry(document.text)
    assert not typed or Document().with_entry(typed).entries == [typed]


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
