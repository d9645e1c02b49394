class Bullet:
    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return f"Bullet({self.name})"

    def __del__(self):
        print("freed", self.name)


def make(name):
    return Bullet(name)


def fire():
    bullet = make("first")  # @made
    print("flying")  # @look
    del bullet
    make("second")
    print("after")


fire()
print("end")
