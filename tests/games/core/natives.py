import numpy
import pygame

surface = pygame.Surface((4, 2))
surface.fill("red")
rect = pygame.Rect(1, 2, 3, 4)
vector = pygame.Vector2(3, 4)
grid = numpy.arange(6).reshape(2, 3)
print("made")  # @look
