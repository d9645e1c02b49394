"""Looks at its classes and saves them, before a watch and during one."""

import abc
import dataclasses
import inspect
import traceback

import cloudpickle
import dill


class Plain:
    def hurt(self):
        self.hp -= 1


class Own(Plain):
    def __setattr__(self, name, value):
        super().__setattr__(name, value)


class Heir(Own, abc.ABC):
    pass


@dataclasses.dataclass
class Data(Plain):
    hp: int = 0


def look(it):
    kind, names = type(it), vars(type(it))
    kind.late = 1
    seen = [repr(names), list(names.items()), dict(names), names.copy(), names | {}, list(reversed(names))]
    seen += [len(names), "__delattr__" in names, names.get("__setattr__"), type(names), dir(it), list(held)]
    seen += [kind.__setattr__, kind.__delattr__, inspect.getattr_static(kind, "__setattr__")]
    del kind.late
    try:
        del it.mana
    except AttributeError as error:
        seen.append([each.name for each in traceback.extract_tb(error.__traceback__)])
    return [*seen, cloudpickle.dumps(it), dill.dumps(it)]


held = vars(Plain)
everyone = plain, own, heir, data = Plain(), Own(), Heir(), Data()
for each in everyone:
    each.hp = 5
    look(each)  # the first save leaves notes in a class
before = list(map(look, everyone))
after = list(map(look, everyone))  # @ready
print([n for old, new in zip(before, after, strict=True) for n, it in enumerate(old) if it != new[n]])
for each in everyone:
    each.hp = 4  # @write
