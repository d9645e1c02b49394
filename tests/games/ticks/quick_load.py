import pygame

pygame.display.init()
pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_F9))
for event in pygame.event.get():
    if event.type == pygame.KEYDOWN:
        print("loaded")
