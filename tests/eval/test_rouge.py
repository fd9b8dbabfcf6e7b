import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from copydesk.errors import InputError
from copydesk.eval import corpus_rouge, overlap, sentence_rouge
from copydesk.eval.tokenizers import unicode_words
from tests.support import examples

MEASURES = ["rouge1", "rouge2", "rougeL"]
WORDS = [
    "the",
    "The",
    "dam",
    "dams",
    "was",
    "wa",
    "flooding",
    "FLOODED",
    "3.5",
    "it's",
    "a_b",
    "--",
]
ASCII = st.characters(codec="ascii")


def corpora(characters):
    text = st.lists(st.sampled_from(WORDS) | st.text(characters, max_size=3), max_size=9)
    text = text.map(" ".join)
    return st.lists(st.tuples(text, st.lists(text, min_size=1, max_size=3)), min_size=1, max_size=3)


def check_against_rouge_score(pairs, stem, **options):
    scorer = RougeScorer(MEASURES, use_stemmer=stem)
    scores = [scorer.score_multi(references, hypothesis) for hypothesis, references in pairs]
    expected = 100 * np.array([[score[measure] for measure in MEASURES] for score in scores])
    ours = corpus_rouge(*zip(*pairs, strict=True), stem=stem, **options)
    assert ours.sentences == pytest.approx(expected, abs=1e-9)
    means = np.array([ours.rouge1, ours.rouge2, ours.rougeL])
    assert means == pytest.approx(expected.mean(axis=0), abs=1e-9)


@examples(0.6)
@given(corpora(ASCII), st.booleans())
def test_equals_rouge_score_on_ascii(both_ways, pairs, stem):
    check_against_rouge_score(pairs, stem)


@examples(0.6)
@given(corpora(st.sampled_from("as éİ\u212aд\u0301’\u2028水")), st.booleans())
def test_the_ascii_tokenizer_equals_rouge_score_on_any_text(pairs, stem):
    check_against_rouge_score(pairs, stem, tokenizer="ascii")


def test_the_first_of_two_references_with_equal_f1_wins():
    check_against_rouge_score([("a b", ["a", "a b c d"]), ("a b", ["a b c d", "a"])], stem=False)


@pytest.mark.parametrize(
    "text", ["Мост закрыт из-за наводнения", "बाढ़ से पुल बंद है", "洪水で橋が閉鎖", "น้ำท่วมสะพาน"]
)
def test_the_same_sentence_in_any_script_scores_100(text):
    assert (sentence_rouge([text], [text]) == 100).all()
    assert (sentence_rouge([text], [text], tokenizer="ascii") == 0).all()


@pytest.mark.parametrize(
    ("piece", "words"),
    [
        ("«Мост»—ЗАКРЫТ", ["мост", "закрыт"]),
        ("किताबें।", ["किताबें"]),
        ("Café’s", ["café", "s"]),
        ("洪水で3人、NHKニュース。", [*"洪水で3人", "nhk", *"ニュース"]),
        ("น้ำ", ["น้ํ", "า"]),
        ("홍수가", ["홍수가"]),
        ("STRAßE", ["strasse"]),
        ("İZMİR", ["izmir"]),
        ("ＮＨＫ\u00a0ﬁre", ["nhk", "fire"]),
        ("flood\u00ading\u200bagain", ["flooding", "again"]),
        ("Acme™🌊\ufe0f3½", ["acme", "3", "1", "2"]),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words_of_other_scripts(piece, words, form):
    assert unicode_words(unicodedata.normalize(form, piece)) == words


@given(st.text(ASCII | st.characters(max_codepoint=0x30FF), max_size=12))
def test_composed_and_decomposed_text_score_alike(text):
    composed, decomposed = (unicodedata.normalize(form, f"a b{text}") for form in ("NFC", "NFD"))
    assert (sentence_rouge([composed], [decomposed]) == 100).all()


def test_marks_tell_words_apart():
    assert corpus_rouge(["दिन", "côte"], ["दान", "côté"]).rouge1.f1 == 0


def test_english_words_beside_typographic_marks_are_stemmed():
    assert corpus_rouge(["“Flooding”—dams"], ["flooded dam"]).rouge2.f1 == 100


def test_texts_without_words_keep_their_place_and_score_the_same_twice():
    hypotheses, references = ["", "...", "a b", "a b", ""], ["a b", "...", "", "a b", ""]
    first = corpus_rouge(hypotheses, references)
    assert first.sentences.mean(axis=(1, 2)).tolist() == [0, 0, 0, 100, 0]
    assert first == corpus_rouge(hypotheses, references)


@pytest.mark.parametrize(
    ("limits", "kept"),
    [
        ({"max_words": 2}, "U.S. dam"),
        ({"max_bytes": 7}, "U.S. d"),
        ({"max_bytes": 13}, "U.S. dam д"),  # Byte 13 is the first half of a letter.
        ({"max_bytes": 7, "max_words": 1}, "U.S."),
        ({"max_words": 99}, "U.S. dam да holds"),
    ],
)
def test_truncation_cuts_only_the_hypothesis(limits, kept):
    reference = ["U.S. dam д да holds"]
    cut = sentence_rouge(["U.S.  dam да holds"], reference, **limits)
    assert (cut == sentence_rouge([kept], reference)).all()


@pytest.mark.parametrize("option", [{"max_words": 0}, {"max_bytes": -1}, {"tokenizer": "13a"}])
def test_bad_options(option):
    with pytest.raises(InputError, match=next(iter(option))):
        corpus_rouge(["a"], ["a"], **option)


def test_every_setting_shows_in_the_signature():
    options = [{}, {"stem": False}, {"tokenizer": "ascii"}, {"max_words": 8}, {"max_bytes": 8}]
    signatures = {corpus_rouge(["a"], ["a"], **option).signature for option in options}
    signatures.add(corpus_rouge(["a"], [["a", "b"]]).signature)
    assert len(signatures) == len(options) + 1


@pytest.mark.parametrize("unit", ["y", "ational", "é", "\u0301\u0323", "水", "a b "])
def test_a_megabyte_without_a_break(unit):
    text = "x" + unit * (2**20 // len(unit.encode())) + "ing"
    scores = sentence_rouge([f"dam {text}", text], [f"dam {text}", "dam"])
    assert scores.mean(axis=(1, 2)).tolist() == [100, 0]


def test_a_pair_too_long_for_rouge_l_is_refused(both_ways, monkeypatch):
    monkeypatch.setattr(overlap, "MAX_LCS_CELLS", 11)
    with pytest.raises(InputError, match="line 2: 3 tokens against 4"):
        corpus_rouge(["a", "a b c"], [["a", "b"], "d c b a"])
