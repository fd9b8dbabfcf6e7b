"""What stands when the editor's paragraph is given."""

import pytest

from copydesk.editor.answers import Answer
from copydesk.news import compose
from copydesk.news.sentence import Sentence

ITEMS = ["A fire broke out at a mill.", "The fire has been contained, the mayor said."]


@pytest.mark.parametrize(
    ("paragraph", "is_sound"),
    [
        ("A fire broke out at a mill. It has been contained, the mayor said.", True),
        ("A fire broke out at a mill. The mayor said.", False),
        ("A fire is at a mill. It has been contained, the mayor said.", False),
        ("A fire broke out at a mill. The country has been contained, the mayor said.", False),
        ("A fire broke out at a mill and has been contained, the mayor said.", False),
        ("A fire broke out at a mill. It has not been contained, the mayor said.", False),
    ],
)
def test_a_paragraph_that_loses_a_claim_or_moves_a_speaker_gives_way(
    monkeypatch, paragraph, is_sound
):
    def answers(model, texts, style, faults):
        return [Answer("" if faults(text, paragraph) else paragraph, 0) for text in texts]

    monkeypatch.setattr(compose, "answers", answers)
    (sentences,) = compose.composed(None, [[Sentence(text, (n,)) for n, text in enumerate(ITEMS)]])
    assert " ".join(one.text for one in sentences) == (paragraph if is_sound else " ".join(ITEMS))
    assert [one.sources for one in sentences] == [(0,), (1,)]
