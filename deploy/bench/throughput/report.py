"""Judges figures against their goals, and lays them out."""
from statistics import median
from typing import NamedTuple

from .proxies import PEERS

TUNED = ("buffers", "splice", "nginx")


class Medians(dict):
    """Each name's median, with the samples behind it in the order of their rounds."""

    def __init__(self, samples):
        super().__init__((name, median(taken)) for name, taken in samples.items())
        self.samples = samples


class Row(NamedTuple):
    """A goal is a function of the figures. It gives its verdict, or None without its peer."""
    title: str
    figures: dict
    goals: tuple = ()


def _verdict(text, met):
    return f"{text}: {'met' if met else '**missed**'}"


def at_most(limit):
    return lambda figures: _verdict(f"at most {limit:g}", figures["joingate"] <= limit)


def times_haproxy(least=None, most=None):
    return _times("HAProxy", ("haproxy",), least, most)


def times_best_tuned(least):
    return _times("the best other", TUNED, least, None)


def _times(label, peers, least, most):
    def judge(figures):
        theirs = [figures[peer] for peer in peers if peer in figures]
        if not theirs:
            return None
        if max(theirs) <= 0:
            return f"no ratio: {label} is within the noise"
        if figures["joingate"] <= 0:
            return "no ratio: joingate is within the noise"
        best = max((peer for peer in peers if peer in figures), key=figures.get)
        ratio, spread = figures["joingate"] / figures[best], ""
        if isinstance(figures, Medians) and min(figures.samples[best]) > 0:
            # Within a round the two ran seconds apart, so the machine's drift cancels out.
            ratios = [ours / other for ours, other in zip(figures.samples["joingate"], figures.samples[best])]
            ratio, spread = median(ratios), f" ({min(ratios):.2f} to {max(ratios):.2f})"
        bound = f"at least {least:g}" if least else f"at most {most:g}"
        return _verdict(f"{ratio:.2f}{spread} × {label}, {bound}", ratio >= least if least else ratio <= most)

    return judge


def _number(value):
    if value is None:
        return ""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def _cells(*cells):
    return "| " + " | ".join(cells) + " |"


def heading(peers):
    return (_cells("Measure", "joingate", *(PEERS[peer] for peer in peers), "Goal") + "\n"
            + _cells("---", *["--:"] * (len(peers) + 1), "---"))


def line(row, peers):
    verdicts = filter(None, (goal(row.figures) for goal in row.goals))
    return _cells(row.title, *(_number(row.figures.get(name)) for name in ["joingate", *peers]), "; ".join(verdicts))
