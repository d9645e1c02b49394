import turtle

screen = turtle.Screen()
screen.setup(300, 200)
screen.tracer(0)
snake, pen = [turtle.Turtle("square") for _ in range(2)], turtle.Turtle("circle")
snake[0].shapesize(1, 2)
frames = 0


def update():
    global frames
    pen.write(frames)
    snake[0].forward(1)
    frames += 1
    screen.update()
    screen.ontimer(update, 10)  # @updated


update()
screen.mainloop()
