"""One step of the decoder's attention over sources of different lengths."""

from copydesk.kernels.support.shapes import Shapes

_SOURCE = {"keys": "B S D", "values": "B S D", "lengths": "B", "owners": "R", "weights": "R S"}
FORWARD = Shapes("luong_attention", query="R D", **_SOURCE, context="R D")
BACKWARD = Shapes("luong_attention", d_context="R D", **_SOURCE, d_scores="R S", d_query="R D")
