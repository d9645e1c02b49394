"""What ran in one tick, as blocks of time. The flames that the user has seen go into a saved trace."""

from collections.abc import Iterator
from typing import NamedTuple

from ...protocol.messages.costs import Block

COLLECTION = "garbage collection"
MOST_KEPT = 100


class Flames:
    """Kept in the state of the live game."""

    def __init__(self) -> None:
        self.by_tick: dict[int, list[Block]] = {}

    def keep(self, tick: int, blocks: list[Block]) -> None:
        self.by_tick = dict([*self.by_tick.items(), (tick, blocks)][-MOST_KEPT:])


class Placed(NamedTuple):
    block: Block
    start: float  # seconds


def laid_out(blocks: list[Block]) -> Iterator[Placed]:
    """Side by side, each within the one that called it."""
    starts = [0.0]  # of the next block at each depth
    for block in blocks:
        del starts[block.depth + 1 :]
        yield Placed(block, start := starts[-1])
        starts[-1] += block.seconds
        starts.append(start)


def own_seconds(blocks: list[Block]) -> list[tuple[Block, float]]:
    """For each function, without what it called. The most come first."""
    totals: dict[tuple[str, str, int], tuple[Block, float]] = {}
    callers: list[Block] = []
    for block in blocks:
        callers[block.depth :] = [block]
        for each, sign in zip(reversed(callers), (1, -1), strict=False):
            key = each.function, each.file, each.line
            totals[key] = each, totals.get(key, (each, 0.0))[1] + sign * block.seconds
    return sorted(totals.values(), key=lambda each: -each[1])


def with_collection(blocks: list[Block], seconds: float) -> list[Block]:
    """The game's own `gc.collect` is among the blocks already."""
    if not seconds or any(each.function == "gc.collect" for each in blocks):
        return blocks
    return [*blocks, Block(0, COLLECTION, "", 0, seconds, 0)]
