import pytest

from copydesk.english.phrases import main_verb, optional_spans


@pytest.mark.parametrize(
    ("sentence", "verb"),
    [
        ("the mayor , who was elected in may , has resigned .", "has"),
        ("after it was repaired , the ferry sailed .", "sailed"),
        ("a man charged with fraud appeared in court .", "appeared"),
        ("the injured driver was freed .", "was"),
        ("a woman faces court after being arrested .", None),
    ],
)
def test_main_verb(sentence, verb):
    keys = sentence.split()
    assert main_verb(keys) == (verb and keys.index(verb))


@pytest.mark.parametrize(
    ("sentence", "optional", "needed"),
    [
        ("on monday , the old ferry sank .", {"on monday ,", "old"}, "ferry"),
        ("ana , a nurse , has left .", {", a nurse ,"}, ", a nurse"),
        ("it capsized near the port of oban .", {"of oban"}, "near the port"),
        ("the plant in leeds will shut if talks fail .", {"in leeds"}, "if talks fail"),
    ],
)
def test_optional_spans(sentence, optional, needed):
    keys = sentence.split()
    spans = {" ".join(keys[start:end]) for _, start, end in optional_spans(keys)}
    assert optional <= spans
    assert needed not in spans
