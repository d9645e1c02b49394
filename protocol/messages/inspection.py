"""Looking at values. A handle belongs to one stop; `stop=0` means `__main__` outside a stop."""

from dataclasses import field

from .base import Message, Reply, Request, message, record

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


@record
class Variable:
    name: str
    value: str = ""
    type: str = ""
    handle: int = 0  # 0 when it has no children, or the game is running
    count: int = 0  # of children
    expression: str = ""  # reads or assigns it in its frame; empty where none can
    lazy: bool = False  # a property: asking for its one child runs it
    bad: bool = False  # `value` says why it could not be read
    native: bool = False  # DebugPointerInfoRequest tells more
    children: "list[Variable]" = field(default_factory=list)  # the first page, where it comes unasked
    has_picture: bool = False  # DebugPointerInfoRequest gives one


@message(-102)
class RequestTable(Request):
    """Children of a handle or, where that is 0, of an expression. A frame's children are its scopes."""

    stop: int
    handle: int
    start: int = 0
    count: int = PAGE_SIZE
    filter: str = ""  # keeps the children whose name holds it
    expression: str = ""
    frame: int = 0


@message(-103)
class SendTable(Reply):
    children: list[Variable]
    total: int


@record
class Picture:
    width: int
    height: int
    rgba: bytes


@message(-109)
class DebugPointerInfoRequest(Request):
    stop: int
    handle: int
    width: int = 0  # the most pixels that a picture may have; 0 for none
    height: int = 0
    expression: str = ""
    frame: int = 0


@message(-110)
class DebugPointerInfo(Reply):
    summary: str
    fields: list[Variable]
    picture: Picture | None = None


@message(-230)
class Evaluate(Request):
    stop: int
    frame: int
    text: str
    statements: bool = False  # otherwise one expression
    passive: bool = False  # refuse anything that would run the game's code, as a hover must
    is_typed: bool = False  # at a prompt, so its value becomes `_`


@message(-231)
class Evaluated(Reply):
    result: Variable | None = None  # None after statements


@message(-232)
class Complete(Request):
    stop: int
    frame: int
    text: str  # up to the cursor


@message(-233)
class Completions(Reply):
    prefix: str  # the end of `text` that each name replaces
    names: list[str]


@message(-235)
class RequestTasks(Request):
    stop: int


@message(-236)
class SendTasks(Reply):
    """asyncio's that have not ended."""

    tasks: list[tuple[str, str, str, int, bool]]  # name, function, file, line, and whether it is running
    total: int


@message(-234)
class Cancel(Message):
    """Interrupts the request that is running the game's code."""
