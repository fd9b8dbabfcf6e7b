"""Shorten a few news sentences, turn tweets into news, and brief on an event.

All the examples are made up. Pass a file of your own sentences to shorten those instead.
"""

import sys
from pathlib import Path

import copydesk
from copydesk.pages.brief_text import brief_text
from copydesk.text.exports import read_export
from copydesk.text.files import read_lines
from copydesk.text.groups import blank_line_groups

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("news.txt")
sentences = [line for line in read_lines(path) if line.strip()]

model = copydesk.load("write")
print(f"write on {model.device}, {model.backend} kernels. Each sentence, then its shortening:\n")
for sentence, short in zip(sentences, copydesk.compress(sentences, model=model), strict=True):
    print(f"   {sentence}\n-> {short}\n")

print("The first sentence again, at other lengths and as a headline:\n")
for words in (6, 10, 14, 18):
    print(f"{words:2} {copydesk.compress(sentences[:1], words=words)[0]}")
print(f"   {copydesk.compress(sentences[:1], chars=60, style='headline')[0]}")

print("\nTweets, and the paragraph that it makes of them:\n")
for group in blank_line_groups(read_lines(Path(__file__).with_name("tweets.txt"))):
    print("".join(f"   {tweet}\n" for tweet in group.texts) + f"-> {copydesk.write(group.texts)}\n")

posts = list(read_export(Path(__file__).with_name("event.csv")).posts)
print(f"A report on the {len(posts)} posts of examples/event.csv:\n")
print(brief_text(copydesk.brief(posts)))
