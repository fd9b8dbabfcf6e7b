import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import InputError
from copydesk.text.exports import Choices, read_export, read_groups

TEXTS = ['Dam bursts, "3 dead"; café shut', "Road\nclosed", "Crews arrive"]
NOON = datetime(2031, 3, 14, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "posts"

    def save(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.fixture(scope="module")
def read(saved):
    return lambda data, column=None: list(read_export(saved(data), column).posts)


def table(header=("id", "text"), above=(), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([*above, header, *enumerate(TEXTS), [], ["", ""]])
    return out.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        table(),
        table(delimiter=";"),
        table(delimiter="\t"),
        table(lineterminator="\r", quoting=csv.QUOTE_ALL),
        table(("Tweet ID", " Tweet Text")),
        table(("ID", "TWEET_TEXT"), above=[["Posts on the flood, March"], []]),
        *(table().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(packer.compress(table().encode()) for packer in (gzip, bz2, lzma)),
        json.dumps(TEXTS),
        "\n".join(map(json.dumps, TEXTS)),
        json.dumps({"message": "success", "data": [{"text": text} for text in TEXTS]}),
        json.dumps({"messages": [{"text": [t[:2], {"text": t[2:]}]} for t in TEXTS]}),
        json.dumps({"posts": [{"Text": text} for text in TEXTS]}, indent=2),
        "\n\n".join(json.dumps({"text": text}) for text in TEXTS),
    ],
)
def test_a_file_as_people_save_it(read, data):
    assert [post.text for post in read(data)] == TEXTS


def test_rows_are_lines_of_the_file(read):
    assert [post.row for post in read(table(above=[["Title"]]))] == [3, 4, 6]


def test_tabs_with_no_quoting_keep_their_quotes(read):
    texts = ['"Get out', "Crews arrive", 'now"', '"All safe"']
    assert [p.text for p in read("id\ttext\n" + "".join(f"1\t{t}\n" for t in texts))] == texts


@pytest.mark.parametrize(
    "first", ["Help, the dam burst", "text me when you are safe", "[1/2] Dam", "Stay safe, Leeds"]
)
def test_prose_is_plain_lines(read, first):
    lines = [
        first,
        "Run, now",
        "Post",
        "If you need help, text, call us",
        "Mill shut | Post",
        "A | B",
    ]
    assert [post.text for post in read("\n".join(lines))] == lines


WHOLE, CUT = "Dam bursts near the mill", "RT @a: Dam bur…"


@pytest.mark.parametrize(
    ("data", "link"),
    [
        (
            {
                "id_str": "7",
                "created_at": "Fri Mar 14 12:00:00 +0000 2031",
                "text": CUT,
                "truncated": False,
                "retweeted_status": {"text": CUT, "extended_tweet": {"full_text": WHOLE}},
            },
            "https://twitter.com/i/status/7",
        ),
        (
            {
                "data": [
                    {
                        "id": "7",
                        "author_id": "1",
                        "created_at": "2031-03-14T12:00:00.000Z",
                        "text": CUT,
                        "referenced_tweets": [{"type": "retweeted", "id": "6"}],
                    }
                ],
                "includes": {"tweets": [{"id": "6", "text": WHOLE}]},
            },
            "https://twitter.com/i/status/7",
        ),
        ({"data": {"text": WHOLE, "created_at": "2031-03-14T13:00+01:00"}}, ""),
        (
            {
                "did": "did:plc:a",
                "commit": {
                    "rkey": "b",
                    "record": {"text": WHOLE, "createdAt": "2031-03-14T12:00Z"},
                },
            },
            "https://bsky.app/profile/did:plc:a/post/b",
        ),
        (
            {
                "post": {
                    "uri": "at://did:plc:a/app.bsky.feed.post/b",
                    "record": {"text": WHOLE, "createdAt": "2031-03-14T12:00Z"},
                }
            },
            "https://bsky.app/profile/did:plc:a/post/b",
        ),
        (
            {
                "content": "",
                "created_at": "2031-03-14T12:00Z",
                "url": "https://social.example/7",
                "reblog": {"content": '<p>Dam bursts <a href="x">near</a> the&#32;mill</p>'},
            },
            "https://social.example/7",
        ),
    ],
)
def test_each_service(read, data, link):
    lines = [json.dumps(data), '{"meta": {"result_count": 0}}', '{"delete": {"status": {}}}']
    assert [post[:4] for post in read("\n".join(lines))] == [(WHOLE, 1, NOON, link)]


def test_the_twitter_archive(read):
    archive = json.dumps([{"tweet": {"full_text": text}} for text in TEXTS], indent=2)
    assert [post.text for post in read(f"window.YTD.tweets.part0 = {archive}")] == TEXTS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("id,text\n1,Dam\n2,Dam, mill\n", "line 3: 3 cells under 2"),
        ('id,text\n1,Dam\n2,"Dam\n3,mill\n', "line 3: a quote is left open"),
        ("id,text,message\n1,a,b\n", "several columns .* 'text', 'message'"),
        ("at,who\n2031-03-14 10:00,Jo Li\n2031-03-14 11:00,Jo Li\n", "nothing holds prose"),
        ("id,word\n1,Dam\n2,Mill\n", "give --column, one of 'id', 'word'"),
        ('{"text": "a"}\n{"text": "b\n', "line 2: bad JSON"),
        ('{"words": "a"}', "give --column, one of 'words'"),
        (
            '// note\n[\n {\n  "id": 1,\n  "date": 2,\n  "text": "a"\n }\n]',
            "line 4: JSON, with something before",
        ),
        ("at,words\nMar 14 10:00,A dam has burst\nMar 14 9:00,The mill is shut\n", "not a time"),
        ("date,text\n2h ago,Dam\n3h ago,Mill\n", "'2h ago' under 'date' is not a time"),
        ("age,text\n2h,Dam\n3h,Mill\n", "'2h' under 'age' is not a time"),
        ("<?xml version='1.0'?>\n<rss>Dam</rss>", "save it as CSV or JSON"),
        ("{'text': 'Dam bursts'}", "save it as CSV or JSON"),
        ("[" * 100_000, "too deep"),
        ("date,text\n03/04/2031 10:00,Dam\n", "its day or its month first; give --date-order"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_a_named_column(read):
    assert read("text,words\n1,Dam bursts\n", "Words")[0].text == "Dam bursts"
    assert read('{"text": "a", "words": "b"}', "words")[0].text == "b"


def test_one_stamp_settles_the_order_of_day_and_month_for_all(read):
    posts = read("date,time,text\n03/04/2031,10:00,a\n13/04/2031,9:00,b\n")
    assert posts[0].time == datetime(2031, 4, 3, 10, tzinfo=UTC)


@pytest.mark.parametrize("name", ["published_at", "created_utc", "tweet_time", "Date (UTC)"])
def test_names_for_the_time(read, name):
    assert read(f'text,{name}\n"Dam\nbursts",2031-03-14 12:00:00 GMT\n')[0].time == NOON
    assert read(json.dumps({"text": "a", name: {"$date": "2031-03-14T12:00Z"}}))[0].time == NOON


def test_an_export_is_one_group(saved):
    assert [group.texts for group in read_groups(saved(table()), Choices(), False, print)] == [
        TEXTS
    ]


_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from("text data includes tweets reblog id created_at uri".split()), inner
        )
    ),
)
_cells = st.lists(st.sampled_from([*',;\t"\r\n', "text", "date", "a", "1", "1/2/3", " "]))


@given(_json.map(json.dumps) | _cells.map("".join) | st.binary())
def test_any_file_gives_posts_or_a_clear_error(read, data):
    try:
        assert all(isinstance(post.text, str) and post.row > 0 for post in read(data))
    except InputError as error:
        assert "posts" in str(error)
