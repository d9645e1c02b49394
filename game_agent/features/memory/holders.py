"""What keeps an object alive."""

from ....protocol.messages.costs import FindHolders, Holders
from ...control.dispatch import Dispatcher, On
from ...control.evaluations import Evaluations
from ...inspection.evaluate import Snippet
from ...runtime.game_modules import GameModules

_MOST_WAYS = 10


def serve_holders(dispatcher: Dispatcher, evaluations: Evaluations, game_modules: GameModules) -> None:
    def find(request: FindHolders) -> Holders:
        from .references import References

        snippet, references = Snippet(request.expression), References(game_modules)
        scope = evaluations.scope_of(request.stop, request.frame, snippet.names)
        value = snippet.run(scope.frame, scope.names)
        holders = [holder for holder, held in references.walk() if any(each is value for each in held)]
        ways = [references.way_to(value, holder) for holder in holders[:_MOST_WAYS]]
        return Holders(ways, len(holders), references.is_cut_short)

    dispatcher.handle(FindHolders, lambda request: evaluations.run(lambda: find(request)), On.GAME)
