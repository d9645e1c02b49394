"""Plugs this folder into the agent."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    pass
