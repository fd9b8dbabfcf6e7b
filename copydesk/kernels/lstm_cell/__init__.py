"""One LSTM step with the length countdown, after the matrix products."""

from copydesk.kernels.support.shapes import Shapes

FORWARD = Shapes(
    "lstm_cell",
    product="R 4H",
    base="R|1 4H",
    countdown="R",
    countdown_weight="4H",
    cell_before="R H",
    gates="R 4H",
    cell="R H",
    hidden="R H",
)
BACKWARD = Shapes(
    "lstm_cell",
    d_hidden="R H",
    d_cell="R H",
    gates="R 4H",
    cell_before="R H",
    cell="R H",
    d_summed="R 4H",
    d_cell_before="R H",
)
