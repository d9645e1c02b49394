import journal
import pygame


class Crate(pygame.sprite.Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.rect = pygame.Rect(200, 100, 100, 100)


def main():
    pygame.init()
    screen, clock = pygame.display.set_mode(journal.SIZE), pygame.time.Clock()
    crates = pygame.sprite.Group()
    Crate(crates)
    pygame.time.set_timer(pygame.USEREVENT, 100)
    pygame.event.set_grab(journal.GRABS)
    pygame.mouse.set_visible(not journal.GRABS)
    journal.show_overlays({Crate: "red"})
    words = {pygame.KEYDOWN: "down", pygame.KEYUP: "up"}
    words |= {pygame.MOUSEBUTTONDOWN: "press", pygame.MOUSEBUTTONUP: "release"}
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return journal.note("close")
            if event.type in words:
                key = f" {pygame.key.name(event.key)}" if "key" in event.dict else ""
                journal.note(words[event.type] + key)
            elif event.type == pygame.MOUSEMOTION:
                journal.moved(*event.rel)
            elif event.type == pygame.WINDOWFOCUSLOST:
                journal.note("focus lost")
            elif event.type == pygame.USEREVENT:
                journal.alarms.append(len(journal.steps))
        journal.moved(*pygame.mouse.get_rel())
        journal.has_focus, journal.holds_key = pygame.key.get_focused(), pygame.key.get_pressed()[pygame.K_a]
        if sum(tuple.__iter__(pygame.key.get_pressed())) > journal.holds_key:
            journal.note("another key")
        journal.steps.append(clock.tick(30) / 1000)  # last, so that it covers each alarm that was heard
        screen.fill("white")
        screen.fill(journal.GROUND)  # @half_drawn
        pygame.display.flip()


main()
