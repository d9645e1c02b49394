"""Classes and objects, read so that none of the game's code runs."""

address_of = object.__hash__  # `id` raises an audit event, which would cost more than all the rest
MISSING = object()


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """`isinstance` would ask the object for its `__class__`."""
    return issubclass(type(value), kinds)


def with_subclasses(base: type) -> list[type]:
    """Past any metaclass. Each comes once."""
    kinds, seen = [base], set[int]()
    for kind in kinds:  # it grows meanwhile
        subclasses: list[type] = type.__subclasses__(kind)
        heirs = [each for each in subclasses if address_of(each) not in seen]
        seen.update(map(address_of, heirs))
        kinds += heirs
    return kinds
