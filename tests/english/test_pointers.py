import pytest

from copydesk import restyle
from copydesk.english.posts.pointers import without_pointer


@pytest.mark.parametrize(
    "pointer",
    [
        " Read more:",
        " - See more at:...",
        " More info",
        ", details here",
        " READ MORE",
        " #flood more here>>>",
        " (read more)",
        "; for more information, visit",
        " | Full story at",
        " click here",
    ],
)
def test_a_pointer_goes(pointer):
    assert without_pointer(f"Dam bursts in Tarn{pointer}").removesuffix(" #flood") == (
        "Dam bursts in Tarn"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Police give more details",
        "Police Give More Details",
        "Two are dead and many more",
        "Two are dead, more at risk",
        "Children here read more",
        "Crews expect to see more",
        "It has been shut for a year or more:",
    ],
)
def test_news_stays(text):
    assert without_pointer(text) == text


def test_a_pointer_is_not_printed_and_hides_no_cut():
    posts = [
        "Floods close the Tarn bridge Read more: https://example.com/a",
        "Ferry sinks off Oban, killing 1… Read more https://example.com/b",
    ]
    floods, ferry = restyle(posts)
    assert floods.endswith("closed the Tarn bridge.")
    assert "1" not in ferry and "more" not in ferry
