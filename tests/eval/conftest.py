import math

import pytest

from copydesk.english import porter
from copydesk.eval import corpus, overlap
from copydesk.hot_loop import HotLoop

LOOPS = [
    value
    for module in (corpus, overlap, porter)
    for value in vars(module).values()
    if isinstance(value, HotLoop)
]


@pytest.fixture(scope="module", params=[math.inf, 0], ids=["interpreted", "compiled"])
def both_ways(request):
    """Run a test with every hot loop interpreted, and again with every one compiled."""
    with pytest.MonkeyPatch.context() as patch:
        for loop in LOOPS:
            patch.setattr(loop, "allowance", request.param)
        yield
