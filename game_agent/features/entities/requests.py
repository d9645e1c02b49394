"""The host's questions about entities, and its copy of the minimap."""

from ....protocol.errors import LocalError
from ....protocol.messages.ticks import (
    ENTITY_FUNCTION,
    EntityRow,
    RequestEntities,
    RequestMinimap,
    SendEntities,
    SendMinimap,
    TickSettings,
)
from ...control.dispatch import Dispatcher, On
from ...engines.base import Group
from ...engines.services import EngineServices
from ...runtime.bounded_queue import BoundedQueue
from ...runtime.faults import safely
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox, Policy
from ...world.ticks import ticks
from .finding import flatten, key_of
from .minimap import the_minimap
from .rows import name_of, row_of
from .survey import Survey

_MOST_ROWS = 1000
_MOST_LIMITS = 5
_MOST_WAITING_SURVEYS = 64


class Entities:
    def __init__(
        self, hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox, services: EngineServices
    ) -> None:
        self._outbox, self._minimap = outbox, the_minimap()
        self._minimap.report = self._report
        self._finder = self._minimap.surveyor.finder
        self._reported: object = None
        self._surveys: BoundedQueue[Survey] = outbox.queue(
            Policy(lambda surveys: _as_message(surveys[0]), _MOST_WAITING_SURVEYS, 1, is_live=True)
        )
        services.instances, services.box_of = self._finder.instances, self._finder.box_of
        services.has_guessed_box = self._finder.has_guessed_box
        dispatcher.handle(RequestEntities, self._list, On.GAME)
        dispatcher.handle(RequestMinimap, self._survey, On.GAME)
        hooks.host_joined.add(lambda _: setattr(self, "_reported", None))
        hooks.detached.add(lambda: setattr(self._minimap, "report", None))

    def use(self, settings: TickSettings) -> None:
        self._minimap.is_shown_by_host = settings.shows_minimap
        self._minimap.is_watched = settings.watches_minimap
        if settings.shows_minimap or settings.watches_minimap:
            self._minimap.wake()

    def _report(self, survey: Survey) -> None:
        if (picture := (survey.boxes, survey.keys, survey.kinds, survey.level)) != self._reported:
            self._reported = picture
            self._surveys.add(survey)

    def _survey(self, _: RequestMinimap) -> SendMinimap:
        if not (survey := safely(self._minimap.surveyor.survey, ticks.count)):
            raise LocalError("the minimap could not be read; the game's standard error says why")
        self._reported = None
        self._outbox.flush(live_only=True)  # or an older one would follow this
        return _as_message(survey)

    def _groups(self) -> list[Group]:
        return safely(self._finder.groups) or []

    def _list(self, request: RequestEntities) -> SendEntities:
        group: Group | None = Group("", groups=self._groups())
        for key in request.path:
            group = group and next((each for each in group.groups if key in (_key(each), each.name)), None)
        if not group:
            raise LocalError(f"there is no group {request.path[-1]!r}; `entities` lists them")
        children = _matching(group, request.filter) if request.filter else [*group.groups, *group.members]
        start = max(request.start, 0)
        page = children[start : start + min(max(request.count, 0), _MOST_ROWS)]
        return SendEntities(
            [self._row(each) for each in page], len(children), sorted(self._finder.limits)[:_MOST_LIMITS]
        )

    def _row(self, child: object) -> EntityRow:
        if type(child) is Group:
            expression = "" if child.value is None else f"{ENTITY_FUNCTION}({child.key or child.name!r})"
            return EntityRow(_key(child), child.name, expression, len(child.groups) + len(child.members))
        return row_of(child, self._finder)


def _matching(top: Group, text: str) -> list[object]:
    text, found = text.casefold(), dict[int, object]()
    for group in flatten([top]):
        has_all = text in group.name.casefold()
        found |= {key_of(each): each for each in group.members if has_all or text in name_of(each).casefold()}
    return list(found.values())


def _key(group: Group) -> str:
    return str(group.key or group.name)


def _as_message(survey: Survey) -> SendMinimap:
    boxes, keys = survey.boxes.tobytes(), survey.keys.tobytes()
    return SendMinimap(survey.tick, survey.level, survey.y_is_up, survey.kinds, boxes, keys)
