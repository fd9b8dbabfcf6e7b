import numpy as np
import pytest
from numpy.random import default_rng

from copydesk.dae.additions.examples import ExtendedCompressorExamples
from copydesk.dae.examples import CompressorExamples
from copydesk.data.order import generators
from copydesk.english.roles import OPENS_PHRASE, role_of
from copydesk.nn.loss import IGNORED
from copydesk.text.vocabulary import END, FIRST_SLOT, START, UNKNOWN
from tests.support import PAPER_LIKE, untrained


def examples(batches):
    """Each example without its padding."""
    return [
        (
            batch.sources.ids[b, : batch.sources.lengths[b]].tolist(),
            *(x[b, :n].tolist() for x in (batch.targets, batch.countdown, batch.pointed)),
        )
        for batch in batches
        for b, n in enumerate(batch.lengths)
    ]


def test_with_the_papers_settings_our_additions_change_nothing(news, tmp_path):
    _, ours = untrained(news, tmp_path, *PAPER_LIKE, "permute_slots=false")
    papers = CompressorExamples(ours.corpus, ours.vocabulary, ours.recipe)
    assert examples(ours.training(3)) == examples(papers.training(3))


def test_a_batch_depends_on_seed_step_and_rank_alone(news, tmp_path):
    _, batches = untrained(news, tmp_path / "a")
    fresh = ExtendedCompressorExamples(batches.corpus, batches.vocabulary, batches.recipe)
    earlier = [examples(batches.training(step)) for step in range(8)]
    assert examples(fresh.training(7)) == earlier[7] != earlier[6]
    assert examples(fresh.training(7, 0, 2)) != examples(fresh.training(7, 1, 2))
    assert examples(untrained(news, tmp_path / "b", "seed=1")[1].training(7)) != earlier[7]
    assert isinstance(batches.corpus.tokens.base, np.memmap)


def test_two_processes_or_two_accumulated_batches_equal_one_of_twice_the_size(news, tmp_path):
    single, double, accumulated = (
        untrained(news, tmp_path / name, name)[1]
        for name in ("batch=5", "batch=10", "accumulate=2")
    )
    ranks = single.training(3, 0, 2) + single.training(3, 1, 2)
    assert examples(ranks) == examples(double.training(3)) == examples(accumulated.training(3))


@pytest.mark.parametrize("settings", [[], PAPER_LIKE], ids=["phrases", "words"])
def test_an_epoch_has_each_training_sentence_once_and_no_held_out_word(tmp_path, settings):
    names = [f"x{a}{b}" for a in "abcdefg" for b in "abcdefghijklmno"]
    (tmp_path / "text").write_text("".join(f"the ship sank near {name} .\n" for name in names))
    _, batches = untrained(tmp_path / "text", tmp_path, *settings, "overrun_share=0")
    held_out = {keys[4] for batch in batches.validation()["text"] for keys in batch.sources.clean}
    epochs = [
        [keys[4] for step in steps for keys in batches.training(step)[0].sources.clean]
        for steps in (range(20), range(20, 40))
    ]
    assert sorted(epochs[0]) == sorted(epochs[1]) == sorted(set(names) - held_out)
    assert epochs[0] != epochs[1]
    for pick in range(batches.split.held_out, batches.split.n):
        source = batches.example(pick, default_rng(pick)).source
        assert not held_out & set(map(batches.corpus.key_at, source))


def test_neighbouring_examples_draw_unrelated_numbers():
    draws = np.array([rng.random(6) for rng in generators([0, 1], range(20_000))])
    assert np.abs(draws.mean(axis=0) - 0.5).max() < 0.01
    assert np.abs(np.corrcoef(np.hstack([draws[1:], draws[:-1]]).T) - np.eye(12)).max() < 0.03


def test_previous_is_the_last_place_pointed_at(news, tmp_path):
    batch = untrained(news, tmp_path, "batch=30", "drop_share=1", "overrun_share=0")[1].training(0)[
        0
    ]
    assert (batch.pointed[:, :2] == -1).any()
    for pointed, previous in zip(batch.pointed.tolist(), batch.previous.tolist(), strict=True):
        assert previous == [max([-1, *pointed[:t]]) for t in range(len(pointed))]


def test_the_countdown_counts_words_and_is_0_at_the_end(tmp_path):
    (tmp_path / "text").write_text("Well, Ana's ship sank.\n" * 5)
    batch = untrained(tmp_path / "text", tmp_path, *PAPER_LIKE)[1].training(0)[0]
    #                                   well ,  ana 's ship sank .  END
    assert batch.countdown[0].tolist() == [4, 3, 3, 2, 2, 1, 0, 0]
    assert (batch.inputs[0, 0], batch.targets[0, -1]) == (START, END)
    assert batch.inputs[0, 1:].tolist() == batch.targets[0, :-1].tolist()


def test_an_overrun_teaches_only_the_stop_at_the_lowest_countdown(news, tmp_path):
    _, batches = untrained(news, tmp_path, "batch=30", "overrun_share=1", "drop_share=0")
    cut = [example for example in examples(batches.training(0)) if example[1][0] == IGNORED]
    assert len(cut) > 10
    for source, target, countdown, pointed in cut:
        assert [i for i in target if i != IGNORED] == [batches.vocabulary.ids["."], END]
        assert [p for p in pointed if p >= 0] == [len(source) - 1]
        assert countdown[-2:] == [-1, -1]


def test_jitter_moves_the_countdown_by_one_word_at_most(news, tmp_path):
    drawn = examples(untrained(news, tmp_path, "batch=60")[1].training(0))
    assert {countdown[-1] for _, _, countdown, _ in drawn} == {-1, 0, 1}


@pytest.mark.parametrize("permute", [True, False])
def test_a_word_has_the_same_slot_in_source_and_target(news, tmp_path, permute):
    _, batches = untrained(news, tmp_path, *PAPER_LIKE, "batch=60", f"permute_slots={permute}")
    first_slots = set()
    for source, target, _, pointed in examples(batches.training(0)):
        assert [source[position] for position in pointed[:-1]] == target[:-1]
        assert UNKNOWN not in source
        first_slots.update([i for i in target if FIRST_SLOT <= i < FIRST_SLOT + 10][:1])
    assert (first_slots != {FIRST_SLOT}) == permute


def test_related_donors_go_on_from_the_last_word(news, tmp_path):
    _, batches = untrained(news, tmp_path)
    corpus = batches.corpus
    sentence = [corpus.keys.index(key) for key in "the school opened a bridge .".split()]
    drawn = {n for seed in range(20) for n in batches.related.draw(sentence, 2, default_rng(seed))}
    assert len(drawn) > 10
    for number in drawn:
        keys = [corpus.keys[t] for t in corpus[number]]
        assert role_of(keys[keys.index("bridge") + 1]) in OPENS_PHRASE
