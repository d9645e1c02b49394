"""Each edit is right, refused, or named in the report. In a text, «old|new» is what the edit changes."""

from dataclasses import dataclass

import pytest

from support.edited_module import versions


@dataclass
class Edit:
    text: str
    expression: str
    value: object
    play: str = ""  # what the game has done by the time of the reload
    waits: str = ""  # in the report; without it nothing may wait
    refusal: str = ""


COMPILER = """
        class compiled:
            def __init__(self, function): self.__wrapped__, self.result = function, function()
            def __call__(self): return self.result
"""

FUNCTIONS = {
    "rows of a dict of lambdas are swapped and edited": Edit(
        """
        ACTIONS = {
            «"save": lambda: "saved"|"wipe": lambda: "wiped!"»,
            «"wipe": lambda: "wiped"|"save": lambda: "saved!"»,
        }
        """,
        "button(), [call() for call in ACTIONS.values()]",
        ("saved!", ["wiped!", "saved!", "modded"]),
        "button = ACTIONS['save']; ACTIONS['mod'] = lambda: 'modded'",
    ),
    "labelled lambdas on one line are swapped and edited": Edit(
        """
        def menu():
            return [«("save", lambda: 1), ("wipe", lambda: 2)|("wipe", lambda: 4), ("save", lambda: 3)»]
        """,
        "[(label, call()) for label, call in rows]",
        [("save", 3), ("wipe", 4)],
        "rows = menu()",
    ),
    "lambdas with no label are swapped and edited": Edit(
        """
        def menu():
            return zip([«"save", "wipe"|"wipe", "save"»], [«lambda: 1, lambda: 2|lambda: 4, lambda: 3»])
        """,
        "rows['save'](), dict(menu())['save']()",
        (1, 3),
        "rows = dict(menu())",
        waits="a stored menu.<lambda> from the old line 3 keeps its code",
    ),
    "bare lambdas are swapped": Edit(
        "CALLS = [«lambda: 1, lambda: 2|lambda: 2, lambda: 1»]",
        "stored(), CALLS[0](), CALLS[1] is stored",
        (1, 2, True),
        "stored = CALLS[0]",
    ),
    "bare lambdas are swapped and edited": Edit(
        "CALLS = [«lambda: 1, lambda: 2|lambda: 20, lambda: 10»]",
        "stored(), CALLS[0]()",
        (1, 20),
        "stored = CALLS[0]",
        waits="a stored <lambda>",
    ),
    "a row gives way to another": Edit(
        'ACTIONS = {«"save": lambda: 1|"wipe": lambda: 2»}',
        "button(), list(ACTIONS)",
        (1, ["wipe"]),
        "button = ACTIONS['save']",
        waits="a stored <lambda>",
    ),
    "a lambda in a lambda": Edit(
        "add = lambda a: lambda b=«1|2»: a + b * «1|10»", "stored(), add(2)()", (21, 22), "stored = add(1)"
    ),
    "an edit inside a lambda does not make its holder again": Edit(
        """
        class Button:
            def __init__(self, call): self.call, self.clicks = call, 0
        button = Button(lambda: «1|2»)
        """,
        "button.call(), button.clicks",
        (2, 5),
        "button.clicks = 5",
    ),
    "overload stubs come": Edit(
        """
        from typing import overload
        «|@overload
        def size(a: int) -> int: ...
        @overload
        def size(a: str) -> str: ...»
        def size(a): return a * «2|3»
        """,
        "stored(1), size is stored",
        (3, True),
        "stored = size",
    ),
    "the branches of an if are swapped": Edit(
        """
        SAFE = True
        if «SAFE|not SAFE»:
            def act(): return «"save"|"wipe!"»
        else:
            def act(): return «"wipe"|"save!"»
        """,
        "stored(), act()",
        ("save!", "save!"),
        "stored = act",
    ),
    "the branches of an if are swapped under another test": Edit(
        """
        MODE = 1
        if «MODE == 1|MODE != 1»:
            def act(): return «"save"|"wipe!"»
        else:
            def act(): return «"wipe"|"save!"»
        """,
        "stored(), act()",
        ("save", "save!"),
        "stored = act",
        waits="what has stored the old act keeps that",
    ),
    "a constant turns an if": Edit(
        """
        HARD = «False|True»
        if HARD:
            SPEED = 9
            def aim(): return "head"
        else:
            SPEED = 1
            def aim(): return "feet"
            def hint(): pass
        """,
        "SPEED, aim(), 'hint' in globals()",
        (9, "head", False),
    ),
    "an outer function's parameters trade names": Edit(
        """
        def make(«a, b|b, a»):
            def gap(): return «a - b|b - a»
            return gap
        """,
        "stored(), make(5, 3)()",
        (2, 2),
        "stored = make(5, 3)",
        waits="make.gap needs values from the call that made it",
    ),
    "an outer function's variables trade names": Edit(
        """
        def make(pair):
            «a, b|b, a» = pair
            return lambda: «a - b|b - a»
        """,
        "stored()",
        2,
        "stored = make((5, 3))",
        waits="needs values from the call that made it",
    ),
    "two functions trade names": Edit(
        """
        def «a|b»(): return "save"
        def «b|a»(): return "wipe"
        BUTTON = «a|b»
        """,
        "stored(), BUTTON(), a()",
        ("save", "save", "wipe"),
        "stored = BUTTON",
        waits="what has stored the old a keeps that",
    ),
    "handlers of one name are swapped and edited": Edit(
        """
        HANDLERS = []
        def on(name): return lambda function: HANDLERS.append((name, function))
        @on(«"save"|"wipe"»)
        def handler(): return «1|4»
        @on(«"wipe"|"save"»)
        def handler(): return «2|3»
        """,
        "[(name, call()) for name, call in HANDLERS]",
        [("save", 3), ("wipe", 4)],
    ),
    "a registered function goes": Edit(
        """
        HANDLERS = []
        «@HANDLERS.append
        def hit(): pass|»
        """,
        "len(HANDLERS)",
        1,
        waits="a stored hit",
    ),
    "the last of two definitions goes": Edit("def f(): return 1\n«def f(): return 2|»", "f()", 1),
    "a property loses its setter": Edit(
        """
        class Body:
            @property
            def hp(self): return 1
            «@hp.setter
            def hp(self, hp): pass|»
        """,
        "Body().hp, Body.hp.fset",
        (1, None),
    ),
    "a compiled body": Edit(
        COMPILER + "        @compiled\n        def step(): return «1|2»",
        "step()",
        1,
        waits="what `compiled` made of step may keep the old code",
    ),
    "a constant in a compiled body": Edit(
        COMPILER + "        G = «1|2»\n        @compiled\n        def step(): return G",
        "step()",
        1,
        waits="what `compiled` made of step may keep the old code or values",
    ),
    "a function that is compiled by a call": Edit(
        COMPILER + "        def plain(): return «1|2»\n        step = compiled(plain)",
        "step()",
        1,
        waits="`step = compiled(plain)` is not run again, and may keep the old code",
    ),
    "annotations": Edit(
        "def f(a: «int|str»)«| -> int»: pass", "f.__annotations__", {"a": str, "return": int}
    ),
    "the annotation that a dispatcher has read": Edit(
        """
        import functools
        @functools.singledispatch
        def size(value): return 0
        @size.register
        def one(value: «int|str»): return 1
        """,
        "size(1)",
        1,
        waits="`size.register` does not see the new annotations of one",
    ),
    "a call that has begun defines a function": Edit(
        """
        def script(a, b):
            yield
            yield lambda: «a|b»
        """,
        "next(running)()",
        1,
        "running = script(1, 2); next(running)",
        waits="script.<lambda> is defined by a call that has begun",
    ),
    "a cache of what has changed": Edit(
        """
        import functools
        def base(): return «1|2»
        @functools.cache
        def cost(): return base()
        """,
        "cost()",
        1,
        "cost()",
        waits="cost keeps the results in its cache",
    ),
    "a decorator's own body": Edit(
        """
        def tag(function):
            function.tag = «1|2»
            return function
        @tag
        def hit(): pass
        """,
        "hit.tag",
        1,
        waits="hit keeps what it got from the old tag",
    ),
    "a method comes to a class in a function": Edit(
        """
        def make():
            class Part:
                def a(self): return «1|2»
                «|def b(self): pass»
            return Part()
        """,
        "part.a(), hasattr(part, 'b')",
        (2, False),
        "part = make()",
        waits="a Part that exists takes only the changes in its methods' bodies",
    ),
}

VALUES = {
    "the docstring of the module": Edit("'«Old|New» rules.'", "__doc__", "New rules."),
    "a list that a later line fills": Edit(
        'LEVELS = [«"a"|"b", "c"»]\nLEVELS.append("boss")',
        "LEVELS",
        ["b", "c", "boss", "mod"],
        "LEVELS += ['mod']",
    ),
    "a list from a call that a later line fills": Edit(
        'def load(name): return [name]\nLEVELS = load(«"a"|"b"»)\nLEVELS.append("boss")',
        "LEVELS",
        ["b", "boss"],
    ),
    "a constant is drawn out of a call": Edit(
        "«|SIZE = 1»\nlog = bytearray(«1|SIZE»)", "log", bytearray(b"x"), "log[:] = b'x'"
    ),
    "the later line": Edit('LEVELS = ["a"]\nLEVELS.append(«"boss"|"king"»)', "LEVELS", ["a", "king"]),
    "a list that a loop and a call fill": Edit(
        """
        LEVELS = [«"a"|"b"»]
        for n in range(2): LEVELS.append(n)
        LEVELS.append(type(1))
        """,
        "LEVELS",
        ["b", 0, 1, int],
        waits="`for n in range(2):` does not get the new LEVELS",
    ),
    "a list that the game has taken from": Edit(
        "DECK = [1, 2, «3|4, 5»]", "DECK", [2, 3], "DECK.pop(0)", waits="the game has changed it"
    ),
    "objects in a list stay when another comes": Edit(
        "FOES = [«|bytearray(3), »bytearray(1), bytearray(2)]",
        "list(map(len, FOES)), FOES[1] is first",
        ([3, 1, 2], True),
        "first = FOES[0]",
    ),
    "one key of a dict": Edit(
        'STATE = {"score": 0, "speed": «1|2», "log": bytearray()«, "old": 1|»}',
        "STATE",
        {"score": 500, "speed": 2, "log": bytearray(b"x"), "name": "Al"},
        "STATE.update(score=500, name='Al'); STATE['log'] += b'x'",
    ),
    "a set": Edit("SEEN = {1, «2|3»}", "sorted(SEEN)", [1, 3, 9], "SEEN.add(9)"),
    "a container that an object holds": Edit(
        "KEYS = [«1|2»]", "KEYS, held", ([2], [[1]]), "held = [KEYS]", waits="what has stored the old KEYS"
    ),
    "an assignment moves into a try": Edit(
        "«score = 0|try:\n    score = 0\nexcept NameError:\n    pass»", "score", 500, "score = 500"
    ),
    "an assignment moves into an if": Edit("«|if __name__: »score = 0", "score", 500, "score = 500"),
    "one of a pair": Edit("score, speed = 0, «1|2»", "score, speed", (500, 2), "score = 500"),
    "one of an unpacked pair": Edit("score, speed = [0] + [«1|2»]", "score, speed", (500, 2), "score = 500"),
    "a chain grows": Edit("score = «|bonus = »0", "score, bonus", (500, 0), "score = 500"),
    "an annotation comes": Edit("score«|: int» = 0", "score", 500, "score = 500"),
    "a constant is drawn out": Edit("«|START = 0»\nscore = «0|START»", "score", 500, "score = 500"),
    "a call gives the same value": Edit(
        "def start(): return 0\nscore = «0|start()»", "score", 500, "score = 500"
    ),
    "an import grows": Edit("from math import pi«|, e»", "pi, round(e)", (3, 3), "pi = 3"),
    "a new import is overridden": Edit("«|from math import *»\npi = 3", "pi, floor(e)", (3, 2)),
    "a fallback for an import": Edit(
        "try:\n    import absent\n    FAST = «1|2»\nexcept ImportError:\n    FAST = «3|4»", "FAST", 4
    ),
    "a fallback for a call": Edit(
        "try:\n    best = int(open('none').read())\nexcept OSError:\n    best = «0|1»",
        "best",
        500,
        "best = 500",
        waits="only a new run could tell",
    ),
    "a new try": Edit("\n«|try:\n    best = open('none')\nexcept OSError:\n    best = 7»", "best", 7),
    "a value made in two steps": Edit(
        "name = type(«1|''»)\nname = name.__name__ + '!'\nsize = 1\nsize += «1|2»", "name, size", ("str!", 3)
    ),
    "a value that a later line replaces": Edit(
        "A = 1\nB = A + «1|2»\nA = 10", "B", 2, waits="line 3 changes A after it"
    ),
    "a value that is read before a later line replaces it": Edit(
        "A = «1|2»\nB = A\nA = 10", "A, B", (10, 1), waits="`B = A` does not get the new A"
    ),
    "a default that reads what a later line replaces": Edit(
        "A = 1\ndef f(x=A«| + 1»): return x\nA = 10", "f()", 1, refusal="line 3 changes A after it"
    ),
    "a key that the game has changed goes": Edit(
        "S = {«'score'|'points'»: 0}",
        "S",
        {"points": 0, "score": 9},
        "S['score'] = 9",
        waits="the game has changed it",
    ),
    "a name that is deleted": Edit("A = «1|2»\ndel A", "'A' in globals()", False, waits="line 2 changes A"),
    "two names of one list": Edit("A = B = [«1|2»]", "B, B is A", ([2], True)),
    "a list in a tuple": Edit("A = (1, [«1|2»])", "A", (1, [2, 5]), "A[1].append(5)"),
    "a line comes for what the game has set": Edit(
        "\n«|best = 0»", "best", 500, "best = 500", waits="best keeps the value that it had"
    ),
    "a class's value is set from outside": Edit(
        "class P:\n    a = «1|5»\n    b = 1\nP.a = 2\nP.b = «2|3»\nC = P.b * 2", "P.a, C", (2, 6)
    ),
    "a value that a loop adds to": Edit(
        "total = «0|1»\nfor n in range(3): total += n", "total", 3, waits="not all that made it can run again"
    ),
    "what derives from a constant": Edit(
        """
        from dataclasses import dataclass
        TILE = «8|9»
        WIDTH = TILE * 10
        SIZES = {"big": [WIDTH, TILE]}
        class Body:
            size = TILE
            __gap = size + 1
            def gap(self, more=size): return self.__gap + more
        @dataclass
        class Shot:
            range: int = Body.size
        def snap(step=WIDTH, seen=[]): return step, seen
        """,
        "SIZES, Body().gap(), Shot().range, snap()",
        ({"big": [90, 9]}, 19, 9, (90, [1])),
        "snap()[1].append(1)",
    ),
    "state that began as a constant": Edit(
        "MOST = «10|20»\nhp = MOST",
        "hp",
        7,
        "hp = 7",
        waits="hp stays as it is, since the game has changed it",
    ),
    "an object made from a constant": Edit(
        "SIZE = «1|2»\nscreen = bytearray(SIZE)",
        "len(screen)",
        1,
        waits="screen keeps what it got from the old SIZE",
    ),
    "a value from a function that reads a constant": Edit(
        "TILE = «1|2»\ndef size(): return TILE\nSIZE = size()",
        "SIZE",
        1,
        waits="SIZE keeps what it got from the old size",
    ),
    "a name is changed": Edit(
        "«score|points» = 0",
        "score, points",
        (500, 0),
        "score = 500",
        waits="score stays, though no line sets it",
    ),
    "a dict that holds itself is edited": Edit(
        'ROOM = {"size": «1|2»}\nROOM["exit"] = ROOM\nSPEED = «1|2»',
        'ROOM["size"], ROOM["exit"] is ROOM, SPEED',
        (1, True, 2),
        waits="ROOM stays as it is, since it holds itself",
    ),
    "a list that holds itself is new": Edit(
        "A = 1«|\nRING = [1]\nRING.append(RING)»", "RING[0], RING[1] is RING", (1, True)
    ),
    "a list comes to hold itself": Edit(
        "RING = [1]«|\nRING.append(RING)»", "RING[:2], RING[2] is RING", ([1, 5], True), "RING.append(5)"
    ),
    "an item beside a list that holds itself is edited": Edit(
        "MAP = [[], «1|2»]\nMAP[0].append(MAP[0])", "MAP[1], MAP[0][0] is MAP[0]", (2, True)
    ),
    "a call goes": Edit("import gc\n«gc.enable()|»", "1", 1, waits="`gc.enable()` is gone"),
    "calls are swapped": Edit(
        "import gc\n«gc.isenabled()|gc.enable()»\n«gc.enable()|gc.isenabled()»", "1", 1, waits="has moved"
    ),
}

CLASSES = {
    "a key of a TypedDict": Edit(
        """
        import typing
        class Save(typing.TypedDict):
            «hp|health»: int
        """,
        "list(Save.__annotations__)",
        ["hp"],
        waits="the annotation of Save.health stays",
    ),
    "a default of a slotted dataclass": Edit(
        """
        from dataclasses import dataclass
        @dataclass(slots=True)
        class Shot:
            range: int = «1|2»
        """,
        "shot.range, Shot().range",
        (7, 2),
        "shot = Shot(7)",
        waits="live Shot objects keep their range",
    ),
    "a dataclass's factory and docstring": Edit(
        """
        from dataclasses import dataclass, field
        @dataclass
        class Shot:
            '«a|b»'
            path: list = field(default_factory=lambda: [«1|2»])
        """,
        "Shot().path, Shot.__doc__",
        ([2], "b"),
    ),
    "a mutable default of a dataclass": Edit(
        "import dataclasses\n@dataclasses.dataclass\nclass Shot:\n    path: list = «None|[]»",
        "Shot().path, Shot.path",
        (None, None),
        refusal="needs a factory",
    ),
    "a default in attrs": Edit(
        """
        import attrs
        @attrs.define
        class Shot:
            range: int = «1|2»
            def far(self): return self.range * «1|10»
        """,
        "shot.far(), Shot().range",
        (70, 1),
        "shot = Shot(7)",
        waits="Shot.range stays as it was, since it was built into the class",
    ),
    "a default that a base class takes away": Edit(
        """
        class Model:
            def __init_subclass__(cls):
                cls.__model_fields__ = {"range": cls.range}
                del cls.range
        class Shot(Model):
            range: int = «1|2»
        """,
        "Shot.__model_fields__, hasattr(Shot, 'range')",
        ({"range": 1}, False),
        waits="Shot.range stays as it was",
    ),
    "a field comes to attrs": Edit(
        "import attrs\n@attrs.define\nclass Shot:\n    range: int\n    «|fuel: int = 2»",
        "Shot(1).range",
        1,
        refusal="the fields of Shot cannot change",
    ),
    "__post_init__ comes": Edit(
        """
        from dataclasses import dataclass
        @dataclass
        class Shot:
            range: int = 1
            «|def __post_init__(self): self.range *= 2»
        """,
        "hasattr(Shot, '__post_init__')",
        False,
        refusal="the steps around `__init__` of Shot cannot change",
    ),
    "an enum's member derives from a constant": Edit(
        "import enum\nTILE = «1|2»\nclass Size(enum.Enum):\n    ONE = TILE",
        "Size.ONE.value",
        1,
        waits="Size.ONE stays as it was",
    ),
    "new attributes with plain values": Edit(
        """
        «|TOP = 3»
        class Body:
            def __init__(self«|, mass=4»):
                self.hp = 10
                «|self.dash, self.__top = 0, TOP * 2»
                «|self.mass = mass»
                self.reset()
            def reset(self): «pass|self.trail: list = []»
            def state(self): return self.hp«|, self.dash, self.__top, self.mass, self.trail»
        class Boss(Body): pass
        """,
        "a.state(), b.trail is a.trail",
        ((7, 0, 6, 4, []), False),
        "a, b = Boss(), Body(); a.hp = 7",
    ),
    "a new attribute from an argument": Edit(
        "x = 1\nclass Body:\n    def __init__(self, x): «pass|self.start = x»\n    def f(self): return «1|2»",
        "body.f()",
        1,
        "body = Body(5)",
        refusal="1 live Body object would lack start, since `self.start = x` gives no plain value",
    ),
    "such an attribute with no live object": Edit(
        "class Body:\n    def __init__(self, x): «pass|self.start = x»", "Body(5).start", 5
    ),
    "such an attribute with a default in the class": Edit(
        "class Body:\n    «|start = 0»\n    def __init__(self, x): «pass|self.start = x»",
        "body.start",
        0,
        "body = Body(5)",
        waits="will read start from the class",
    ),
    "a new attribute with no slot": Edit(
        "class Body:\n    __slots__ = ('x',)\n    def __init__(self): self.x = 0«|; self.y = 0»",
        "body.x",
        0,
        "body = Body()",
        refusal="cannot take y",
    ),
    "a failure takes a new attribute back": Edit(
        "class Body:\n    def __init__(self, x): «pass|self.a = 0; self.b = x»",
        "vars(body)",
        {},
        "body = Body(5)",
        refusal="would lack b",
    ),
    "a new attribute in another method": Edit(
        "class View:\n    def setup(self): «pass|self.wind = 0»",
        "vars(view)",
        {},
        "view = View()",
        waits="live View objects lack wind until setup runs",
    ),
    "a constant that objects have copied": Edit(
        "SPEED = «1|2»\nclass Body:\n    def __init__(self): self.speed = SPEED",
        "body.speed, Body().speed",
        (1, 2),
        "body = Body()",
        waits="live Body objects keep their speed",
    ),
    "a class's value that objects have copied": Edit(
        "class Body:\n    most = «1|2»\n    def __init__(self): self.hp = self.most",
        "body.hp",
        1,
        "body = Body()",
        waits="live Body objects stay as the old code made them",
    ),
    "a lambda that objects hold": Edit(
        "class Body:\n    def __init__(self): self.call = lambda: «1|2»", "body.call()", 2, "body = Body()"
    ),
    "a class's value from the module's of that name": Edit(
        "size = «1|2»\nclass Body:\n    size = size",
        "Body.size",
        1,
        waits="is not run again with the new size",
    ),
    "a cached property": Edit(
        "import functools\nclass Level:\n    @functools.cached_property\n    def area(self): return «1|2»",
        "level.area, Level().area",
        (1, 2),
        "level = Level(); level.area",
        waits="live Level objects keep their area",
    ),
    "a class is renamed": Edit(
        "class «Foe|Enemy»: pass",
        "type(foe).__name__",
        "Foe",
        "foe = Foe()",
        refusal="the class Foe cannot go",
    ),
}
NAMED = "from collections import namedtuple\n"
MADE_BY_CALLS = {
    "a named tuple gains a field": Edit(
        NAMED + "Spot = namedtuple('Spot', «'x y'|'x y z'»)",
        "len(spot), Spot._fields",
        (2, ("x", "y", "z")),
        "spot = Spot(1, 2)",
        waits="objects and subclasses of the old Spot keep that class (line 2)",
    ),
    "an enum that a call makes gains a member": Edit(
        "import enum\nSide = enum.Enum(«'Side', 'left'|'Way', 'left right'»)",
        "side is Side.left",
        False,
        "side = Side.left",
        waits="the old Side keep that class",
    ),
    "a class in a table is made again": Edit(
        "KINDS = {'foe': type('Foe', (), {'hp': «1|2»})}",
        "foe.hp, KINDS['foe'].hp",
        (1, 2),
        "foe = KINDS['foe']()",
        waits="the old Foe keep that class",
    ),
    "a base that a call makes gains a field": Edit(
        NAMED + "class Spot(namedtuple('Spot', «'x y'|'x y z'»)): pass",
        "repr(spot)",
        "Spot(x=1, y=2)",
        "spot = Spot(1, 2)",
        refusal="the fields of Spot cannot change",
    ),
    "another name for a class turns to another": Edit("Number = «int|float»", "Number(1)", 1.0),
}
REPORTS = {
    "a failure after a call": Edit(
        "played = []\ndef play(): played.append(1)\n«|sound = play()\nbad = 1 / 0»",
        "played, 'sound' in globals()",
        ([1], False),
        refusal="taken back, but whatever `sound = play()` (line 3) did besides assigning stays done",
    ),
    "a failure after a default's call": Edit(
        "played = []\ndef play(a=«0|played.append(1)»): pass\n«|bad = 1 / 0»",
        "played",
        [1],
        refusal="whatever `played.append(1)` (line 2) did",
    ),
    "a failure after plain values": Edit(
        "size = «1|max(2, 3)\nbad = 1 / 0»", "size", 1, refusal="by zero; the game is as it was"
    ),
    "an edit in an else that only a run could choose": Edit(
        "import os\nif os.path.exists('x'):\n    SPEED = 1\nelse:\n    SPEED = «2|3»",
        "SPEED",
        2,
        waits="is taken (line 5)",
    ),
    "an else that reads a changed constant": Edit(
        "import os\nTOP = «2|3»\nif os.path.exists('x'):\n    SPEED = 1\nelse:\n    SPEED = TOP",
        "SPEED",
        2,
        waits="is taken (line 6)",
    ),
}
EDITS = FUNCTIONS | VALUES | CLASSES | MADE_BY_CALLS | REPORTS


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_right_refused_or_named(modules, name):
    edit = EDITS[name]
    old, new = versions(edit.text)
    live = modules(old)
    live.play(edit.play)
    if edit.refusal:
        assert edit.refusal in live.refusal(new)
    else:
        waits = live.reload(new).partition("waits: ")[2]
        assert edit.waits in waits if edit.waits else not waits
    assert live.value(f"repr(({edit.expression}))") == repr(repr(edit.value))


def test_other_files_follow_a_constant(modules):
    settings = modules("TILE = 8\n")
    middle = modules(f"from {settings.name} import TILE\nWIDTH = TILE * 10\nscreen = bytearray(WIDTH)\n")
    last = modules(
        f"import {middle.name} as sizes\nclass Map:\n    half = sizes.WIDTH // 2\n"
        "def snap(step=sizes.TILE): return step\n"
    )
    report = settings.reload("TILE = 9\n")
    assert last.value("Map.half, snap(), len(sizes.screen)") == "(45, 9, 80)"
    assert f"waits: screen keeps what it got from the old WIDTH ({middle.file.name}:3)" in report


def test_what_an_earlier_reload_left_behind_is_named_again(modules):
    text = "def make(a, b):\n    return lambda: {}\ndef waves():\n    yield {}\n".format
    live = modules(text("a", 1))
    live.play("stored, wave = make(1, 2), waves()")
    live.reload(text("b", 2))
    report = live.reload(text("b + 1", 3))
    assert "a stored make.<lambda> from an earlier text keeps its code" in report
    assert "waves has a live generator" in report


def test_a_game_that_has_frozen_its_objects_is_refused(modules):
    live = modules("import gc\ndef speed(): return 1\n")
    live.play("gc.freeze()")
    refusal = live.refusal("import gc\ndef speed(): return 2\n")
    live.play("gc.unfreeze()")
    assert "gc.unfreeze()" in refusal
