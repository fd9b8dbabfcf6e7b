import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.english.sentences import (
    MAX_SENTENCE_TOKENS,
    share_budget,
    split_long,
    split_sentences,
    with_shorter_quotation,
    without_dateline,
)
from copydesk.english.stops import with_missing_spaces
from copydesk.english.units import balance, tied_gaps
from copydesk.text.tokens import count_words, detokenize, tokenize, words_in

tricky = st.lists(
    st.sampled_from([*"ab1#.,'\"()’ \t$-", "n't", "'s", "``", "''", "Mr", "é", "中", "  "])
).map("".join)
texts = st.text() | tricky


@given(texts)
def test_tokens_give_back_the_text(text):
    assert detokenize(tokenize(text)) == with_missing_spaces(text.strip())
    assert with_missing_spaces(text).replace(" ", "") == text.replace(" ", "")


@given(texts)
def test_one_token_of_each_word_counts(text):
    text = with_missing_spaces(text.strip())
    expected = sum(any(c.isalnum() or c == "#" for c in piece) for piece in text.split())
    assert words_in(tokenize(text)) == count_words(text) == expected


@given(tricky, st.data())
def test_no_selection_has_more_words_than_it_paid_for(text, data):
    tokens = tokenize(text)
    chosen = data.draw(st.lists(st.sampled_from(tokens))) if tokens else []
    assert count_words(detokenize(chosen)) <= words_in(chosen)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("“Didn’t Ana's cost $4.50?”", "\" did n't ana 's cost $#.## ? \""),
        ("`` did n't -lrb- ## -rrb- ''", '" did n\'t ( ## ) "'),
        ("Mr. Li left the U.S. at 4-1.", "mr. li left the u.s. at #-# ."),
        ("</s> @@ <unk>", "</s> @@ <unk>"),
        ("cafe\u0301", "café"),
    ],
)
def test_keys(text, keys):
    assert [token.key for token in tokenize(text)] == keys.split()


@pytest.mark.parametrize(
    "sentences",
    [
        ["St. Louis won 4-1 after 2 1/2 hours.", "Dr. J. Kim of Acme Inc. was there."],
        ['"We are staying."', "Nobody moved!", "Why?", "It rained."],
        ['"Why?" Lee asked.'],
        ["She is No. 1 in the U.S. Senate, at 3 p.m. on Friday."],
        ["the dam held .", "`` good news . ''", "crews left ."],
        ["Мост закрыт.", "Паром ходит."],
        ["Okafor et al. (2021) agree.", "See Fig. 2 and pp. 14-16.", "40 homes fell."],
        [
            "Supt. Diaz shut Rte. 12 at Mill Pkwy. North.",
            "It hit Peru.",
            "3 died.",
            "Wow!",
            "2 fled.",
        ],
        ["It reached the U.S.", "The coast flooded.", "Dr. He saw Spain vs. The Gambia there."],
        ['Lee said: "It held. We were lucky."', "“Go home. Stay in,” police said.", "They did."],
        ["It shut (for a day. Maybe two) in May.", "'Run. Now,' he said."],
        ['Lee said: "It held.', "Nobody closed the quotation."],
    ],
)
def test_sentences(sentences):
    assert [detokenize(s) for s in split_sentences(tokenize(" ".join(sentences)))] == sentences


@pytest.mark.parametrize("mark", "’‘`´′ʼ＇\x92")
def test_any_apostrophe_reads_as_the_plain_one(mark):
    plain = "Ana's dam can't hold, they're sure, and WON'T. It does'nt."
    tokens = tokenize(typed := plain.replace("'", mark))
    assert [token[1:] for token in tokens] == [token[1:] for token in tokenize(plain)]
    assert [token.key for token in tokens].count("n't") == 3
    assert detokenize(tokens) == typed


@pytest.mark.parametrize(
    "sentences",
    [
        ["The dam burst.", "Crews left!", "Why?", "A storm came."],
        ['It was "a disaster".', "Nobody came."],
        ['It was "a disaster."', "Nobody came."],
        ["Lee spoke.", '"We stay," he said.'],
        ["Quake hits Lima.", "1,200 homes fell by 40%.", "It wasn't.", "They left in 2019.", "So."],
    ],
)
def test_a_sentence_ends_where_the_space_was_left_out(sentences):
    assert [detokenize(s) for s in split_sentences(tokenize("".join(sentences)))] == sentences


@pytest.mark.parametrize(
    "piece",
    """3.5 U.S.Army Ph.D. example.com Booking.Com www.Example.Info t.co/ab.Cd ana.Lee@example.org
    report.PDF java.util.List python3.11 backup.7z Rs.500 wait...What""".split(),
)
def test_other_stops_inside_a_word_get_no_space(piece):
    assert with_missing_spaces(f"See {piece} now") == f"See {piece} now"


@pytest.mark.parametrize(
    ("text", "budget", "expected"),
    [
        ('Lee said: "It held. We won. Did you?"', 8, 'Lee said: "It held. We won. Did you?"'),
        ('Lee said: "It held. We won. Did you?"', 7, 'Lee said: "It held. We won."'),
        ('Lee said: "It held. We won. Did you?"', 1, 'Lee said: "It held."'),
        ("“It held. We won,” Lee said.", 5, "“It held,” Lee said."),
        ('"It held. We won", Lee said.', 5, '"It held", Lee said.'),
        ('"Why? We won," Lee said.', 4, '"Why?" Lee said.'),
    ],
)
def test_a_quotation_loses_whole_sentences_from_its_end(text, budget, expected):
    assert detokenize(with_shorter_quotation(tokenize(text), budget)) == expected


def test_long_runs_are_cut_after_commas_and_nothing_is_lost():
    tokens = tokenize("one two three four five six, " * 100)
    parts = list(split_long(tokens))
    assert [token for part in parts for token in part] == tokens
    assert all(len(part) <= MAX_SENTENCE_TOKENS and part[-1].text == "," for part in parts)


@pytest.mark.parametrize(
    "dateline",
    ["OSLO (Wire) - ", "NEW DELHI, May 4 (Wire) -- ", "LIMA, Peru — ", "QUITO, Jan. 3 -- "],
)
def test_datelines(dateline):
    assert without_dateline(dateline + "Ferries stopped.") == "Ferries stopped."


@pytest.mark.parametrize(
    "line",
    [
        "NATO - which met today - agreed.",
        "NASA-JPL said so.",
        "DEBUNKED -- Ferries stopped.",
        "IBM—America's oldest—grew.",
    ],
)
def test_other_capitals_are_no_dateline(line):
    assert without_dateline(line) == line


@given(st.lists(st.integers(0, 30), min_size=1).filter(any), st.integers(1, 200))
def test_shares_add_up_and_fit(lengths, budget):
    shares = share_budget(budget, [tokenize("w " * n) for n in lengths])
    assert sum(shares) == budget
    assert budget > sum(lengths) or all(map(int.__le__, shares, lengths))


def test_shares_follow_length_and_scraps_go_to_earlier_sentences():
    sentences = [tokenize("w " * n) for n in (20, 10, 30)]
    assert share_budget(30, sentences) == [10, 5, 15]
    assert share_budget(6, sentences) == [6, 0, 0]


@pytest.mark.parametrize(
    "units",
    [
        ["at least 40 homes", "in", "San Remo", "burned"],
        ["Ana Ruiz 's", "aide", "did n't resign"],
        ["he", "was allegedly paid", "$ 2 million"],
        ["Bank of Ghana", "rates", "fell", "from", "9% to 4%"],
        ["an old", "bus", "on", "Route 9"],
        ["it", "took", "2 1/2 hours"],
        ["Storm", "Shuts", "Busy", "Port"],
    ],
)
def test_cuts_are_open_only_between_units(units):
    tied = tied_gaps(tokenize(" ".join(units)))
    assert tied == [i > 0 for unit in units for i in range(len(unit.split()))] + [False]


@pytest.mark.parametrize(
    ("text", "kept", "expected"),
    [
        ('He said "we won the cup" today.', "He said we won .", 'He said "we won".'),
        ("The bank (in Oslo) shut.", "The bank ( shut .", "The bank shut."),
        ("he said `` we won it '' .", "he said `` we won .", "he said `` we won '' ."),
        ("The pilots' union quit.", "The pilots ' union .", "The pilots' union."),
    ],
)
def test_pairs_of_marks_stay_whole(text, kept, expected):
    tokens = tokenize(text)
    positions = [[token.text for token in tokens].index(word) for word in kept.split()]
    assert detokenize(tokens[i] for i in balance(tokens, positions)) == expected
