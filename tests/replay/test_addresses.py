"""Sets of objects, `hash` and `id`, which all come from addresses that differ in a replay."""

from support.replay import assert_replays, record, write_game

ELSEWHERE = {"PYTHONMALLOC": "malloc"}  # so that no object lands where it was


def test_sets_of_objects_and_ids_replay(tmp_path):
    game = write_game(
        tmp_path,
        """
        import dataclasses, gc, inspect, random, weakref
        from concurrent.futures import Future
        from hitstop.game_agent import tick

        class Plain:
            def __init__(self, n): self.n = n
        @dataclasses.dataclass(slots=True, eq=False)
        class Slotted:
            n: int
        class Parting(Plain):
            def __del__(self): self.group.remove(self)
        def future(n):
            made = Future(); made.n = n
            return made

        alive = set()
        for n in range(200):
            alive.add(random.choice([Plain, Slotted, future])(n))
            if random.random() < 0.7:  # so that addresses are used again
                alive.pop()
            weak = weakref.WeakSet(each for each in alive if type(each) is Plain)
            print([each.n for each in alive], [each.n for each in weak])
            print([each.n for each in sorted(alive, key=id)], [hash(each) for each in alive][:2], id([n]))
            tick()
        last = Parting(0); last.group = {last}
        del last
        gc.collect()
        print([name for name, _ in inspect.getmembers(Plain, inspect.isfunction)], "__hash__" in vars(Plain))
        one = Plain(1)
        assert hash(one) == id(one) >> 4
        """,
    )
    printed = record(tmp_path, game)
    assert printed.splitlines()[-1] == "['__init__'] False"
    assert "Exception ignored" not in assert_replays(tmp_path, printed, ELSEWHERE).stderr


def test_sets_of_callbacks_replay(tmp_path):
    game = write_game(
        tmp_path,
        """
        class Ear:
            def __init__(self, n): self.n = n
            def hear(self): return self.n
            def ignore(self): return -self.n
        ears = [Ear(n) for n in range(20)]
        listeners = {each.hear for each in ears} | {each.ignore for each in ears}
        listeners |= {(lambda n=n: n + 100) for n in range(20)}
        listeners.remove(ears[3].hear)
        print([each() for each in listeners], [each.n for each in set(ears)])
        print(hash(ears[0].hear) == id(ears[0]) >> 4 ^ id(Ear.hear) >> 4)
        """,
    )
    printed = record(tmp_path, game)
    assert printed.endswith("True\n")
    assert_replays(tmp_path, printed, ELSEWHERE)


def test_sprites_are_followed_once_a_later_module_has_a_set(tmp_path):
    write_game(tmp_path, "def order(sprites): return [each.n for each in set(sprites)]", "level.py")
    game = write_game(
        tmp_path,
        """
        import pygame
        class Ship(pygame.sprite.Sprite):
            def __init__(self, n, *groups):
                super().__init__(*groups); self.n = n
        group = pygame.sprite.Group()
        early = [Ship(n, group) for n in range(5)]
        print("__hash__" in vars(pygame.sprite.Sprite))
        import level
        class Named(Ship):
            def __hash__(self): return 7
        for each in (*early, Named(7, group)):
            each.image, each.rect = pygame.Surface((1, 1)), pygame.Rect(0, 0, 1, 1)
        group.draw(pygame.Surface((1, 1)))  # the live game skips our hash in there
        assert len(group) == 6
        print(all(each in group for each in early), level.order(Ship(n, group) for n in range(30)))
        """,
    )
    printed = record(tmp_path, game)
    assert printed.startswith("True\nTrue")
    assert_replays(tmp_path, printed, ELSEWHERE)
