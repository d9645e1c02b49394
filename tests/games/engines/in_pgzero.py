import atexit

import journal
import pygame
from pgzero.builtins import Actor, clock, images, keyboard

WIDTH, HEIGHT = journal.SIZE
screen: object  # Pygame Zero sets it


class Crate(Actor):
    pass


def ring():
    journal.alarms.append(len(journal.steps))


def on_key_down(key):
    journal.note(f"down {key.name.lower()}")


def on_key_up(key):
    journal.note(f"up {key.name.lower()}")


def on_mouse_down():
    journal.note("press")


def on_mouse_up():
    journal.note("release")


def on_mouse_move(rel):
    journal.moved(*rel)


def update(dt):
    if not journal.steps:  # the window that the game gets is there only now
        pygame.event.set_grab(journal.GRABS)
        pygame.mouse.set_visible(not journal.GRABS)
    journal.has_focus, journal.holds_key = pygame.key.get_focused(), keyboard.a
    journal.steps.append(dt)


def draw():
    screen.fill("white")  # noqa: F821
    screen.fill(journal.GROUND)  # noqa: F821  # @half_drawn


images.cache[images.cache_key("crate", (), {})] = pygame.Surface((100, 100))
crates = [Crate("crate", topleft=(200, 100))]
clock.schedule_interval(ring, 0.1)
atexit.register(journal.note, "close")  # the engine tells the game nothing of it
journal.show_overlays({Crate: "red"})
