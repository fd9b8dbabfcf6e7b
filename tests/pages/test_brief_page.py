"""The report's page, in headless Chromium."""

import json
import re
import shutil
import subprocess
from html import escape, unescape

import pytest

from copydesk.pages.brief import brief_page
from tests.briefing.stand_in import START, briefed, stamped

POSTS = [
    "A flood hit Orvane",
    "RT @jo: A flood hit Orvane",
    "4 dead in the Orvane flood, police said",
    "200 feared dead in Orvane",
    "A bus crashed in Portugal with 31 dead",
    ("OrvaneNewsAndWeatherAroundTheClock", "At least 14 dead in the Orvane flood"),
    "Orvane mourns 14 dead",
    "The army sent boats to Orvane http://x.example/<img/src=x><script>\x1b[2J",
    "Great coffee this morning",
]
# The page allows no script, so it is driven from a frame around it.
DRIVER = """<iframe width="320" height="600" srcdoc="{page}"></iframe><pre></pre><script>
onload = () => {{
  const page = frames[0].document, shown = () => [...page.querySelectorAll("blockquote")]
    .filter(quote => quote.checkVisibility()).map(quote => quote.innerText);
  const before = shown();
  page.querySelectorAll("summary").forEach(summary => summary.click());
  const root = page.documentElement;
  document.querySelector("pre").textContent = JSON.stringify({{
    before, after: shown(), overflow: root.scrollWidth - root.clientWidth,
    foreign: page.querySelectorAll("img, script").length,
    marked: page.querySelector("svg text.latest").textContent }});
}}</script>"""

needs_browser = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("pdftotext")),
    reason="needs chromium and pdftotext, which .ci/run installs",
)


@pytest.fixture(scope="module")
def report():
    link = "https://posts.example/status/{}?from=export&kind=a-rather-long-address"
    return briefed([post._replace(link=link.format(post.row)) for post in stamped(POSTS)])


def chromium(folder, html, action):
    (path := folder / "page.html").write_text(html, encoding="utf-8")
    # Its sandbox cannot start as root, and the page is the test's own.
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run"
    command = ["chromium", *flags.split(), f"--user-data-dir={folder / 'profile'}", action]
    return subprocess.run([*command, path.as_uri()], capture_output=True, text=True, check=True)


def cited(report):
    parts = [*report.sentences, *report.history, *report.other_incidents]
    return {post for part in parts for post in part.sources}


def squeezed(text):
    return "".join(text.replace("\x1b", "\\x1b").split())


@needs_browser
def test_on_a_narrow_screen_every_count_opens_its_posts(report, tmp_path):
    dom = chromium(tmp_path, DRIVER.format(page=escape(brief_page(report))), "--dump-dom").stdout
    seen = json.loads(unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    assert (seen["before"], seen["overflow"], seen["foreign"]) == ([], 0, 0)
    assert seen["marked"] == "14 stands"
    for post in stamped(POSTS):
        assert squeezed(post.text) in squeezed("".join(seen["after"]))


@needs_browser
def test_the_print_has_every_cited_post_and_its_address(report, tmp_path):
    chromium(tmp_path, brief_page(report), f"--print-to-pdf={tmp_path / 'page.pdf'}")
    command = ["pdftotext", "-raw", tmp_path / "page.pdf", "-"]
    printed = squeezed(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    assert len(cited(report)) == 7
    for post in cited(report):
        assert squeezed(post.text) in printed
        assert post.link in printed


def test_the_page_names_its_input_and_filters(report):
    html = brief_page(report, ["<day1>.csv"], ["about <Orvane>"])
    assert "<title>Situation report: &lt;day1&gt;.csv</title>" in html
    assert "Filters: about &lt;Orvane&gt;." in html
    assert "A retweet or a copy: 1 of 9 posts." in html


def test_only_a_web_address_is_a_link():
    post = stamped([("<b>", POSTS[0])])[0]._replace(link="javascript:go()")
    assert not re.search("javascript:|<b>", brief_page(briefed([post])))


def test_a_limit_before_the_first_post_says_just_that():
    html = brief_page(briefed(POSTS, until=START.replace(year=2030)))
    assert "No post is that early" in html
    assert not re.search("<h2|As of", html)
