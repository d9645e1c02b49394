def parse(text):
    return int(text)  # @parse


try:
    parse("one")
except ValueError:
    print("caught")
try:
    {}["key"]  # @key
except KeyError:
    print("caught again")
raise RuntimeError("out of lives")  # @uncaught
