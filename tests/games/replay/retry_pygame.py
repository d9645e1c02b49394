import pygame

pygame.init()
screen, clock = pygame.display.set_mode((200, 100)), pygame.time.Clock()
x, held, steps = 0, False, []
print("ready", flush=True)
while True:
    for event in pygame.event.get():
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            held = event.type == pygame.KEYDOWN
    steps.append(clock.tick(60))  # @frame
    x += held
    assert x < 5
    screen.fill((x, 0, 0))
    pygame.display.flip()
