"""The Debug Adapter Protocol face."""


def serve() -> int:
    raise NotImplementedError
