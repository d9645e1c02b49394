"""A camera that moves by 3 pixels a tick over things that are drawn in the usual ways."""

import sys

import pygame

pygame.display.init()
window = pygame.display.set_mode((400, 200))
is_scaled = "scaled" in sys.argv
screen = pygame.Surface((200, 100)) if is_scaled else window
ring = pygame.Surface((20, 20), pygame.SRCALPHA)
pygame.draw.circle(ring, "red", (10, 10), 10, 4)
block = pygame.Surface((20, 20))
block.fill("blue")


class Thing(pygame.sprite.Sprite):
    def __init__(self, name, image, x, y):
        super().__init__()
        self.name, self.image, self.rect = name, image, image.get_rect(topleft=(x, y))
        self.hitbox, self.hp = self.rect.inflate(-8, -8), 3


class Ghost:
    def __init__(self):
        self.rect = pygame.Rect(1130, 60, 20, 20)

    def draw(self, camera):
        pygame.draw.rect(screen, "white", (self.rect.x - camera, self.rect.y, 20, 20))  # @ghost


named = [Thing("under", block, 1040, 10), Thing("over", ring, 1040, 10), Thing("twin", block, 1070, 10)]
crowd = [Thing(f"crowd{number}", block, 1040 + 30 * number, 60) for number in range(3)]
hud = pygame.sprite.Group(Thing("heart", block.copy(), 170, 10))
ghost = Ghost()
for frame in range(10_000):
    camera = 1000 + 3 * min(frame, 8)
    pygame.event.get()
    screen.fill("black")  # @ground
    for thing in named:
        screen.blit(thing.image, thing.rect.move(-camera, 0))  # @named
    screen.blits([(each.image, (each.rect.x - camera, each.rect.y)) for each in crowd])  # @crowd
    ghost.draw(camera)
    hud.draw(screen)  # @hud
    pygame.draw.line(screen, "gray", (0, 12), (199, 12))  # @line
    if is_scaled:
        window.blit(pygame.transform.scale(screen, (400, 200)), (0, 0))
    pygame.display.flip()
    pygame.time.wait(5)
