"""What a request's stop number and frame handle refer to. Number 0 is a game that is not stopped."""

from types import FrameType
from typing import TYPE_CHECKING, Any

from .handles import Handles

if TYPE_CHECKING:
    from ..agent import Agent


def handles_of(agent: "Agent", number: int) -> Handles | None:
    stop = agent.control.stop
    return stop.handles if stop and number else None


def scratch_of(agent: "Agent", number: int) -> dict[str, Any]:
    stop = agent.control.stop
    return stop.scratch if stop and number else {}


def frame_of(agent: "Agent", number: int, handle: int) -> FrameType | None:
    handles = handles_of(agent, number)
    return handles.frame(handle).frame if handles and handle else None
