import pygame

pygame.init()
window = pygame.Window(size=(640, 480))
window.get_surface()
clock = pygame.time.Clock()
while True:
    pygame.event.get()
    has_focus = window.focused
    window.flip()
    clock.tick(60)
