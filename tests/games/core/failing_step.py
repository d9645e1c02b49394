def explode():
    raise KeyError("boom")  # @raise


def survive():
    try:
        explode()  # @call
    except KeyError:  # @except
        print("caught")  # @handler


for _ in range(3):
    survive()
