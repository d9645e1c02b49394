"""The main thread waits for events, and a worker draws. It has Cocoa's rule on any desktop."""

import threading
import time

from hitstop.game_agent.engines.registry import engines

engines.services.is_main_only = True

import pygame  # noqa: E402

pumps = set()


def note_pumps():
    def get_events(**options):
        pumps.add(threading.current_thread().name)
        return plain(**options)

    frames = engines.installed[0]._frames
    plain, frames.get_events = frames.get_events, get_events


def draw():
    while True:
        pygame.display.flip()
        time.sleep(0.03)  # @drawn


def main():
    threading.Thread(target=draw, daemon=True).start()
    while True:
        pygame.event.wait()


pygame.display.set_mode((200, 100))
main()
