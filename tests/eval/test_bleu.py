import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

from copydesk.errors import InputError
from copydesk.eval import corpus_bleu, sentence_bleu
from copydesk.eval.tokenizers import chinese_tokens, mteval_tokens, undo_markup
from tests.support import examples

ODDITIES = [*"a1.,-' \n\t$é٣\u00a0\u2028\x1cΣ", "&amp;", "&QUOT;", "lt;", "&gt;", "<skipped>"]
odd_text = st.lists(st.sampled_from(ODDITIES), max_size=10).map("".join)
word = st.sampled_from(["the dam", "The dam", "burst at", "3.5", "noon,", "dam"])


def corpora(piece):
    text = st.lists(piece, max_size=7).map(" ".join)
    return st.lists(st.tuples(text, st.lists(text, min_size=1, max_size=3)), min_size=1, max_size=3)


def check_against_sacrebleu(pairs, ours, **options):
    hypotheses = [hypothesis for hypothesis, _ in pairs]
    streams = list(zip(*([*group, None, None][:3] for _, group in pairs), strict=True))
    expected = BLEU(**options).corpus_score(hypotheses, streams)
    assert ours.score == pytest.approx(expected.score, abs=1e-9)
    assert ours.precisions == pytest.approx(expected.precisions, abs=1e-9)
    assert ours.brevity_penalty == pytest.approx(expected.bp, abs=1e-9)
    assert (ours.hypothesis_length, ours.reference_length) == (expected.sys_len, expected.ref_len)

    alone = BLEU(effective_order="smooth_method" not in options, **options)
    sentences = [alone.sentence_score(*pair).score for pair in pairs]
    assert ours.sentences == pytest.approx(sentences, abs=1e-9)


@examples(0.6)
@given(corpora(word | odd_text), st.booleans())
def test_equals_sacrebleu(both_ways, pairs, lowercase):
    ours = corpus_bleu(*zip(*pairs, strict=True), lowercase=lowercase)
    check_against_sacrebleu(pairs, ours, lowercase=lowercase)


@examples(0.6)
@given(corpora(word), st.booleans())
def test_multi_bleu_neither_tokenizes_nor_smooths(pairs, lowercase):
    ours = corpus_bleu(*zip(*pairs, strict=True), lowercase=lowercase, mode="multi-bleu")
    check_against_sacrebleu(pairs, ours, lowercase=lowercase, tokenize="none", smooth_method="none")


def test_multi_bleu_knows_only_ascii_capitals_and_spaces():
    bleu = corpus_bleu(["A É b\u00a0c"], ["a é b c"], lowercase=True, mode="multi-bleu")
    assert (bleu.hypothesis_length, bleu.precisions[0]) == (3, pytest.approx(100 / 3))


@examples(3)
@given(odd_text | st.text(st.characters(codec="ascii")) | st.text("a5..,- "))
def test_tokens_equal_sacrebleus(text):
    pieces = b"".join(piece + b"\n" for piece in undo_markup(text).encode().split())
    ours = [token.decode() for token in mteval_tokens(pieces).split()]
    assert ours == Tokenizer13a()(text.rstrip()).split()


def test_of_two_references_as_close_in_length_the_shorter_counts():
    assert corpus_bleu(["a b c"], [["a b c d", "a b", "a"]]).reference_length == 2


@pytest.mark.parametrize("mode", ["sacrebleu", "multi-bleu"])
def test_empty_texts_keep_their_place(mode):
    line = "the dam burst at noon"
    assert sentence_bleu(["", line, line], [line, "", line], mode=mode).tolist() == [0, 0, 100]
    assert corpus_bleu(["", line, line], [line, "", line], mode=mode).score == pytest.approx(50)
    assert corpus_bleu(["", ""], [line, ""], mode=mode).score == 0
    assert corpus_bleu([""], [""], mode=mode).score == 0


@pytest.mark.parametrize("mode", ["sacrebleu", "multi-bleu"])
def test_identical_texts_score_exactly_100(mode):
    lines = ["The dam burst at noon.", "Nobody was hurt, the police said."]
    assert corpus_bleu(lines, lines, mode=mode).score == 100


def test_mean_counts_of_a_resample_give_that_resamples_bleu():
    # No 4-gram matches, so smoothing makes the score depend on the corpus's size.
    hypotheses = np.array(["the dam burst at noon", "roads are shut", "rain falls on the hills"])
    references = np.array(["the dam burst today", "all roads are shut now", "rain on the hills"])
    bleu = corpus_bleu(hypotheses, references)
    drawn = [0, 2, 2]
    expected = BLEU().corpus_score(hypotheses[drawn].tolist(), [references[drawn].tolist()]).score
    assert bleu.score_of_mean(bleu.counts[drawn].mean(axis=0)) == pytest.approx(expected, abs=1e-9)


def test_every_setting_shows_in_the_signature():
    options = [{}, {"lowercase": True}, {"mode": "multi-bleu"}]
    signatures = {corpus_bleu(["a"], ["a"], **option).signature for option in options}
    signatures.add(corpus_bleu(["a"], [["a", "b"]]).signature)
    assert len(signatures) == len(options) + 1


def test_an_unknown_mode():
    with pytest.raises(InputError, match="no mode 'moses'"):
        corpus_bleu(["a"], ["a"], mode="moses")


@pytest.mark.parametrize("unit", ["a", "1.", "&amp;", "a "])
def test_a_megabyte_without_a_break(unit):
    text = "the dam has burst " + unit * (2**20 // len(unit))
    assert corpus_bleu([text], [text]).score == 100


UNSPACED = [*"洪水死亡人。，ひらカナ“—𠀀５", "2020.", ".5", "Dam"]


@pytest.mark.parametrize("tokenizer", ["zh", "char"])
@examples(0.6)
@given(corpora(st.lists(st.sampled_from(UNSPACED + ODDITIES)).map("".join)), st.booleans())
def test_tokenizers_for_unspaced_text_equal_sacrebleus(tokenizer, pairs, lowercase):
    ours = corpus_bleu(*zip(*pairs, strict=True), lowercase=lowercase, tokenizer=tokenizer)
    check_against_sacrebleu(pairs, ours, lowercase=lowercase, tokenize=tokenizer)
    assert f"|tokenizer:{tokenizer}|" in ours.signature


def test_zh_sets_apart_the_same_characters_as_sacrebleu():
    text = "a".join(map(chr, [*range(0x10000), *range(0x1FFF0, 0x20010)]))
    assert chinese_tokens(text) == TokenizerZh()(text).split()


def test_zh_treats_stops_at_the_ends_of_a_text_as_sacrebleu_does():
    for length in range(6):
        for text in map("".join, itertools.product("5.-a 人", repeat=length)):
            assert chinese_tokens(text) == TokenizerZh()(text).split(), text


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("洪水造成12人死亡，BBC报道。", "zh"),
        ("台風で橋が流されました。", "char"),
        ("น้ำท่วมทำให้สะพานพัง", "char"),
    ],
)
def test_unspaced_references_name_the_tokenizer_that_they_need(cli, tmp_path, text, needed):
    (path := tmp_path / "text").write_text(text, encoding="utf-8")
    for mode in ("sacrebleu", "multi-bleu"):
        refused = cli("score", "bleu", path, path, "--mode", mode)
        assert refused.status == 2 and f"--tokenizer {needed}" in refused.err
    assert "BLEU 100.00" in cli("score", "bleu", path, path, "--tokenizer", needed).out
    assert corpus_bleu([text], [text], tokenizer="13a").hypothesis_length < 4


@pytest.mark.parametrize(
    "text",
    [
        "洪水 造成 12 人 死亡 。",
        "台風 で 橋 が 流さ れ まし た 。",
        "น้ำ ท่วม ทำให้ สะพาน พัง",
        "The agency, 中国地震局, gave a depth.",
    ],
)
def test_segmented_text_and_a_quoted_name_need_no_tokenizer(text):
    assert corpus_bleu([text], [text]).score == 100


@pytest.mark.parametrize(
    "options", [{"tokenizer": "ja"}, {"tokenizer": "zh", "mode": "multi-bleu"}]
)
def test_a_tokenizer_that_cannot_be_used_is_refused(options):
    with pytest.raises(InputError, match="tokenizer"):
        corpus_bleu(["a"], ["a"], **options)
