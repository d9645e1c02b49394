"""Draws the README's chart from frame_time's ratios."""

import statistics
from pathlib import Path

import matplotlib.pyplot as plt

COLOURS = {"Hitstop": "#1b8a5a", "debugpy": "#5b7db8", "pdb": "#a9adb5"}
LABELS = {
    "no breakpoints": "no breakpoints",
    "unreached, cold function": "breakpoint in a cold function",
    "unreached, hot function": "unreached, in a hot function",
    "unreached, main loop": "unreached, in the main loop",
    "false condition": "false condition, 2,000 times a tick",
    "pygame, false condition": "pygame's testsprite, false condition",
    "arcade, false condition": "arcade's coins, false condition",
}


def draw(ratios: dict[str, dict[str, list[float]]], version: str, path: Path) -> None:
    cases = [name for name in LABELS if name in ratios]
    figure, axes = plt.subplots(figsize=(8.5, 4.6), layout="constrained")
    for offset, (debugger, colour) in enumerate(COLOURS.items(), -1):
        for row, case in enumerate(cases):
            values = ratios[case][debugger]
            middle, y = statistics.median(values), row + offset * 0.28
            whiskers = [[middle - min(values)], [max(values) - middle]]
            label = None if row else debugger
            axes.barh(y, middle, 0.26, color=colour, label=label, xerr=whiskers, error_kw={"linewidth": 0.6})
            text = f"{middle:.2f}×" if middle < 2 else f"{middle:.1f}×"
            axes.text(
                max(values) * 1.04, y, text, va="center", size=8, weight="normal" if offset + 1 else "bold"
            )
    axes.set_xscale("log")
    axes.set_xlim(0.8, axes.get_xlim()[1] * 1.3)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}×")
    axes.set_yticks(range(len(cases)), [LABELS[case] for case in cases])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(f"Frame time over a plain run's (Python {version}; lower is better)", loc="left", size=11)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(path, dpi=110)
