"""The host sends one set of settings for all that happens at a tick's end."""

from collections.abc import Callable

from ...protocol.messages.ticks import TickSettings
from ..control.dispatch import Dispatcher
from ..runtime.hooks import Hooks


def share_tick_settings(hooks: Hooks, dispatcher: Dispatcher, *users: Callable[[TickSettings], None]) -> None:
    latest = TickSettings()

    def use(settings: TickSettings) -> None:
        nonlocal latest
        latest = settings
        for user in users:
            user(settings)

    dispatcher.handle(TickSettings, use)
    hooks.host_left.add(lambda: use(TickSettings(real_time=latest.real_time)))
    hooks.detached.add(lambda: use(TickSettings()))
