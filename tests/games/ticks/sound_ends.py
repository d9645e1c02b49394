"""Sounds end all the time, and SDL then wants the GIL while it holds the mixer's lock."""

import io
import sys
import wave

import pygame

from hitstop.game_agent.engines.pygame.engine import Pygame

pygame.mixer.init(buffer=32)
with wave.open(tune := io.BytesIO(), "wb") as writer:
    writer.setparams((1, 2, 44100, 0, "NONE", ""))
    writer.writeframes(bytes(200_000))
pygame.mixer.music.load(io.BytesIO(tune.getvalue()))
pygame.mixer.music.play(-1)
blip, engine = pygame.mixer.Sound(buffer=bytes(8)), Pygame()
for _ in range(int(sys.argv[1])):
    blip.play()
    sum(range(5000))
    resume = engine.silence()
    assert not pygame.mixer.music.get_busy()
    resume()
    assert pygame.mixer.music.get_busy()
print("done")
