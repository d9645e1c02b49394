"""Describes several watches in one errand, since a replay that cannot be forked takes seconds to start."""

from dataclasses import replace
from types import FrameType

from .....protocol.messages.base import Reply
from .....protocol.messages.questions import Describe, DescribeWatches, Subject, WatchesDescribed
from ....control.errands import Errands
from ....control.evaluations import Evaluations
from .effects import Effects, State
from .meanings import Describing


class DescribingAll(Describing):
    """If one fails, so does the errand."""

    def __init__(
        self, request: DescribeWatches, errands: Errands, evaluations: Evaluations, state: State
    ) -> None:
        super().__init__(
            Describe("None", request.spot, request.depth, is_for_watch=True), errands, evaluations, state
        )
        self._all, self._state = request, state
        self._subjects: list[Subject] = []

    def begin(self) -> Reply:
        self._course.passed.add(self._on_place)
        return self._course.begin(self._all, lambda: WatchesDescribed(self._subjects))

    def _on_place(self, top: FrameType | None) -> None:
        if not self._course.is_at(self._all.spot):
            super()._on_place(top)
            return
        for text in self._all.texts:
            self._request = replace(self._request, text=text)
            self._effects = Effects(text, self._state, has_calls=True)
            super()._on_place(top)
            self._subjects += filter(None, [self._answer.subject])
