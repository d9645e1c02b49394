"""How a run's reloads have moved the lines of its files."""

# Of one reload: the file, the checksum of its old text, and the new line of each old one.
Renumbering = tuple[str, int, list[int]]
RELOAD_NOTE = "reload"  # a recording has one for each


def from_notes(notes: list[object]) -> list[Renumbering]:
    """A recording may hold anything."""
    reloads: list[Renumbering] = []
    for note in notes:
        match note:
            case [str(file), int(old), list(lines)] if all(
                type(it) is int and 0 < it < 2**31 for it in lines
            ):
                reloads.append((file, old, lines))
    return reloads


def moves_since(reloads: list[Renumbering], file: str, checksum: int) -> list[list[int]]:
    """Those that lead from that text to the newest."""
    own = [(old, lines) for path, old, lines in reloads if path == file]
    first = max((index for index, (old, _) in enumerate(own) if old == checksum), default=len(own))
    return [lines for _, lines in own[first:]]


def older_line(line: int, moves: list[list[int]]) -> int | None:
    """None for a line that has been added since."""
    for lines in reversed(moves):
        if line not in lines:
            return None
        line = len(lines) - lines[::-1].index(line)  # any before it were deleted
    return line
