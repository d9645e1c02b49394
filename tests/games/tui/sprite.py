import pygame


def paint():
    flag = pygame.Surface((4, 4))
    flag.fill((255, 0, 0))
    flag.fill((0, 0, 255), (0, 2, 4, 2))
    return flag  # @painted


paint()
