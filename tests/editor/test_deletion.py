"""Cuts, their checks and their text, with no model."""

from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.bpe import BPE
from copydesk.editor.checks import cuts_a_quotation, deletion_faults, prose_faults, rewriting_faults
from copydesk.editor.deletion import DeletionGuide, Spelled, cut_of, units_of
from copydesk.editor.neighbours import shortcuts
from copydesk.editor.posts import Figure, Report, tidied
from copydesk.editor.rendering import rendered, with_paired_marks
from copydesk.nn.subwords import END, Subwords
from copydesk.text.diff import marked
from copydesk.text.tokens import tokenize

SUBWORDS = Subwords(BPE.learn([" the Val Valdera sank sinks and"] * 2, 270))
WORDS = "the Val Valdera sank and will didn't 3,000 , ( ) é".split()


def units(text):
    return units_of(tokenize(text))


def shortened(source, wanted, style="sentence"):
    own = units(source)
    return rendered(own, with_paired_marks(own, cut_of(own, wanted, style)), style)


def test_a_cut_has_the_fewest_gaps_and_only_deletes():
    own = units("The mayor of the city left the city.")
    assert [place for place, _ in cut_of(own, "The city left.", "sentence")] == [3, 4, 5, 8]
    assert cut_of(own, "The city mayor left.", "sentence") is None
    assert cut_of(own, "Mayor leaves", "sentence") is None
    assert cut_of(own, "Mayor leaves", "headline") == ((1, "mayor"), (5, "leaves"))


@pytest.mark.parametrize(
    ("source", "wanted", "expected"),
    [
        ("On Monday, a large eel died, police said.", "a eel died,", "An eel died."),
        ('"It is over," Lee said on Monday.', '"It is over,"', '"It is over."'),
        ('He called it "a fine mess" today.', 'He called it "a mess".', "He called it a mess."),
        (
            "Prices rose in the U.S. on Monday.",
            "Prices rose in the U.S.",
            "Prices rose in the U.S.",
        ),
        ("We met Lee, R-Ill., at noon.", "We met Lee, R-Ill. .", "We met Lee, R-Ill."),
        ("Fares (in euros) fell today.", "Fares (fell.", "Fares fell."),
        ("It shut. Later, trains ran.", "It shut. trains ran.", "It shut. Trains ran."),
        ("the ferry sank on monday .", "the ferry sank", "the ferry sank ."),
        ("Today the iPhone failed.", "iPhone failed.", "iPhone failed."),
    ],
)
def test_a_cut_becomes_a_clean_sentence(source, wanted, expected):
    assert shortened(source, wanted) == expected


def test_a_headline_changes_tense_and_has_no_stop():
    source = "The ferry sank and the port will close."
    wanted = "Ferry sinks, port to close"
    assert shortened(source, wanted, "headline") == wanted


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), st.randoms(), st.booleans())
def test_any_way_through_the_guide_is_a_cut_with_the_words_to_keep(words, rng, is_headline):
    style = "headline" if is_headline else "sentence"
    sentence = Spelled(units(" ".join(words)), SUBWORDS)
    keep = {i for i in range(len(sentence.units)) if rng.random() < 0.2}
    guide = DeletionGuide(sentence, style, keep)
    state, written = guide.start, []
    while (token := rng.choice(sorted(guide.allowed(state)))) != END:
        written.append(token)
        state = guide.after(state, token)
    cut = sentence.cut_of(written, style, keep)
    assert sentence.written(cut) == written
    assert keep <= {place for place, _ in cut}
    assert len(sentence.fates(cut)) == len(sentence.ids) + 2


@pytest.mark.parametrize(
    ("source", "wanted", "is_sound"),
    [
        ("The dam is not safe today.", "The dam is safe.", False),
        ("The dam is not safe today.", "The dam is not safe.", True),
        ("The dam, which is not old, burst.", "The dam burst.", True),
        ("They found no bodies.", "They found bodies.", False),
        ("They took cash but no gold.", "They took cash but no.", False),
        ("It lost $3 million.", "It lost million.", False),
        ("It was not, Lee said, safe.", "It was safe.", False),
        ("It cost 3 million euros.", "It cost 3 euros.", False),
        ("The No. 3 seed won.", "The seed won.", True),
    ],
)
def test_a_negation_stays_with_its_clause_and_a_number_whole(source, wanted, is_sound):
    own = units(source)
    assert any(deletion_faults(own, cut_of(own, wanted, "sentence"))) != is_sound


def test_a_quotation_is_cut_only_if_part_of_it_stays():
    own = units('He called it "a fine mess" and left.')
    texts = ["He called it a mess.", "He left.", 'He called it "a fine mess".']
    cuts = [cut_of(own, text, "sentence") for text in texts]
    assert [cuts_a_quotation(own, cut) for cut in cuts] == [True, False, False]


@pytest.mark.parametrize(
    ("source", "output", "faults"),
    [
        ("3k homeless in VALDERA", "3,000 people are homeless in Valdera.", []),
        ("120 dead in Valdera", "12 are dead in Valder.", ["adds 12", "adds Valder"]),
        ("4.5 quake", "A 4 quake killed ten.", ["adds 4", "adds ten"]),
        ("3k homeless, 2 dead", "3 are homeless, 2m dead.", ["adds 3", "adds 2m"]),
        ("$1.5m lost, 5m waves", "$1.5 million was lost in 5-metre waves.", []),
        ("Not 1,500 dead", "1,500 people died.", ["loses the negation of '1500'"]),
        ("❌ 80 dead", "No 80 are dead.", ["prints 80, which is crossed out"]),
        ("Ferry sinks, killing 1...", "A ferry sank, killing 1.", ["adds 1"]),
        ("Coroner lowers count to 40", "The coroner's count rose to 40.", ["replaces 'lowers'"]),
        ("Coroner lowers count to 40", "The coroner lowered the count to 40, Police said.", []),
        ("1 300 dead, 2.400 hurt", "1,300 died and 2,400 were hurt.", []),
        ("Ninth victim found", "An eighth victim was found.", ["adds eighth"]),
        ("Crews trek to Oban", "Crews treked to Oban.", ["adds treked"]),
        ("King visits derailme...", "The king visited the derailme.", ["adds derailme"]),
        ("King visits Glasgow...", "The king visited Glasgow.", []),
        ("Neither confirmed nor denied", "It was neither confirmed nor denied.", []),
        ("P2M given", "$2 million was given.", ["adds $"]),
        ("Bridge isnt shut", "The bridge is shut.", ["loses the negation of 'shut'"]),
        (
            "Dam not burst, none hurt",
            "A dam burst, and none are hurt.",
            ["loses the negation of 'burst'"],
        ),
        ("Dam not safe", "The dam is safe.", ["loses the negation of 'safe'"]),
        ("Water 🚫 safe", "Water is safe.", ["loses the negation of 'safe'"]),
        ("Water 🚫 safe", "Water is not safe.", []),
        ("Dam safe", "The dam is not safe.", ["adds a negation"]),
        ("Dam burst. Not happy", "A dam burst.", []),
        ('Mayor: "a very bad day"', 'It was "a bad day."', ["misquotes 'a bad day.'"]),
    ],
)
def test_a_rewrite_adds_nothing_and_affirms_nothing_denied(source, output, faults):
    assert rewriting_faults(source, output) == faults


@pytest.mark.parametrize(
    ("output", "faults"),
    [
        ('3 died, and Lee said, "It is over."', []),
        ("iPhones failed in Walla Walla.", []),
        ("a dam burst.", ["is no whole sentence"]),
        ("A dam burst in # Oban", ["keeps the mark #", "is no whole sentence"]),
        ("More than than 3 died.", ["repeats 'than'"]),
        ("It hit the old town in the old town.", ["repeats 'the old town'"]),
    ],
)
def test_news_is_whole_sentences_that_say_nothing_twice(output, faults):
    assert prose_faults("Walla Walla", output) == faults


def test_a_whole_rewrite_loses_nothing():
    faults = rewriting_faults("12 died in Oban. Nobody came, not one.", "People died.", whole=True)
    assert faults == ["loses 12", "loses Oban", "loses one", "loses a negation"]


def test_a_post_loses_only_the_mediums_fixed_forms():
    post = "RT @desk: FERRY SINKS OFF #PortValdera &amp; 30 aren’t found 😱 http://x.example/1"
    assert tidied(post) == "ferry sinks off # Port Valdera & 30 aren't found 😱"


def test_a_report_survives_its_line_but_for_a_figure_that_it_lacks():
    report = Report(
        "toll", "Up to 1.2 million fled.", (Figure("displaced", "1.2 million", ("feared",)),)
    )
    assert Report.parse(report.line() + " | dead 7 | displaced 2") == report
    assert Report.parse("toll 1 300 died. | dead 300").figures == (Figure("dead", "1 300"),)
    assert Report.parse("none A stray text.") == Report("none")


def test_a_diff_marks_what_went_and_what_changed():
    source = "On Monday, a large eel died."
    assert marked(source, "An eel died.") == "[-On Monday,-] a [-large-] eel died."
    assert marked(source, "Eel dies") == "[-On Monday, a large-] eel [-died.-] {+dies+}"
    assert marked(source, source) == source
    assert "{+" not in marked(
        "A man was in the hut and was found dead in it.", "A man was found in it."
    )
    assert "{+" not in marked("It was in the hut, found in the hut.", "It was found in the hut.")


@given(st.randoms(), st.integers(0, 5))
def test_shortcuts_are_the_cheapest_of_each_size_that_fits(rng, most):
    cut = tuple((place, "w" * rng.randint(1, 2)) for place in range(5))
    jumps = [[rng.uniform(0, 8) for _ in range(6)] for _ in range(6)]
    cheapest = {}
    for places in (c for n in range(6) for c in combinations(range(5), n)):
        cost = sum(jumps[i + 1][j] for i, j in pairwise([-1, *places, 5]))
        size = sum(len(cut[place][1]) for place in places)
        cheapest[size] = min(cost, cheapest.get(size, cost))
    expected = sorted(cost for size, cost in cheapest.items() if size <= most)
    assert [cost for cost, _ in shortcuts(cut, jumps, len, most)] == pytest.approx(expected)
