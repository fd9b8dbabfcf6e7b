"""The steps of paper B's synthetic tweets (section III-B2, steps 2 and 3), and shorthand."""

from collections.abc import Iterable, Sequence

from numpy.random import Generator

from copydesk.english.shorthand import SHORT_FORMS
from copydesk.text.words import JOINT, TAG


def misspell(words: Sequence[str], rng: Generator, rate: float = 0.15) -> list[str]:
    """Each word of three letters or more, with probability `rate`, gets one of three mistakes."""
    mistakes = (swap_letters, drop_letter, drop_vowels)
    return [
        mistakes[rng.integers(3)](word, rng)
        if len(word) > 2 and word.isalpha() and rng.random() < rate
        else word
        for word in words
    ]


def swap_letters(word: str, rng: Generator) -> str:
    """Swap two neighbouring letters: flood -> folod."""
    i = int(rng.integers(max(len(word) - 1, 1)))
    return word[:i] + word[i : i + 2][::-1] + word[i + 2 :]


def drop_letter(word: str, rng: Generator) -> str:
    """Drop one letter: flood -> flod. A single letter stays."""
    i = int(rng.integers(max(len(word), 1)))
    return word[:i] + word[i + 1 :] or word


def drop_vowels(word: str, rng: Generator) -> str:
    """Drop every vowel: flood -> fld. A word of nothing but vowels stays. Nothing is drawn."""
    return "".join(letter for letter in word if letter not in "aeiouAEIOU") or word


def find_names(names: Iterable[list[str]], words: list[str]) -> list[tuple[int, int]]:
    """The span of each name in `words`, searched from left to right. A missing name has none."""
    spans, end = [], 0
    for name in names:
        for start in range(end, len(words)):
            if words[start : start + len(name)] == name:
                end = start + len(name)
                spans.append((start, end))
                break
    return spans


def tag_entities(
    words: Sequence[str], entities: Iterable[tuple[int, int]], rng: Generator, rate: float = 0.15
) -> list[str]:
    """Each span of plain words, with probability `rate`, becomes one hashtag.

    rain hit Port Vila, [(2, 4)]  ->  rain hit #Port_Vila
    """
    noised = list(words)
    for start, end in sorted(entities, reverse=True):
        if all(map(str.isalpha, words[start:end])) and rng.random() < rate:
            noised[start:end] = [TAG + JOINT.join(words[start:end])]
    return noised


def inject_hashtag(
    words: Sequence[str], hashtags: Sequence[str], rng: Generator, rate: float = 0.15
) -> list[str]:
    """With probability `rate`, one of the hashtags goes in at any place."""
    noised = list(words)
    if hashtags and rng.random() < rate:
        noised.insert(rng.integers(len(words) + 1), hashtags[int(rng.integers(len(hashtags)))])
    return noised


def abbreviate(words: Sequence[str], rng: Generator, rate: float = 0.5) -> list[str]:
    """Put words into shorthand: people near the highway -> ppl nr the hwy."""
    return [
        shorts[rng.integers(len(shorts))]
        if (shorts := SHORT_FORMS.get(word.lower())) and rng.random() < rate
        else word
        for word in words
    ]
