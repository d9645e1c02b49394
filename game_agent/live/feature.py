"""Plugs this folder into the agent."""

from typing import TYPE_CHECKING

from ...protocol.messages.live import Reload, RequestLoaded, Unwatch, Watch
from ..dispatch import On
from .reload import loaded_files, reload
from .watches import Watches

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    agent.handle(RequestLoaded, lambda _: loaded_files(agent))
    agent.handle(Reload, lambda request: reload(agent, request), On.GAME)
    watches = Watches(agent)
    agent.handle(Watch, watches.add, On.GAME)
    agent.handle(Unwatch, lambda request: watches.remove(request.number))
    agent.hooks.poll.add(lambda _: watches.drop_the_dead())
    agent.hooks.host_left.add(watches.clear)
    agent.hooks.detached.add(watches.clear)
