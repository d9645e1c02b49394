"""Walking a tree of classes."""


def with_subclasses(base: type) -> list[type]:
    """Past any metaclass. One with several bases in the tree comes once for each."""
    kinds = [base]
    for kind in kinds:  # it grows meanwhile
        kinds += type.__subclasses__(kind)
    return kinds
