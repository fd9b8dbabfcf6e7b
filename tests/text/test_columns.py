"""The text and the time are found by structure, whatever their place and their name."""

import json
import re
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import InputError
from copydesk.text.exports import read_export
from copydesk.text.exports.times import oldest_first
from tests.text.layouts import (
    EVENT,
    LAYOUTS,
    STAMPS,
    TEXTS,
    TIMES,
    json_lines,
    rows,
    table,
    workbook,
    zipped,
)

BIO = "Mother, runner and teacher who writes here about life in the hills of Orvane, number "


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")

    def save(data, name="posts"):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder / name

    return save


def event(export):
    return [(export.posts[i].text, export.posts[i].time) for i in oldest_first(export.posts)[0]]


def records(make):
    """Newest first."""
    return [make(text, time, i) for i, (text, time) in enumerate(EVENT)][::-1]


@settings(max_examples=300)
@given(
    layout=st.sampled_from(sorted(LAYOUTS)),
    stamp=st.sampled_from(STAMPS),
    posts=st.permutations(EVENT),
    text_name=st.sampled_from(["text", "Hit Sentence", "msg", "Inhalt"]),
    time_name=st.sampled_from(["created_at", "When", "Zeitpunkt", "t"]),
    others=st.lists(st.sampled_from(["id", "likes", "who", "url", "kind", "empty"]), unique=True),
    random=st.randoms(),
)
def test_one_event_in_any_layout_order_and_date_form(
    saved, layout, stamp, posts, text_name, time_name, others, random
):
    names = [text_name, time_name, *others]
    random.shuffle(names)
    written = []
    for i, (text, time) in enumerate(posts):
        values = {"id": 1_500_000_000 + i, "likes": 45_000 + i, "who": f"Ana Ruiz {i}", "empty": ""}
        values |= {"url": f"https://a.example/{i}", "kind": "Original post"}
        values |= {text_name: text, time_name: stamp(time)}
        written.append({name: values[name] for name in names})
    assert event(read_export(saved(LAYOUTS[layout](written)))) == EVENT


def snowflake(time):
    return str(int(time.timestamp() * 1000) - 1_288_834_974_657 << 22)


SHAPES = {
    "a date and a clock": lambda text, time, i: {
        "Day": f"{time:%d %b %Y}", "Hour": f"{time:%I:%M %p}", "Said": text,
    },
    "a date, a clock and a zone": lambda text, time, i: {
        "date": f"{time + timedelta(hours=8):%F}", "time": f"{time + timedelta(hours=8):%T}",
        "timezone": "+0800", "x": text,
    },
    "a zone for each row": lambda text, time, i: {
        "at": f"{time + timedelta(hours=[9, -5][i % 2]):%F %R}", "x": text,
        "Time Zone": ["Asia/Tokyo", "EST"][i % 2],
    },
    "the zone of an account": lambda text, time, i: {
        "at": f"{time:%F %R}", "x": text, "user_timezone": "Asia/Tokyo",
    },
    "a known name on a label": lambda text, time, i: {
        "content": "Photo album", "x": text, "at": str(time),
    },
    "only a tweet's id": lambda text, time, i: {
        "user_id": "9" * 18, "id": snowflake(time), "x": text,
    },
    "only a tweet's link": lambda text, time, i: {
        "x": text, "url": f"https://x.example/jo/status/{snowflake(time)}",
    },
    "an author's bio and age": lambda text, time, i: {
        "user_created": str(TIMES[-i]), "bio": f"{BIO}{i}", "when": str(time), "text": text,
    },
    "an edit and a download": lambda text, time, i: {
        "scraped": str(TIMES[-1]), "updated": str(TIMES[-i]), "at": str(time), "x": text,
    },
    "a local time and a true one": lambda text, time, i: {
        "date": f"{time + timedelta(hours=3):%F %T}", "timestamp": int(time.timestamp()), "x": text,
    },
    "a snippet": lambda text, time, i: {"text": text[:25] + "…", "all": text, "at": str(time)},
    "a label": lambda text, time, i: {"type": "Other useful news item", "x": text, "at": str(time)},
    "a rare long body": lambda text, time, i: {
        "title": text, "selftext": BIO * 9 if i == 2 else "", "at": str(time),
    },
    "a known name on no prose": lambda text, time, i: {"post": i, "x": text, "at": str(time)},
    "HTML": lambda text, time, i: {"x": f"<p>{text}</p>".replace("\n", "<br>"), "at": str(time)},
}  # fmt: skip


@pytest.mark.parametrize("layout", ["csv", "lines", "workbook"])
@pytest.mark.parametrize("shape", SHAPES)
def test_other_columns_do_not_mislead(saved, shape, layout):
    assert event(read_export(saved(LAYOUTS[layout](records(SHAPES[shape]))))) == EVENT


NESTED = {
    "an author within": lambda text, time, i: {
        "author": {"signature": f"{BIO}{i}", "createTime": 1_600_000_000 + i},
        "desc": text, "createTime": int(time.timestamp()),
    },
    "the time outside": lambda text, time, i: {
        "timestamp": int(time.timestamp()), "title": "Jo updated her status.",
        "data": [{"post": text}],
    },
    "more comments than posts": lambda text, time, i: {
        "caption": text, "at": str(time), "comments": [{"text": f"{BIO}{i}{j}"} for j in range(4)],
    },
    "a quoted post": lambda text, time, i: {
        "quoted": {"text": f"{BIO}{i}", "at": str(TIMES[-i])}, "text": text, "at": str(time),
    },
    "styled parts": lambda text, time, i: {
        "date": str(time), "text": [{"type": "bold", "text": text}] if i else text,
        "text_entities": [{"text": text[:30]}, {"text": text[30:]}],
    },
    "a long post": lambda text, time, i: {
        "note_tweet": {"note_tweet_results": {"result": {"text": text}}},
        "legacy": {"full_text": text[:20], "created_at": str(time)},
    },
    "two exports joined": lambda text, time, i: (
        {"text": text, "date": str(time)} if i % 2 else {"caption": text, "taken_at": str(time)}
    ),
}  # fmt: skip


@pytest.mark.parametrize("shape", NESTED)
def test_records_within_a_document_that_has_prose_and_a_time_of_its_own(saved, shape):
    document = {"message": BIO, "date": str(TIMES[0]), "list": records(NESTED[shape])}
    assert event(read_export(saved(json.dumps(document)))) == EVENT


@pytest.mark.parametrize(
    ("line", "author"),
    [
        ("{0:%F %R} {1}", ""),
        ("[{0:%F %T} UTC] {1}", ""),
        ("{0:%FT%TZ}: {1}", ""),
        ("{0:%b %d, %Y %I:%M %p} - {1}", ""),
        ("{0:%d/%m/%Y, %R} - Jo Li: {1}", "Jo Li"),
        ("[{0:%m/%d/%y, %I:%M:%S\u202f%p}] Jo Li: {1}", "Jo Li"),
    ],
)
def test_lines_that_start_with_a_time(saved, line, author):
    export = read_export(saved("\n".join(line.format(time, text) for text, time in EVENT[::-1])))
    assert event(export) == [(text.replace("\n", " "), time) for text, time in EVENT]
    assert {post.author for post in export.posts} == {author}


@pytest.mark.parametrize(
    ("fields", "author"),
    [
        ({"user": {"id": 7, "name": "Jo Li", "screen_name": "jo"}}, "jo"),
        ({"in_reply_to_screen_name": "al", "author_id": 7, "Author": "Jo Li"}, "Jo Li"),
        ({"quoted": {"user": {"handle": "al"}}, "author_id": 7}, "7"),
        ({"author_fullname": "t2_7", "author": "jo"}, "jo"),
        ({"Konto": "@jo"}, "@jo"),
        ({"lang": "en", "place": {"name": "Orvane"}}, ""),
    ],
)
def test_who_posted(saved, fields, author):
    path = saved(json_lines(fields | {"text": text} for text in TEXTS))
    assert {post.author for post in read_export(path).posts} == {author}


def test_authors_with_no_heading_or_listed_apart(saved):
    names = ["jo", "al_9", "kim", "jo", "ana"]
    bare = table([i, "en", names[i], text] for i, text in enumerate(TEXTS))
    page = {
        "data": [{"author_id": i, "text": text} for i, text in enumerate(TEXTS)],
        "includes": {"users": [{"id": i, "username": name} for i, name in enumerate(names)]},
    }
    for data in (bare, json.dumps(page)):
        assert [post.author for post in read_export(saved(data)).posts] == names


def test_reposts_under_the_newer_names(saved):
    reposts = records(
        lambda text, time, i: {
            "text": f"RT @a: {text[:20]}…",
            "created_at": str(time),
            "referenced_posts": [{"type": "reposted", "id": i}],
        }
    )
    originals = [{"id": i, "text": "Cut…", "note_post": {"text": t}} for i, t in enumerate(TEXTS)]
    page = {"data": reposts, "includes": {"posts": originals}}
    assert event(read_export(saved(json.dumps(page)))) == EVENT


@pytest.mark.parametrize(
    ("option", "other"),
    [
        ("column", lambda i: {"b": {"words": f"{BIO}{i}"}}),
        ("time_column", lambda i: {"a": {"seen": str(TIMES[-i])}}),
    ],
)
def test_a_tie_stops_with_choices_that_work(saved, option, other):
    def record(text, time, i):
        made = {"a": {"words": text, "at": str(time)}, "b": {}}
        return {key: made[key] | other(i).get(key, {}) for key in made}

    path = saved(json_lines(records(record)))
    with pytest.raises(InputError, match=f"give --{option.replace('_', '-')}, one of") as error:
        read_export(path)
    right, wrong = re.findall("'(.*?)'", str(error.value))
    assert event(read_export(path, **{option: right})) == EVENT
    assert event(read_export(path, **{option: wrong})) != EVENT


def test_the_other_advice_works(saved):
    unclear = saved("date,text\n03/04/2031 10:00,Dam\n")
    months = [read_export(unclear, date_order=o).posts[0].time.month for o in ("dmy", "mdy")]
    assert months == [4, 3]
    relative = saved("date,text\n2h ago,Dam\n3h ago,Mill\n")
    assert [post.time for post in read_export(relative, time_column="none").posts] == [None, None]


def test_every_row_is_read_or_counted(saved):
    lines = [["at", "words"], *([time, text] for text, time in EVENT[::-1])]
    lines += [["NaT", TEXTS[0]], [TIMES[0], ""], [TIMES[0], "long " * 40_000]]
    posts, notes = read_export(saved(table(lines)))
    assert [post.text for post in posts] == [*TEXTS[::-1], TEXTS[0]]
    assert re.search("text from 'words'; time from 'at'.* newest first", notes[0])
    assert [note.partition(": ")[2] for note in notes[1:]] == [
        "1 row passed over for no text, first at row 9",
        "1 row passed over for more than 10,000 characters, first at row 10",
        "1 row kept in place with no readable time, first at row 8",
    ]


def test_several_files_or_members_or_sheets_are_one_event(saved):
    written = records(lambda text, time, i: {"at": str(time), "text": text})
    late, early = written[:2], written[2:]
    files = read_export([saved(json_lines(late), "late"), saved(table(rows(early)), "early")])
    assert event(files) == EVENT
    assert [post.file[-4:] for post in files.posts[1:3]] == ["late", "arly"]
    members = {
        "a.json": json_lines(late),
        "b.xlsx": workbook(rows(early)),
        "c.jpg": b"\xff\xd8\0\1",
    }
    assert event(read_export(saved(zipped(members)))) == EVENT
    assert event(read_export(saved(workbook(rows(late), [], rows(early))))) == EVENT


def test_an_archive_of_different_kinds_needs_a_column(saved):
    posts = json_lines(records(lambda text, time, i: {"at": str(time), "text": text}))
    mail = json_lines(records(lambda text, time, i: {"at": str(time), "letter": f"{BIO}{i}"}))
    path = saved(zipped({"posts": posts, "mail": mail}))
    with pytest.raises(InputError, match="give --column, one of 'letter', 'text'"):
        read_export(path)
    assert event(read_export(path, "text")) == EVENT


@pytest.mark.parametrize(
    ("export", "message"),
    [("id,likes\n1,2\n3,4\n", "a.csv: nothing holds prose"), ("text\nDam\0\n", "a.csv: not text")],
)
def test_a_note_in_an_archive_is_not_read_in_place_of_its_export(saved, export, message):
    with pytest.raises(InputError, match=message):
        read_export(saved(zipped({"a.csv": export, "about.txt": "Here is your export."})))


def test_what_is_no_export_in_an_archive_is_counted(saved):
    others = {"README.txt": "Here is your export.", "a.pdf": b"%PDF" + b" " * 2000 + b"\x9d\x01"}
    posts, notes = read_export(saved(zipped(others | {"posts.txt": TEXTS[0]})))
    assert [post.text for post in posts] == TEXTS[:1]
    assert notes[0].startswith("2 of 3 parts passed over")
    with pytest.raises(InputError, match="holds no table or text"):
        read_export(saved(zipped(others)))


@pytest.mark.parametrize("data", [zipped({"a": "b" * 99})[:-30], zipped({"xl/workbook.xml": "<"})])
def test_a_damaged_archive_is_named(saved, data):
    with pytest.raises(InputError, match="posts: "):
        read_export(saved(data))


@pytest.mark.parametrize(
    "lines",
    [
        ["12 dead, police say", "Bridge shut, council says", "Crews arrive, at last"],
        ["1,200 homes lost in the flood", "3,000 people flee Orvane", "2,500 have no power"],
        ["On the trail in Orvane, July 2031"],
        ["It burst on Nov. 14, 2031.", "The repairs cost £450,000."],
        ["\tA dam burst in Orvane.", "\tThe crews have arrived."],
        ["[[Orvane]] dam bursts", "Crews arrive"],
        ["BREAKING | Dam bursts in Orvane", "UPDATE | Crews arrive at the dam"],
        ["On March 14, 2031, a dam burst in Orvane.", "On March 15, 2031, the crews arrived."],
        ["Dam bursts, https://a.example/1", "Crews arrive, https://a.example/2"],
    ],
)
def test_prose_with_even_commas_is_no_table(saved, lines):
    assert [post.text for post in read_export(saved("\n".join(lines))).posts] == lines
