"""A Lua table of lupa's. Its items are read raw, so no metamethod runs."""

from itertools import islice
from typing import Any

from .attributes import module_of, type_name

MOST_LUA_ITEMS = 100_000


def is_lua(value: object) -> bool:
    kind = type(value)
    return type_name(kind).startswith("_Lua") and str(module_of(kind)).startswith("lupa.")


def is_lua_table(value: object) -> bool:
    return type_name(type(value)) == "_LuaTable" and is_lua(value)


def lua_items(table: Any, most: int) -> list[tuple[Any, Any]]:
    """Raises UnicodeDecodeError for a string that is no text."""
    return list(islice(type(table).items(table), most))


def lua_summary(value: object) -> str:
    """Its `repr` would run a `__tostring`, and waits for the lock that a stopped call holds."""
    return f"<Lua {type_name(type(value)).removeprefix('_Lua').lower()}>"
