"""What is not recorded is told when a replay meets it, and named when one departs."""

import sys

from support.replay import record, replay, write_game


def test_the_past_tells_of_what_it_may_show_otherwise(start_host, tmp_path):
    text = """
        import ctypes, gc, threading, weakref
        from hitstop.game_agent import tick
        class Thing:
            pass
        def add_cycle(things):
            things.add(thing := Thing())
            thing.itself = thing
        counted = weakref.WeakSet()
        asked = weakref.WeakSet()
        collected = weakref.WeakSet()
        kept = {Thing(), Thing(), Thing()}
        counted |= kept
        gc.disable(), add_cycle(asked), gc.collect(), gc.enable()
        add_cycle(collected)
        while collected:
            spare = [[] for _ in range(5000)]
        collected = counted = spare = None
        kinds, marks, pairs = {Thing, int}, {object(), object()}, {(1, None), (2, None)}
        dates = ["now", "today", "now"], "M8[s]"  # for `numpy.array`
        ctypes.CDLL(None).abs(1)
        def unused():
            return "select random()", ShowBase, PerlinNoise2, "intro.avi"
        for _ in range(9):
            tick()
    """
    host = start_host("run", write_game(tmp_path, text), env={"HITSTOP_CHECKS": "all"})
    host.go("tick 3")
    assert not [it for it in host.all("notice") if "set" in it["message"].lower()]
    host.go("goto 2")
    parts = "the WeakSet from game.py:11", "holds classes", "holds `object` objects", "numpy array"
    for part in (*parts, "native code reads", "weak references", "SQL's random()", "Perlin", "a video"):
        host.seen("notice", lambda it, part=part: part in it["message"])
    host.value("1")
    told = " ".join(it["message"] for it in host.all("notice"))
    assert told.count("WeakSet") == 1 and "Thing" not in told and not host.all("diverged")
    assert ("holds None" in told) == (sys.version_info < (3, 12))


def test_a_departure_names_what_may_be_its_cause(tmp_path):
    text = """
        import ctypes
        from hitstop.game_agent import tick
        class Thing:
            def __del__(self):
                pass
        way = ctypes.CDLL(None).getenv(b"OTHER_WAY") != 0
        tick()
    """
    record(tmp_path, write_game(tmp_path, text))
    message = replay(tmp_path, env={"OTHER_WAY": "1"}).message
    assert all(part in message for part in ("`way` differs", "`__del__`", "native code reads")), message
