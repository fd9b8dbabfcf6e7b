import io
from datetime import datetime

import numpy as np
import pytest

from copydesk import InputError
from copydesk.text.exports import Posted, read_export
from copydesk.text.exports.given import as_posts, as_texts, texts_by_time
from tests.text.layouts import EVENT, TEXTS, TIMES, table

TABLE = table([["at", "words"], *([time, text] for text, time in EVENT[::-1])])


class Frame(dict):
    """Like a DataFrame, it gives its headings when iterated."""

    columns = property(list)


def test_a_path_an_open_file_an_export_and_a_frame(tmp_path, caplog):
    (path := tmp_path / "posts").write_bytes(TABLE.encode())
    export = read_export(path)
    stamps = np.array([time.replace(tzinfo=None) for time in TIMES[::-1]], "datetime64[ns]")
    frame = Frame(at=stamps, likes=np.arange(5), words=TEXTS[::-1])
    for given in (path, export, export.posts, export.posts, frame):
        assert texts_by_time(given, "posts") == TEXTS
        assert as_texts(given, "texts") == TEXTS[::-1]
    assert texts_by_time(io.StringIO(TABLE), "posts") == TEXTS
    assert "posts: text from 'words'; time from 'at'" in caplog.text


def test_a_missing_cell_keeps_its_place():
    assert as_texts(Frame(words=[TEXTS[0], np.nan, None]), "texts") == [TEXTS[0], "", ""]


def test_times_and_rows_of_other_types():
    naive = TIMES[0].replace(tzinfo=None)
    times = [naive, np.datetime64(naive), str(naive), TIMES[0], np.datetime64("NaT")]
    posts = as_posts([Posted("a", np.int64(1), time) for time in times], "posts")
    assert [post.time for post in posts] == [TIMES[0]] * 4 + [None]
    assert {type(post.row) for post in posts} == {int}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("data/posts.csv", r"give Path\('data/posts.csv'\)"),
        (["day1.json", "day2.json"], "give Path"),
        ({"text": ["Dam bursts"]}, "posts is dict"),
        (b"Dam bursts", "posts is bytes"),
        (["Dam bursts", np.nan], r"posts\[1\] is float"),
        ([("Dam bursts", datetime.min)], r"posts\[0\] is tuple"),
        ([Posted("Dam bursts", 1, "soon")], "'soon' is not a time"),
    ],
)
def test_what_would_be_misread_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        as_posts(given, "posts")
