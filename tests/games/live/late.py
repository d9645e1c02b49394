"""A module that checked.py loads once its watches are set."""

from __main__ import hero


def pay():
    hero.gold = 1  # @pay


pay()
hero.gold = 2  # @top_level
