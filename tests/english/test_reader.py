import pytest

from copydesk import InputError
from copydesk.english.posts.reader import Reader
from copydesk.text.words import join

READER = Reader.load()


@pytest.mark.parametrize(
    ("post", "reason"),
    [
        ("", "empty"),
        ("RT @jo: http://x.example/1 #flood 🙏", "empty"),
        ("Una inundación deja varios muertos y heridos en el norte del país", "not English"),
        ("Наводнение разрушило мост в центре города", "not English"),
        ("Walang kuryente dito sa amin dahil sa bagyo", "not English"),
        ("Praying for everyone affected by the flood. Stay safe!", "no fact"),
        ("Was the pilot drunk?", "no fact"),
        ("Are 12 people dead in Lima?", "no fact"),
        ("4 dead", ""),
        ("Council approves new budget for schools", ""),
        ("Bigger quake tonight: message is fake", ""),
    ],
)
def test_why_a_post_is_left_out(post, reason):
    assert READER.read(post).left_out == reason


def test_chatter_is_parted_from_the_fact():
    post = READER.read("Oh my god. Landslide buries 30 homes near Kelvarra. Please pray for us")
    assert [join(words) for words in post.facts] == ["landslide buries 30 homes near Kelvarra."]


def test_informative_disaster_posts_are_told_from_the_rest():
    chance = READER.informs_of_disaster
    assert chance("Floods force 2,000 people from their homes in Kelvarra") > 0.5
    assert chance("Kelvarra beat Orvane 2-1 in the cup final") < 0.5
    assert chance("My thoughts are with the flood victims") < 0.5


def test_a_post_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit is 10,000"):
        READER.read("a " * 6000)
