"""One look for every figure: a colour-blind-safe palette and each method's colour."""

from collections.abc import Iterable

import matplotlib as mpl
import plotly.io
from cycler import cycler

# Okabe and Ito's palette, with three colours from Paul Tol's.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PINK = "#CC79A7"
SKY = "#56B4E9"
INDIGO = "#332288"
WINE = "#882255"
SAND = "#DDCC77"
GREY = "#8C8C8C"
PALE = "#C8C8C8"
INK = "#262626"

CYCLE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE, SAND)
SEQUENTIAL = "viridis"

#: The width of the text column, in inches.
WIDTH = 7.5

# In both families the paper's method is blue, ours is red and the controls are grey.
# A variant is a shade of its method's colour.
_METHODS = {
    "deepnf": ("deepNF", BLUE),
    "published": ("deepNF as published", PINK),
    "untrained": ("Untrained deepNF", SKY),
    "mashup": ("Mashup", ORANGE),
    "genemania": ("GeneMANIA", GREEN),
    "fusion": ("Fusion", RED),
    "frequency": ("Term frequency", GREY),
    "degree": ("Degree alone", PALE),
    "neighbours": ("Neighbour vote", INDIGO),
    "drbm": ("DRBM", BLUE),
    "autoencoder": ("Autoencoder", SKY),
    "tsvd": ("tSVD", ORANGE),
    "ntn": ("NtN", PINK),
    "drw": ("dRW", GREEN),
    "copy": ("Copy the old labels", PALE),
    "conditional": ("Conditional probability", INDIGO),
    "ranker": ("Ranker", RED),
    "drbm-paper": ("DRBM, paper settings", "#003B5C"),
    "conditional-mean": ("Conditional probability, plain mean", "#8A7FC7"),
    "conditional+aspects": ("The plain mean, with context", "#5E51A8"),
    "ranker+aspects": ("Ranker with context", "#F08A3C"),
    "ranker+networks": ("Ranker with networks", "#993F00"),
    "ranker+both": ("Ranker with context and networks", "#5C2600"),
    "ranker+earlier": ("Ranker with both, and an earlier release", "#2E1300"),
}
_COLOURS = {name: hue for key, (title, hue) in _METHODS.items() for name in (key, title)}


def display_name(method: str) -> str:
    """What the book calls a method. A reader's own method keeps its name."""
    return _METHODS[method][0] if method in _METHODS else method


def colour(method: str) -> str:
    """A method's colour, by key or by display name. All others share one colour."""
    return _COLOURS.get(method, WINE)


def palette(methods: Iterable[str]) -> dict[str, str]:
    """Each method's colour, as seaborn's `palette` and plotly's colour maps want it."""
    return {method: colour(method) for method in methods}


def use_style() -> None:
    """Make the book's look the default of matplotlib and of plotly."""
    layout = {
        "colorway": CYCLE,
        "font": {"color": INK},
        "margin": {"l": 50, "r": 15, "t": 40, "b": 45},
    }
    plotly.io.templates["book"] = {"layout": layout}
    plotly.io.templates.default = "simple_white+book"
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.4),
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "font.size": 10,
            "text.color": INK,
            "axes.prop_cycle": cycler(color=CYCLE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": GREY,
            "axes.labelcolor": INK,
            "axes.titlesize": 10.5,
            "axes.titlelocation": "left",
            "axes.axisbelow": True,
            "grid.color": "#E8E8E8",
            "xtick.color": GREY,
            "ytick.color": GREY,
            "xtick.labelcolor": INK,
            "ytick.labelcolor": INK,
            "legend.frameon": False,
            "legend.fontsize": 9,
            "lines.linewidth": 1.8,
            "image.cmap": SEQUENTIAL,
        }
    )
