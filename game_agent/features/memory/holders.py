"""What keeps an object alive."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from ....protocol.messages.costs import FindHolders, Holders
from ....protocol.messages.inspection import Evaluate
from ...control.control import Control
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...runtime.classes import address_of
from ...runtime.game_modules import GameModules

_MOST_WAYS = 10


def serve_holders(
    dispatcher: Dispatcher,
    control: Control,
    evaluations: Evaluations,
    game_modules: GameModules,
    value_of: Callable[[Evaluate], object],
    holding_time: Callable[[], AbstractContextManager[None]],
) -> None:
    def search(value: object) -> Holders:
        from .references import References

        references = References(game_modules, control.unwound_frames())
        batches = (batch.objects for batch in references.walk() if address_of(value) in batch.held)
        holders = [holder for objects in batches for holder in references.holders_among(objects, value)]
        ways = [references.way_to(value, holder) for holder in holders[:_MOST_WAYS]]
        return Holders(ways, len(holders), references.is_cut_short)

    def find(request: FindHolders) -> Holders:
        value = value_of(Evaluate(request.stop, request.frame, request.expression))
        with holding_time():  # or a running game would leap ahead, and have a slow tick
            return evaluations.run(lambda: search(value))

    dispatcher.handle(FindHolders, find, On.GAME)
