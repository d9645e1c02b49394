"""Which view, if any, shows an object that is written in C."""

from ..engines.views import View, views
from .attributes import type_name


def native_of(value: object) -> tuple[type, View] | None:
    for kind in type.__dict__["__mro__"].__get__(type(value)):
        package = str(type.__dict__["__module__"].__get__(kind)).partition(".")[0]
        if view := views.get(f"{package}.{type_name(kind)}"):
            return kind, view
    return None
