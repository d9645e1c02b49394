import pygame

pygame.display.init()
screen = pygame.display.set_mode((800, 600), pygame.FULLSCREEN)
while True:
    for event in pygame.event.get():
        if event.type == pygame.ACTIVEEVENT and not event.gain:
            print("lost", flush=True)
    screen.fill("blue", (0, 0, 9, 9))
    pygame.display.update((0, 0, 9, 9))
    pygame.time.wait(10)
