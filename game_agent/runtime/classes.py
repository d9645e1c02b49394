"""Classes and objects, read so that none of the game's code runs."""

address_of = object.__hash__  # `id` raises an audit event, which would cost more than all the rest
MISSING = object()


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """`isinstance` would ask the object for its `__class__`."""
    return issubclass(type(value), kinds)


def with_subclasses(base: type) -> list[type]:
    """Past any metaclass. One with several bases in the tree comes once for each."""
    kinds = [base]
    for kind in kinds:  # it grows meanwhile
        kinds += type.__subclasses__(kind)
    return kinds
