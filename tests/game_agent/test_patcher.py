import sys
from itertools import permutations
from types import SimpleNamespace

import pytest

from hitstop.game_agent.runtime.hooks import Hook
from hitstop.game_agent.runtime.patcher import Patcher


@pytest.mark.parametrize("order", list(permutations("abc")), ids="".join)
def test_patches_on_one_function_can_be_undone_in_any_order(order):
    owner = SimpleNamespace(call=(original := lambda: ""))
    patchers = {name: Patcher() for name in "abc"}
    for name, patcher in patchers.items():
        patcher.wrap(owner, "call", lambda inner, name=name: inner() + name)
    for name in order:
        patchers.pop(name).undo()
        assert owner.call() == "".join(patchers)
    assert owner.call is original


def test_what_the_game_has_replaced_since_stays():
    owner, patcher = SimpleNamespace(value=1), Patcher()
    patcher.replace(owner, "value", 2)
    owner.value = 3
    patcher.undo()
    assert owner.value == 3


def test_a_second_listener_does_not_replace_the_first(tmp_path, monkeypatch):
    (tmp_path / "heard_twice.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    patcher, heard, finders = Patcher(), [], list(sys.meta_path)
    for name in "ab":
        patcher.audit("game.event", lambda name=name: heard.append(name))
        patcher.after_import("heard_twice", lambda _, name=name: heard.append(name.upper()))
    sys.audit("game.event")
    __import__("heard_twice")
    patcher.undo()
    sys.audit("game.event")
    assert (heard, sys.meta_path) == (list("abAB"), finders)


def test_a_sleeping_listener_keeps_its_place_and_stays_gone_after_undo():
    hook, patcher, heard = Hook(), Patcher(), []
    hook.add(lambda: heard.append("first"))
    wake = patcher.listen_later(hook, lambda: heard.append("second"))
    hook.add(lambda: heard.append("third"))
    hook()
    assert heard == ["first", "third"]
    wake()
    wake()
    hook()
    assert heard[2:] == ["first", "second", "third"]
    patcher.undo()
    wake()
    hook()
    assert heard[5:] == ["first", "third"]
