"""Showing users' text so that it stays text."""

import re

_STEERING = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """On one line, with the characters that steer a terminal or reorder text spelled out."""
    text = re.sub(r"[\t\n\r\u2028\u2029]+", " ", text)
    return _STEERING.sub(lambda match: ascii(match[0])[1:-1], text)
