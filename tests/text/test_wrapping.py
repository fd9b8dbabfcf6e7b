import textwrap

import pytest

from copydesk.text.wrapping import unwrapped

DENIAL = (
    "Police in Quito said on Friday that there is no evidence that 500 people died in the flood."
)


@pytest.mark.parametrize("width", range(32, len(DENIAL), 3))
def test_a_sentence_wrapped_at_any_width_is_whole_and_lines_stay_aligned(width):
    lines = textwrap.wrap(DENIAL, width)
    assert list(unwrapped([*lines, "Roads shut"])) == [
        DENIAL,
        *[None] * (len(lines) - 1),
        "Roads shut",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Reports that 500 people died in Quito", "are false"],
        ["Police in Quito have denied", "500 people died"],
        [
            "The mayor denied on Friday that her aide, Ana",
            "Ruiz, had taken any money from the",
            "firm.",
        ],
    ],
)
def test_other_breaks(lines):
    assert next(unwrapped(lines)) == " ".join(lines)


@pytest.mark.parametrize(
    "lines",
    [
        ["The storm in Quito is over", "Flood kills 12 in Lima."],
        ["Ferry sinks off the coast of Chile, police say", "12 dead."],
        ["Dam bursts in Peru", "roads shut"],
        ["Thinking of everyone hit by the flood #Peru", "so sad to see what the river has done."],
        ["Rescuers are still searching for the", "RT @jo: Dam bursts"],
        ["police say there is no sign of", "floods kill twelve in northern peru ."],
        ["It is not true that", "", "500 died."],
        ["Orvane flood kills twelve as dam bursts", "police said that the road was shut ."],
    ],
)
def test_separate_posts_stay_apart(lines):
    assert list(unwrapped(lines)) == lines


POSTS = [
    "Thinking of everyone in Orvane this evening",
    "Road to the mill is shut in both directions",
    "Such a sad day for all of us here in Orvane",
    "still cannot take in what the river has done!",
    "Council will open the school hall if it has to",
    "Mayor accused of delay; her office denies claims",
    "Crews from Kelvarra arrive with boats and pumps",
]


def test_a_list_of_posts_with_no_stops_stays_a_list():
    assert list(unwrapped(POSTS * 40)) == POSTS * 40


def test_a_denial_is_whole_even_in_such_a_list():
    cut = ["Police say there is no evidence that", "500 people died"]
    assert list(unwrapped([*POSTS, *cut, *POSTS])) == [*POSTS, " ".join(cut), None, *POSTS]


def test_a_long_wrapped_text_keeps_every_sentence_whole():
    texts = filter(None, unwrapped(textwrap.wrap(DENIAL, 40) * 60))
    assert list(texts) == [DENIAL] * 60
