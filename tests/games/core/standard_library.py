"""Gives a range of standard library modules some work."""

import argparse
import calendar
import configparser
import difflib
import fractions
import graphlib
import html.parser
import ipaddress
import pprint
import shlex
import textwrap
import tomllib

TEXT = "The quick brown fox jumps over the lazy dog, twice."

print(textwrap.fill(TEXT, 12), textwrap.shorten(TEXT, 20), textwrap.indent("a\nb", "> "))
print(list(difflib.ndiff(["one\n", "two\n"], ["ore\n", "two\n"])))
print(shlex.split("a 'b c' \"d\\\"e\" # f", comments=True))
print(fractions.Fraction("3/7") + fractions.Fraction(1.5), fractions.Fraction(355, 113).limit_denominator(9))
print(calendar.TextCalendar().formatweek([(day, day) for day in range(7)], 2))
print(ipaddress.ip_network("192.0.2.0/30").num_addresses, ipaddress.ip_address("2001:db8::1").exploded)
print(pprint.pformat({"a": [1, 2, {"b": (3,)}], "c": "d"}, width=10))
print(tomllib.loads('[a]\nb = [1, "two", {c = 3.0}]\n'))
print(list(graphlib.TopologicalSorter({"b": ["a"], "c": ["b", "a"]}).static_order()))
html.parser.HTMLParser().feed("<p class='x'>hi &amp; <!-- c --><br/></p>")
settings = configparser.ConfigParser()
settings.read_string("[game]\nspeed = 3\nname = %(speed)s!\n")
print(settings["game"]["name"])
parser = argparse.ArgumentParser("game")
parser.add_argument("--level", type=int)
print(parser.parse_args(["--level", "2"]))
