"""Seeded random programs that use every kind of statement, and always end."""

import random

PRELUDE = """\
import asyncio
import contextlib


def note(*values):
    print(*values)
    return values[0]
"""
SIMPLE = [
    "n += 1",
    "n = note(n)",
    "n = (\n    n\n    + note(\n        1,\n    )\n)",
    "pass",
    "# a comment\n\nnote(n); n += 2",
    "note([k * n for k in range(2)])",
    "note(sum(k for k in range(2)))",
    "note((lambda k: k + 1)(n))",
    "if n % 2: n += 1",
    "for k in range(2): n += k",
    "assert n >= 0, 'never'",
    "if n % 7 == 0:\n    raise KeyError(n)",
    "if n % 11 == 0:\n    return",
    "class Thing:\n    size = 2\n\n    def __init__(self):\n        self.__n = self.size\nThing()",
]
COMPOUND = [
    "if n % 2:\n{block}\nelif (\n    n % 3\n):\n{block}\nelse:\n{block}",
    "for k in range(2):\n{loop}\nelse:\n{block}",
    "for k in (\n    1,\n    2,\n):\n{loop}",
    "left{id} = 2\nwhile left{id}:\n    left{id} -= 1\n{loop}",
    "left{id} = 3\nwhile True:\n    left{id} -= 1\n    if not left{id}:\n        break\n{loop}",
    "try:\n{block}\nexcept KeyError as error:\n{block}\nelse:\n{block}",
    "try:\n{block}\nfinally:\n    n += 1\n    note('finally')",
    "with contextlib.suppress(KeyError):\n{block}",
    "with (\n    contextlib.nullcontext(),\n    contextlib.nullcontext(),\n):\n{block}",
    "match n % 3:\n    case 0:\n        n += 1\n    case 1 if n:\n        note(n)\n    case _:\n        pass",
    "def inner{id}():\n    nonlocal n\n{function}\ninner{id}()",
    "def waves{id}(n):\n    yield n\n{function}\n    yield n\nnote(list(waves{id}(n)))",
]
JUMPS = ["if n % 2:\n    continue", "if n % 5 == 0:\n    break", "n += 1\ncontinue"]


def _indented(text):
    return "\n".join("    " + line for line in text.splitlines())


class _Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.count = 0

    def block(self, depth, in_loop=False):
        return _indented("\n".join(self.statement(depth, in_loop) for _ in range(self.chance.randint(1, 3))))

    def statement(self, depth, in_loop):
        if not depth or self.chance.random() < 0.5:
            return self.chance.choice(SIMPLE + JUMPS * 2 * in_loop)
        self.count += 1
        text = self.chance.choice(COMPOUND).replace("{id}", str(self.count))
        for hole, loops in (("{block}", in_loop), ("{loop}", True), ("{function}", False)):
            while hole in text:
                text = text.replace(hole, self.block(depth - 1, loops), 1)
        return text


def program(seed, functions=25):
    writer, parts = _Writer(seed), [PRELUDE]
    for number in range(functions):
        is_async = number % 5 == 4
        head = "async def" if is_async else "def"
        pause = "\n    await asyncio.sleep(0)" * is_async
        call = f"asyncio.run(f{number}(n))" if is_async else f"f{number}(n)"
        parts.append(f'{head} f{number}(n):\n    """Number {number}."""{pause}\n{writer.block(3)}\n')
        parts.append(f"for n in range(1, 4):\n    with contextlib.suppress(KeyError):\n        {call}\n")
    return "\n\n".join(parts)
