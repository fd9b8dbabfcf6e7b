import pytest
from copydesk.eval.facts import Checker
from copydesk.eval.fusion import Fusion

from copydesk.eval.figures import conflict, figures
from copydesk.eval.paragraphs import number_scores
from copydesk.text.words import words_of
from tests.trees import LEXICON


def faults(source, output):
    checker, words = Checker(LEXICON), words_of(source)
    needs = checker.needs.of_post(words, lambda words: words[-1].key == "sad")
    return checker.faults(words, needs, words_of(output))


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("ferry sinks nr Lima, kills 6", "a ferry sank near Lima, killing 6 people."),
        ("dam bursts - Daily Courier #news", "a dam burst."),
        ("Lima bus crash: at least 6 dead", "at least 6 people are dead in a bus crash in Lima."),
        ("dam not safe - police", "the dam is not safe, police said."),
        ("dam bursts in #Ica #Peru, so sad", "a dam burst in Ica, Peru."),
    ],
)
def test_faithful_rewrites_pass(source, output):
    assert faults(source, output) == []


@pytest.mark.parametrize(
    ("source", "output", "fault"),
    [
        ("flood kills 1,200", "a flood killed 1,20 people.", "adds 1,20"),
        ("flood hits Fani", "a flood hit Biclonefani.", "adds Biclonefani"),
        ("flood hits town", "a flood destroyed a town.", "adds destroyed"),
        ("flood hits town, kills 6", "a flood hit a town.", "loses 6"),
        ("flood hits old town: 6 dead", "a flood hit the old town.", "loses 6"),
        ("flood hits town in Peru", "a flood hit a town.", "loses Peru"),
        ("dam is not safe", "the dam is safe.", "loses not"),
        ("dam may be unsafe", "the dam is unsafe.", "loses may"),
        ("big dam is unsafe - police", "a big dam is unsafe.", "loses police"),
        ("bigger quake tonight: message is fake", "a bigger quake is tonight.", "loses fake"),
        ("plant will shut down today if talks fail", "a plant will shut down today.", "loses if"),
        ("mayor's former aide jailed", "the mayor was jailed.", "loses former"),
        ("Peru: 6 dead", "Peru said 6 people are dead.", "adds said"),
        ("at least 6 dead", "6 people are dead.", "parts least from 6"),
        ("6 dead, 20 injured", "20 people are dead and 6 were injured.", "changes what 6 counts"),
        (
            "dam not safe, road open",
            "the dam is safe and the road is not open.",
            "parts not from safe",
        ),
        ("rain hits Port Vila", "rain hit the Vila Port.", "parts port from vila"),
        ("wall of 100 m falls", "a wall of 100 magnitude fell.", "adds magnitude"),
        ("dam bursts, town lies under water", "a dam burst.", "loses water"),
        ("old church", "the old church was a .", "stumbles at a ."),
        ("river rises to 6", "a river rose to 6 people.", "adds people"),
        (
            "6 dead as river rises to 9",
            "6 are dead as a river rose to 9 people.",
            "makes people of 9",
        ),
        ("6 dead in quake: USGS", "6 people are dead in a quake in the USGS.", "loses who said it"),
        ("crews fight fires: mayor", "crews fought fired the mayor.", "runs two clauses together"),
        ("dam bursts", "a dam dam burst.", "repeats dam"),
        ("#High_Park_Fire grows to 600 acres", "the High Fire grew to 600 acres.", "loses Park"),
        (
            "dam burst? that is a hoax",
            "a dam burst, that is a hoax.",
            "turns a question into a claim",
        ),
    ],
)
def test_unfaithful_rewrites_are_named(source, output, fault):
    assert fault in faults(source, output)


@pytest.mark.parametrize(
    ("first", "second", "output", "is_sound"),
    [
        ("rain hit Ica.", "the rain closed schools.", "rain hit Ica, closing schools.", True),
        ("rain hit Ica.", "it closed schools.", "rain hit Ica and closed schools.", True),
        ("rain hit Ica.", "Ica lost power.", "rain hit Ica, which lost power.", True),
        ("rain hit Ica.", "roads were shut.", "rain hit Ica and roads were shut.", True),
        ("Ana is a pilot.", "she won gold.", "Ana is a pilot and won gold.", True),
        ("rain hit Ica.", "Ica lost power.", "rain hit Ica and lost power.", False),
        ("rain hit towns.", "they lost power.", "rain hit towns and lost power.", False),
        ("Ana met Bo.", "she won gold.", "Ana met Bo, who won gold.", False),
        ("Bo saw a fire.", "the fire razed homes.", "Bo saw a fire and razed homes.", False),
        ("rain hit Ica.", "roads were shut.", "rain hit Ica roads were shut.", False),
        ("Ana beat Bo.", "she won gold.", "Bo beat Ana and won gold.", False),
    ],
)
def test_in_a_merge_each_verb_keeps_its_subject(first, second, output, is_sound):
    found = Fusion(words_of(first), words_of(second), Checker(LEXICON)).faults(words_of(output))
    assert (not found) is is_sound


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("quake kills six, 3k homeless", [(6, "dead"), (3000, "displaced")]),
        ("twenty-two people are feared dead", [(22, "dead")]),
        ("toll from the floods rises to 1,200", [(1200, "dead")]),
        ("7.2 quake kills 4", [(7.2, "magnitude"), (4, "dead")]),
        ("a 16-year-old died", [(16, "year")]),
        ("1.5 million homes lost power", [(1.5e6, "homes")]),
    ],
)
def test_what_a_number_counts(text, expected):
    assert [figure[:2] for figure in figures(words_of(text))] == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("42 dead", "flood kills 40", True),
        ("42 dead", "40 injured", False),
        ("3k homeless", "3,000 homeless", False),
        ("winds of 60 mph (97 km/h)", "winds of 60 mph", False),
    ],
)
def test_conflicts(a, b, expected):
    assert conflict(figures(words_of(a)), figures(words_of(b))) is expected


def test_invented_and_kept_numbers_are_counted():
    groups = [["6 dead, 1,200 flee http://x.example/77"], ["4 hurt"]]
    references = ["6 died and 1200 fled.", "4 were hurt."]
    assert number_scores(["6 died. 77 fled.", "4 hurt"], groups, references) == (1, 200 / 3)
