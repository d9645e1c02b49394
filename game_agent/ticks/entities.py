"""The host's questions about entities, and its copy of the minimap."""

from typing import TYPE_CHECKING

from ...protocol.errors import LocalError
from ...protocol.messages.ticks import (
    ENTITY_FUNCTION,
    EntityRow,
    RequestEntities,
    RequestMinimap,
    SendEntities,
    SendMinimap,
    TickSettings,
)
from ..dispatch import On
from ..inspection.attributes import instance_dict
from .counter import ticks
from .finding import Actor, Group, flatten, key_of
from .recorder import MOST_BACKLOG
from .stage import Stage
from .survey import Survey, measured

if TYPE_CHECKING:
    from ..agent import Agent

_MOST_ROWS = 1000
_MOST_NAME = 200


class Entities:
    def __init__(self, agent: "Agent", stage: Stage) -> None:
        self._agent, self._stage = agent, stage
        self._minimap = stage.show_overlay().minimap
        self._minimap.report = self._report
        self._finder = self._minimap.surveyor.finder
        self._reported: object = None
        agent.names[ENTITY_FUNCTION] = self._find
        agent.handle(RequestEntities, self._list, On.GAME)
        agent.handle(RequestMinimap, self._survey, On.GAME)
        agent.hooks.host_joined.add(lambda _: setattr(self, "_reported", None))
        agent.hooks.detached.add(lambda: setattr(self._minimap, "report", None))

    def use(self, settings: TickSettings) -> None:
        self._minimap.is_shown_by_host = settings.shows_minimap
        self._minimap.is_watched = settings.watches_minimap

    def _report(self, survey: Survey) -> None:
        link, picture = self._agent.link, (survey.boxes, survey.keys, survey.kinds, survey.level)
        if link.has_host and link.backlog < MOST_BACKLOG and picture != self._reported:
            self._reported = picture
            link.send(_as_message(survey))

    def _survey(self, _: RequestMinimap) -> SendMinimap:
        if not (survey := self._stage.safely(self._minimap.surveyor.survey, ticks.count)):
            raise LocalError("the minimap could not be read; the game's standard error says why")
        self._reported = None
        return _as_message(survey)

    def _groups(self) -> list[Group]:
        return self._stage.safely(self._finder.groups) or []

    def _list(self, request: RequestEntities) -> SendEntities:
        group: Group | None = Group("", groups=self._groups())
        for key in request.path:
            group = group and next((each for each in group.groups if key in (_key(each), each.name)), None)
        if not group:
            raise LocalError(f"there is no group {request.path[-1]!r}; `entities` lists them")
        children, start = [*group.groups, *group.members], max(request.start, 0)
        page = children[start : start + min(max(request.count, 0), _MOST_ROWS)]
        return SendEntities([self._row(each) for each in page], len(children))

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

    def _find(self, key: int | str) -> object:
        for group in flatten(self._groups()):
            if key == (group.key or group.name):
                return group.value
            for member in group.members:
                if key_of(member) == key:
                    return member.value if type(member) is Actor else member
        raise LookupError("that entity has left the game")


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
