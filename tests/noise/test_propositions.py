import pytest
from hypothesis import given

from copydesk.eval.extraction import extraction_overlap
from copydesk.noise.propositions import clauses, propositions
from tests.trees import trees, typed


def said(text):
    return [" ".join(filter(None, p.triple())) for p in propositions(typed(text))]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("SV", "Ana/NNP/nsubj/died died/VBD/ROOT/died in/IN/prep/died Lima/NNP/pobj/in"),
        ("SVA", "Ana/NNP/nsubj/lives lives/VBZ/ROOT/lives in/IN/prep/lives Lima/NNP/pobj/in"),
        ("SVC", "Ana/NNP/nsubj/is is/VBZ/ROOT/is safe/JJ/acomp/is"),
        ("SVO", "Ana/NNP/nsubj/won won/VBD/ROOT/won gold/NN/dobj/won"),
        ("SVOO", "Ana/NNP/nsubj/gave gave/VBD/ROOT/gave him/PRP/dative/gave aid/NN/dobj/gave"),
        ("SVOA", "Ana/NNP/nsubj/put put/VBD/ROOT/put it/PRP/dobj/put there/RB/advmod/put"),
        ("SVOC", "Ana/NNP/nsubj/kept kept/VBD/ROOT/kept it/PRP/dobj/kept shut/JJ/oprd/kept"),
    ],
)
def test_the_seven_types_of_clause(kind, text):
    assert [clause.kind for clause in clauses(typed(text))] == [kind]


def test_one_optional_adverbial_at_a_time_and_the_negation_in_each():
    assert said(
        """Crews/NNS/nsubj/find did/VBD/aux/find not/RB/neg/find find/VB/ROOT/find him/PRP/dobj/find
        in/IN/prep/find Lima/NNP/pobj/in today/NN/npadvmod/find ././punct/find"""
    ) == [
        "Crews did not find him in Lima",
        "Crews did not find him today",
        "Crews did not find him",
    ]


def test_appositions_possessives_and_relative_pronouns():
    assert said(
        """Ana/NNP/nsubj/sold ,/,/punct/Ana a/DT/det/pilot pilot/NN/appos/Ana sold/VBD/ROOT/sold
        her/PRP$/poss/boat boat/NN/dobj/sold which/WDT/nsubj/sank sank/VBD/relcl/boat"""
    ) == ["Ana is a pilot", "Ana sold her boat", "she has boat", "her boat sank"]


def test_coordinated_verbs_share_their_subject_and_auxiliaries():
    assert said(
        """Ships/NNS/nsubjpass/hit were/VBD/auxpass/hit hit/VBN/ROOT/hit and/CC/cc/hit
        sunk/VBN/conj/hit"""
    ) == ["Ships were hit", "Ships were sunk"]


@given(trees)
def test_propositions_add_only_be_have_and_pronouns(tree):
    used = {word for p in propositions(tree) for slot in p.triple() for word in slot.split()}
    assert used <= {*tree.words, "is", "are", "has", "have"}


def test_overlap_counts_each_triple_once_for_precision():
    gold = {"s": [("Ana", "won", "a gold medal")], "t": [("Bo", "lost", "")]}
    found = {"s": [("Ana", "won", "gold"), ("Ana", "won", "gold"), ("Ana", "is", "a gold medal")]}
    assert extraction_overlap(found, gold) == pytest.approx((100 / 3, 30, 600 / 19))
    assert extraction_overlap(gold, gold) == (100, 100, 100)
