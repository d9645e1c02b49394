def play():
    hp = 4
    breakpoint()  # @call
    print(hp)  # @next


play()
