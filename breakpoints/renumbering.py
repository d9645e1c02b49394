"""How a run's reloads have moved the lines of its files."""

# Of one reload: the file, the checksum of its old text, and the new line of each old one.
Renumbering = tuple[str, int, list[int]]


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
