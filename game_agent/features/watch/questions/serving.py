"""Makes a replay answer questions."""

from .....protocol.messages.questions import (
    CarryAnchor,
    Describe,
    DescribeWatches,
    FindEarliest,
    FindWrite,
    ListHits,
    ReadTicks,
    WatchSubject,
)
from ....breakpoints.table import BreakpointTable
from ....control.control import Control
from ....control.dispatch import Dispatcher, On
from ....control.errands import Errands
from ....control.evaluations import Evaluations
from ....runtime.hooks import Hook
from ....tracing.code_index import CodeIndex
from ..watches import Watches
from .carrying import carry_anchor, find_earliest, watch_subject
from .describing_all import DescribingAll
from .effects import State
from .hits import list_hits
from .meanings import Describing
from .readings import ReadingTicks
from .writes import FindingWrite


def serve_questions(
    dispatcher: Dispatcher,
    index: CodeIndex,
    table: BreakpointTable,
    control: Control,
    evaluations: Evaluations,
    watches: Watches,
    errands: Errands,
    thread_waits: Hook[[]],
    state: State,
) -> None:
    """`thread_waits` is called on a thread before another may have its turn."""
    dispatcher.handle(Describe, lambda it: Describing(it, errands, evaluations, state).begin(), On.STOP)
    dispatcher.handle(
        FindWrite, lambda it: FindingWrite(it, errands, index, control, thread_waits).begin(), On.STOP
    )
    dispatcher.handle(ReadTicks, lambda it: ReadingTicks(it, errands, evaluations, state).begin(), On.STOP)
    dispatcher.handle(ListHits, lambda it: list_hits(it, errands, control, table, state), On.STOP)
    dispatcher.handle(
        DescribeWatches, lambda it: DescribingAll(it, errands, evaluations, state).begin(), On.STOP
    )
    dispatcher.handle(CarryAnchor, lambda it: carry_anchor(it, errands), On.STOP)
    dispatcher.handle(FindEarliest, lambda it: find_earliest(it, errands), On.STOP)
    dispatcher.handle(WatchSubject, lambda it: watch_subject(it, watches), On.STOP)
