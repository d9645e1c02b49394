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
from ...engines.base import Actor, Group
from ...engines.services import EngineServices
from ...inspection.attributes import instance_dict
from ...runtime.bounded_queue import BoundedQueue
from ...runtime.faults import safely
from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox, Policy
from ...world.ticks import ticks
from .finding import key_of
from .minimap import the_minimap
from .survey import Survey, measured

_MOST_ROWS = 1000
_MOST_NAME = 200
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
        services.instances = self._finder.instances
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
        children, start = [*group.groups, *group.members], max(request.start, 0)
        page = children[start : start + min(max(request.count, 0), _MOST_ROWS)]
        return SendEntities(
            [self._row(each) for each in page], len(children), sorted(self._finder.limits)[:_MOST_LIMITS]
        )

    def _row(self, child: object) -> EntityRow:
        if type(child) is Group:
            expression = "" if child.value is None else f"{ENTITY_FUNCTION}({child.key or child.name!r})"
            return EntityRow(_key(child), child.name, expression, len(child.groups) + len(child.members))
        box = measured([child], self._finder.measure_of(type(child)))[1]
        key = key_of(child)
        return EntityRow(
            str(key),
            _name(child)[:_MOST_NAME],
            f"{ENTITY_FUNCTION}({key})",
            box=(box[0], box[1], box[2], box[3]) if box else None,
        )


def _key(group: Group) -> str:
    return str(group.key or group.name)


def _name(entity: object) -> str:
    if type(entity) is Actor:
        return entity.name if entity.name.startswith(entity.kind) else f"{entity.kind} {entity.name}"
    name = instance_dict(entity).get("name")
    return f"{type(entity).__name__} {name}" if type(name) is str else type(entity).__name__


def _as_message(survey: Survey) -> SendMinimap:
    boxes, keys = survey.boxes.tobytes(), survey.keys.tobytes()
    return SendMinimap(survey.tick, survey.level, survey.y_is_up, survey.kinds, boxes, keys)
