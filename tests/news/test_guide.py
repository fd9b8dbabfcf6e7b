from hypothesis import given
from hypothesis import strategies as st

from copydesk.eval.needs import Need
from copydesk.models.subwords import END
from copydesk.news.guide import Piece, SourceGuide

THE, STOP = (900,), (901,)
# A word is an opening token and some that go on from it. Words may share their first tokens.
spellings = st.tuples(st.integers(1000, 1003), st.lists(st.integers(2000, 2001), max_size=2))
pieces = st.builds(
    Piece,
    spellings.map(lambda pair: (pair[0], *pair[1])),
    st.builds(Need, st.booleans(), st.integers(-1, 1), st.booleans()),
    st.just(""),
    st.booleans(),
)


def is_within(part, whole):
    remaining = iter(whole)
    return all(item in remaining for item in part)


@given(st.lists(pieces, max_size=8), st.booleans(), st.randoms())
def test_any_walk_ends_with_whole_words_and_all_that_is_required_in_order(source, unbroken, random):
    guide, words = SourceGuide(source, [THE, STOP], STOP, unbroken), []
    state = guide.start
    while (token := random.choice(sorted(guide.allowed(state)))) != END:
        assert token in guide.tokens
        words += [(token,)] if token < 2000 else [(*words.pop(), token)]
        state = guide.after(state, token)
    written = [word for word in words if word not in (THE, STOP)]
    assert all(written.count(w) <= [piece.spelling for piece in source].count(w) for w in written)
    for strand in (-1, 0, 1):
        required = [piece.spelling for piece in source if piece.need[:2] == (True, strand)]
        assert is_within(required, written)
        if unbroken and STOP in words:
            assert is_within(required, words[: words.index(STOP)])
