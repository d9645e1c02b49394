"""`hitstop demo`."""

import argparse


def run_demo(options: argparse.Namespace) -> int:
    raise NotImplementedError
