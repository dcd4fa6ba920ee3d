"""Redraw the README's figure from the committed result tables."""

from nbsupport.plots.headline import headline_figure
from nbsupport.plots.style import use_style
from nbsupport.publishing.results import RESULTS, collect

use_style()
figure = headline_figure(
    collect(RESULTS, "comparison", "fusion"),
    collect(RESULTS, "completion", "completion_context"),
)
figure.savefig(RESULTS / "headline.png", dpi=150)
