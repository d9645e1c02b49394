"""The pictures, a letter to a cell."""

PALETTE = {
    # grass and leaves
    "G": "#8fd14f",
    "g": "#4f9e3f",
    "f": "#2f6e45",
    # earth and rock
    "D": "#a9744a",
    "d": "#8c5a3c",
    "e": "#704634",
    "S": "#9a93a8",
    "s": "#645c78",
    # houses
    "R": "#d9574a",
    "r": "#a03a44",
    "W": "#f2e2c4",
    "w": "#cdb59c",
    "Y": "#ffd75e",
    # machines
    "B": "#6fd3f2",
    "b": "#3589c4",
    "K": "#23203a",
    "M": "#f07ad0",
    "m": "#a2479e",
    "C": "#d8fbff",
}

HOUSE = [
    "                 ss",
    "      RRRRRRRRRRRSs",
    "     RRRRRRRRRRRRSsR",
    "    RRrRRRrRRRrRRRRRR",
    "   RRRRRRRRRRRRRRRRRRR",
    "  RRrRRRrRRRrRRRrRRRrRR",
    " RRRRRRRRRRRRRRRRRRRRRRR",
    "rrrrrrrrrrrrrrrrrrrrrrrrr",
    "  wwwwwwwwwwwwwwwwwwwww",
    "  WWWWWWWWWWWWWWWWWWWWw",
    "  WWYYeYYWWWWWWWYYeYYWw",
    "  WWYYeYYWWeeeWWYYeYYWw",
    "  WWeeeeeWWeeeWWeeeeeWw",
    "  WWYYeYYWWeeeWWYYeYYWw",
    "  WWWWWWWWWeeYWWWWWWWWw",
    "  WWWWWWWWWeeeWWWWWWWWw",
    "  WWWWWWWWWeeeWWWWWWWWw",
    *["  SSsSSSsSSSsSSSsSSSsSs", "  sSSSsSSSsSSSsSSSsSSSs"] * 2,
]

TREE = [
    "      g",
    "     Ggf",
    "     Ggf",
    "    GGggf",
    "   GGgggff",
    "     gff",
    "    GGggf",
    "   GGgggff",
    "  GGgggggff",
    "    ggfff",
    "   GGgggff",
    "  GGgggggff",
    " GGggggggfff",
    "Gggggggggffff",
    *["     dee"] * 6,
]

TANK = [
    "    BBBBB",
    "   BCBBBBb",
    "   BBBBBbb",
    " BBBBBBBBBBb",
    "bbbbbbbbbbbbb",
    "KKKKKKKKKKKKK",
    "KSKKSKKKSKKSK",
    " KKKKKKKKKKK",
]

SAUCER = [
    "      CCCCC",
    "     CCCBBBB",
    "    CCBBBBBBb",
    " MMMMMMMMMMMMMMM",
    "MMYMMMYMMMYMMMYMM",
    " mmmmmmmmmmmmmmm",
    "     mm Y mm",
]

BOMB = ["R R", " K", "KSK", "KKK", " K"]
SHELL = ["YC", "YY"]
