import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.english.endings import with_marks, without_marks
from copydesk.english.hashtags import split_hashtag
from copydesk.english.posts.cleaning import sentences_of, untagged
from copydesk.text.words import as_sentences, join, keys_of, restore, words_of
from tests.trees import LEXICON


def cleaned(post):
    return [join(untagged(sentence)) for sentence in sentences_of(post, LEXICON)]


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        (
            "RT @a: Dam bursts &amp;amp; road shut http://x.example/1 #news",
            ["dam bursts & road shut"],
        ),
        ("Dam bursts 😱 3 dead via @jo_81", ["dam bursts", "3 dead"]),
        ("@jo @al the bridge is shut @mo", ["the bridge is shut"]),
        ("Dam\u200b bursts\x1b in\tPeru", ["dam bursts in Peru"]),
        ("St. Louis won 4-1 after 2 1/2 hours", ["St. Louis won 4-1 after 2 1/2 hours"]),
        ("Floods shut roads in #PortMoresby #rain #news", ["floods shut roads in Port Moresby"]),
        (
            "Bigger quake tonight. The message is fake",
            ["bigger quake tonight. the message is fake."],
        ),
        ("50 dead in blast. Unconfirmed", ["50 dead in blast. unconfirmed."]),
        ("Not confirmed. 50 dead in blast", ["not confirmed. 50 dead in blast."]),
        ("Dam has burst #fake #rain", ["dam has burst fake"]),
        ("#Lima floods close roads", ["Lima floods close roads"]),
        ("Flood kills 20 in town: is it true?", ["flood kills 20 in town: is it true?"]),
        ("Do NOT ⚠️ drink the water", ["do not drink the water."]),
        ("The water is **not**\nsafe", ["the water is not safe."]),
        ("Toll > 100, ~ 200 homes lost", ["toll > 100, ~ 200 homes lost"]),
        ("Dam has burst. Not true, stay calm all", ["dam has burst. not true, stay calm all."]),
        ("http://x.example/1 #rain @jo", []),
    ],
)
def test_markup_goes_and_the_words_stay(post, expected):
    assert cleaned(post) == expected


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("Ferry sinks, killing 1…", ["ferry sinks, killing"]),
        ("Ferry sinks, killing 1,2... http://x.example/1", ["ferry sinks, killing"]),
        ("Ferry sinks killing 2 hund…", ["ferry sinks killing"]),
        ("Fire destroys homes worth 1.5 mill...", ["fire destroys homes worth"]),
        ("Ferry sinks, killing 12 http://x.exa…", ["ferry sinks, killing 12"]),
        ("Ferry sinks, 12 dead...", ["ferry sinks, 12 dead"]),
    ],
)
def test_a_number_that_may_be_cut_off_goes(post, expected):
    assert cleaned(post) == expected


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("FLOODS SHUT RED CROSS DEPOT IN PERU", "floods shut Red Cross depot in Peru"),
        ("Floods Shut Red Cross Depot In Peru", "floods shut Red Cross depot in Peru"),
        ("US AND UN SEND AID TO KELVARRA", "US and UN send aid to Kelvarra"),
        ("Mayor Orvane Visits Flooded Town", "Mayor Orvane visits flooded town"),
        ("New floods hit the Mill Lane estate", "new floods hit the Mill Lane estate"),
        ("floods hit indonesia", "floods hit Indonesia"),
    ],
)
def test_a_capital_is_left_only_on_names(post, expected):
    assert cleaned(post) == [expected]


@pytest.mark.parametrize(
    "words", ["Peru Flood relief", "flood warning", "NSW Fires", "Kelvarra", "Springwood", "M25"]
)
def test_hashtags_split_into_words_and_names_stay_whole(words):
    assert split_hashtag(words.replace(" ", ""), LEXICON) == words.split()


@given(st.text() | st.text("ab A#@_.:-…\"'(/ \n1?RT"))
def test_any_text_gives_sentences_of_words(post):
    for sentence in sentences_of(post, LEXICON):
        assert sentence
        assert all(word.key and word.key.split() == [word.key] for word in sentence)


@pytest.mark.parametrize(
    "text",
    [
        'A 7.2-magnitude quake hit McAllen\'s "old town" (pop. 1,200), the U.S. said.',
        "The US told us , in 1-0 wins , that it 's `` over '' .",
    ],
)
def test_copied_words_get_back_their_case_and_spacing(text):
    assert as_sentences(restore(keys_of(text), words_of(text))) == text


def test_new_words_are_spaced_as_the_source_is():
    keys = "a dam burst , police said .".split()
    assert as_sentences(restore(keys, words_of("dam burst"))) == "A dam burst, police said."
    assert as_sentences(restore(keys, words_of("dam burst ."))) == "A dam burst , police said ."


def test_a_changed_word_is_its_source_and_a_mark():
    source, target = (
        keys_of("ferry sinks nr Lima, kills 6"),
        keys_of("a ferry sank near Lima, killing 6"),
    )
    marked = with_marks(target, source, LEXICON)
    assert " ".join(marked) == "a ferry sinks^ nr= lima , kills~ 6"
    assert without_marks(marked, source, LEXICON) == target
    assert without_marks(["2^", "lima^"], ["2", "2^", "lima"], LEXICON) == ["2^", "lima"]


@given(
    *[
        st.lists(
            st.sampled_from("a hit hits sank sinks left leaves found w ppl people with".split())
        )
    ]
    * 2
)
def test_marks_always_give_the_target_back(source, target):
    assert without_marks(with_marks(target, source, LEXICON), source, LEXICON) == target
