"""The variables that go into each argument of a call, read from the bytecode that leads straight to it."""

import dis
from types import CodeType
from typing import NamedTuple

_PASSED_OVER = ("NOP", "RESUME", "EXTENDED_ARG", "KW_NAMES", "NOT_TAKEN")


class Chain(NamedTuple):
    """A variable and its attributes, as in `enemy.rect.x`."""

    is_local: bool
    name: str
    attributes: tuple[str, ...] = ()


Chains = tuple[Chain, ...]


def arguments_of(code: CodeType, offset: int) -> list[Chains]:
    """What is subtracted is left out: in `tile.x - player.x`, the player is only the camera."""
    steps = [each for each in dis.get_instructions(code) if each.offset <= offset]
    start = max(at for at, each in enumerate(steps) if each.is_jump_target or not at)
    *before, call = steps[start:]
    if call.opname == "CALL" and before and before[-1].opname == "PRECALL":
        call = before.pop()
    if call.opname not in ("PRECALL", "CALL", "CALL_KW"):
        return []
    stack = _Stack()
    for step in before:
        stack.follow(step)
    stack.take(call.opname == "CALL_KW")
    return stack.take(call.argval)


class _Stack:
    """Python's, with the chains that each value comes from. Nothing is known of what was there at first."""

    def __init__(self) -> None:
        self._values: list[Chains] = []
        self._assigned: dict[str, Chains] = {}
        self._is_open = False  # the top value is its last chain, and not just made from that

    def take(self, count: int) -> list[Chains]:
        return [self._values.pop() if self._values else () for _ in range(count)][::-1]

    def follow(self, step: dis.Instruction) -> None:
        name = step.opname
        if name in _PASSED_OVER:
            return
        effect = dis.stack_effect(step.opcode, step.arg, jump=False)
        was_open, self._is_open = self._is_open, False
        if name.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME")):
            names = step.argval if type(step.argval) is tuple else (step.argval,)
            self._values += [()] * (effect - len(names))
            for each in names:
                self._load(each, is_local=name.startswith(("LOAD_FAST", "LOAD_DEREF")))
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            if was_open:
                *others, last = self._values.pop()
                self._values.append((*others, last._replace(attributes=(*last.attributes, step.argval))))
            self._values += [()] * effect
            self._is_open = was_open and not effect
        elif name == "STORE_FAST_LOAD_FAST":
            self._store(step.argval[0])
            self._load(step.argval[1], is_local=True)
        elif name.startswith(("STORE_FAST", "STORE_DEREF", "STORE_GLOBAL", "STORE_NAME")):
            for each in step.argval if type(step.argval) is tuple else (step.argval,):
                self._store(each)
        elif name.startswith(("STORE_", "DELETE_", "FOR_ITER", "YIELD_")):
            self._values, self._assigned = [], {}
        else:
            self._compute(step, effect)

    def _compute(self, step: dis.Instruction, effect: int) -> None:
        name = step.opname
        if name.startswith("POP_"):
            self.take(-effect)
        elif name == "SWAP":
            first, *between, last = self.take(step.argval)
            self._values += [last, *between, first]
        elif name == "UNPACK_SEQUENCE":
            self._values += self.take(1) * step.argval
        elif effect > 0:
            self._values += [()] * effect
        else:
            operands = self.take(1 - effect)
            if name == "UNARY_NEGATIVE" or (name == "BINARY_OP" and step.argrepr in ("-", "-=")):
                operands.pop()
            self._values.append(tuple(dict.fromkeys(chain for each in operands for chain in each)))

    def _load(self, name: str, *, is_local: bool) -> None:
        self._values.append((*self._assigned.get(name, ()), Chain(is_local, name)))
        self._is_open = True

    def _store(self, name: str) -> None:
        """The chains that began with this variable would now lead to something else."""

        def others(chains: Chains) -> Chains:
            return tuple(each for each in chains if each.name != name)

        self._assigned[name] = self.take(1)[0]
        self._assigned = {each: others(chains) for each, chains in self._assigned.items()}
        self._values = [others(each) for each in self._values]
