"""Drawing that points at the wrong entity. Each case has a row of its own, and the camera is at 1000."""

import pygame

pygame.display.init()
screen = pygame.display.set_mode((200, 400))
CAMERA = 1000


def picture():
    made = pygame.Surface((10, 10))
    made.fill("blue")
    return made


class Thing:
    def __init__(self, name, x, row, image=None):
        self.name, self.rect, self.image = name, pygame.Rect(CAMERA + x, 20 * row, 10, 10), image or picture()

    def draw(self):
        place = self.rect.topleft - pygame.Vector2(CAMERA, 0)
        screen.blit(self.image, place)


class Gun(Thing):
    def draw(self):
        super().draw()
        for shot in self.shots:
            screen.blit(self.flash, (shot.rect.x - self.rect.x, shot.rect.y))
        for x in (60, 80):
            screen.blit(self.flash, (self.rect.x - CAMERA + x, self.rect.y))  # @sparks


class Slim:
    __slots__ = ("image", "rect")


class Computed:
    @property
    def rect(self):
        raise SystemExit("asked")


def blit_at(image, x, y):
    screen.blit(image, (x - CAMERA, y))


def draw_and_replace():
    for at in range(2):
        screen.blit(passing[at].image, passing[at].rect.move(-CAMERA, 0))
    mayfly = passing.pop()
    screen.blit(mayfly.image, (mayfly.rect.x - CAMERA, mayfly.rect.y))
    del mayfly
    passing.append(Thing("newborn", 100, 9, shared))  # most likely at the address of the last


shared, tile = picture(), picture()
hero, hidden = Thing("hero", 0, 0), Thing("hidden", 100, 1)
gun = Gun("gun", 0, 2)
gun.flash, gun.shots = picture(), [Thing("shot", 30, 2)]
left, right = Thing("left", 0, 3, shared), Thing("right", 30, 3, shared)
pair = [Thing(name, 0, 4, image) for image in [picture()] for name in ("lower", "upper")]
posts = [Thing(f"post{at}", 20 * at, 5, image) for image in [picture()] for at in range(8)]
helped, covered, follower = Thing("helped", 0, 6), Thing("covered", 0, 7), Thing("follower", 0, 8)
passing = [Thing("stayer", 0, 9, shared), Thing("stayer", 20, 9, shared), Thing("mayfly", 40, 9, shared)]
slim = Slim()
slim.image, slim.rect = picture(), pygame.Rect(2000, 200, 10, 10)
stale = [Thing("first", 0, 11), Thing("last", 20, 11)]
below = [Thing(f"below{row}", 0, row) for row in range(12, 18)]
panel, veil, layer = (pygame.Surface((150, 10), flags) for flags in (0, 0, pygame.SRCALPHA))
veil.set_alpha(100)
zone, computed = Thing("zone", 0, 17), Computed()
zone.rect.x = 0
for _ in range(100):
    pygame.event.get()
    screen.fill("black")
    hero.draw()
    screen.blit(hero.image, (5 * hero.rect.width, 0))  # @life
    screen.blit(hidden.image, (0, 20))  # @portrait
    gun.draw()
    screen.blit(left.image, (-left.rect.x + right.rect.x, right.rect.y))
    screen.blits([(each.image, each.rect.move(-CAMERA, 0)) for each in pair])  # @pair
    screen.blits([(each.image, each.rect.move(-CAMERA - 20, 0)) for each in posts[1:4]])  # @posts
    blit_at(helped.image, helped.rect.x, helped.rect.y)
    covered.draw()
    screen.blit(tile, (5, 140))  # @cover
    screen.blit(tile, (CAMERA + 30 - follower.rect.x, 160))  # @tile
    draw_and_replace()
    screen.blit(slim.image, (slim.rect.x - 2000, slim.rect.y))
    for thing in stale:
        thing.draw()
    for x in (60, 80):
        screen.blit(thing.image, (x, 220))  # @stale
    [screen.blit(tile, (thing.x, thing.y)) for thing in [pygame.Vector2(100, 220)]]  # @inner
    for each in below:
        each.draw()
    screen.blit(panel, (0, 240))  # @panel
    screen.fill("red", (0, 260, 150, 10))  # @bar
    veil.fill("red")
    screen.blit(veil, (0, 280))
    screen.blit(panel, (0, 300), special_flags=pygame.BLEND_ADD)
    layer.fill((0, 0, 0, 0))
    screen.blit(layer, (0, 320))
    pygame.draw.rect(screen, "red", zone.rect, 1)
    pygame.display.flip()
