"""Our training pairs, made from parsed news alone, as the paper's are in `rewriter.pairs`."""

from dataclasses import replace

from numpy.random import Generator

from copydesk import noise
from copydesk.english.cues import SAYING, SPEAKERS
from copydesk.english.figures import SMALL_NUMBERS, is_number
from copydesk.english.function_words import PRONOUNS
from copydesk.noise.splitting import mention
from copydesk.noise.tweetish import find_names
from copydesk.rewriter.pairs import TRIES, Draw, Pair
from copydesk.text.tree import Tree

_DIGITS = {word: str(n) for n, word in enumerate(SMALL_NUMBERS, 1) if n > 1}


def headline(draw: Draw) -> Pair:
    """A post as people write one, and the news that it stands for."""
    rate = (1, 1, 1, 1, 1, 1, 1, 0.4, 0, 0)[draw.rng.integers(10)]
    tree = _short_tree(draw, 17 if draw.chance(0.7) else 50)
    if draw.chance(0.09):
        tree = _fragment(tree, draw.rng)
    source, target = noise.headline_style(tree, draw.lexicon, draw.rng, rate), tree.words
    if target[-1] != ".":
        if draw.chance(0.3):
            source = [*source, "."]
    elif len(target) < 16 and draw.chance(0.2):  # Posts run two sentences together.
        tree = min((_short_tree(draw, 8) for _ in range(3)), key=lambda t: len(t.words))
        more = noise.headline_style(tree, draw.lexicon, draw.rng)
        link = (",", ",", ";", ":", "-")[draw.rng.integers(5)]
        source, target = [*_without_stop(source), link, *more], target + tree.words
    elif "said" not in target and draw.chance(0.12) and (speaker := _speaker(draw)):
        source, target = _attributed(source, target, speaker, draw)
    elif source[-1:] == ["."] and draw.chance(0.4):
        source = [*_without_stop(source), "!"] if draw.chance(0.2) else _without_stop(source)
    if draw.chance(0.05):  # A heading that only repeats some of the words.
        names = [word for word in source[1:] if word[0].isupper()]
        nouns = [word for word, tag in zip(tree.words, tree.tags, strict=True) if tag == "NN"]
        heading = [pool[draw.rng.integers(len(pool))] for pool in (names, nouns) if pool]
        if heading:
            source = [*heading, ":", *source]
    if draw.chance(0.4):
        source = noise.abbreviate(source, draw.rng)
    if draw.chance(0.4):
        source = _tagged(source, draw)
    return noise.add_debris(source, draw.debris, draw.rng), target


def post(draw: Draw) -> Pair:
    """The other way: news, and a terse post. It has no debris, which would be invented."""
    tree = _short_tree(draw, 50)
    terse = _without_stop(noise.headline_style(tree, draw.lexicon, draw.rng, rate=1.3))
    spans = [(start, end) for start, end, kind in tree.entities if kind in ("GPE", "LOC", "EVENT")]
    places = find_names([tree.words[start:end] for start, end in spans], terse)
    return tree.words, noise.tag_entities(terse, places, draw.rng, rate=0.7)


def fuse(draw: Draw) -> Pair:
    """Two sentences, and one sentence if they belong together; else the two as they are."""
    kind = draw.rng.random()
    if kind < 0.22 and (pair := _two_predicates(draw)):
        return pair
    if kind < 0.7:
        for _ in range(TRIES):
            tree = _short_tree(draw, 50)
            parts = noise.split_in_two(tree, draw.lexicon, draw.rng)
            # Most sentences have only the seam of a repeat, which is long and easy.
            if parts and (sum(map(len, parts)) < len(tree.words) + 8 or draw.chance(0.15)):
                return parts[0] + parts[1], tree.words
    tree = _short_tree(draw, 30)
    if kind < 0.76:  # One says nothing that the other does not.
        less = _with_stop(noise.shorten(tree, draw.rng)).words
        return (tree.words + less if draw.chance(0.5) else less + tree.words), tree.words
    other = _short_tree(draw, 30).words
    if other[0].lower() in PRONOUNS:  # It would seem to go on from the first.
        tree, other = _short_tree(draw, 50), tree.words
    if kind < 0.84 and (places := [i for i, w in enumerate(tree.words) if is_number(w)]):
        other = list(tree.words)  # The same fact with another figure.
        other[places[draw.rng.integers(len(places))]] = str(draw.rng.integers(2, 300))
    return tree.words + other, tree.words + other


def _two_predicates(draw: Draw) -> Pair | None:
    """One sentence's subject, given another's predicate too: longer pairs than seams give."""
    for _ in range(TRIES):
        first, second = _short_tree(draw, 50), _short_tree(draw, 30)
        own, other = first.subject(first.root), second.subject(second.root)
        if (
            own is None
            or other is None
            or second.below(other)[0]
            or first.children(first.root, "ccomp")
        ):
            continue
        if first.is_plural(own) == second.is_plural(other):
            predicate = second.words[second.below(other)[-1] + 1 :]
            again = mention(first, own, draw.rng)
            return first.words + again + predicate, [*first.words[:-1], "and", *predicate]
    return None


def _short_tree(draw: Draw, most: int) -> Tree:
    """Posts have figures where news spells numbers out, and both are kept as written."""
    tree = draw.tree()
    for _ in range(3):
        if len(tree.words) > most and len((less := noise.shorten(tree, draw.rng)).words) > 2:
            tree = less
    if draw.chance(0.3):
        tree = _toll_as_state(tree)
    if draw.chance(0.5):
        tree = replace(tree, words=[_DIGITS.get(word.lower(), word) for word in tree.words])
    return _with_stop(tree)


def _fragment(tree: Tree, rng: Generator) -> Tree:
    """A noun phrase. Its target has no full stop: so the model tells that it found no sentence."""
    heads = [i for i, label in enumerate(tree.labels) if label in ("nsubj", "dobj", "pobj")]
    phrases = [tree.below(i, ("relcl", "acl")) for i in heads]
    phrases = [p for p in phrases if 2 < len(p) < 14 and tree.words[p[-1]].isalnum()]
    return tree.only(phrases[rng.integers(len(phrases))]) if phrases else tree


def _toll_as_state(tree: Tree) -> Tree:
    """ "6 people were killed" -> "6 people are dead", as posts put it and news seldom does."""
    words = list(tree.words)
    for i in range(1, len(words)):
        if words[i - 1 : i + 1] == ["were", "killed"] and not tree.children(i, "agent"):
            words[i - 1 : i + 1] = "are", "dead"
            for conjunct in tree.children(i, "conj"):
                for j in tree.children(conjunct, "auxpass"):
                    words[j] = "are" if words[j] == "were" else words[j]
    return replace(tree, words=words)


def _speaker(draw: Draw) -> list[str]:
    """The subject of some other sentence's "said"; none if none turns up."""
    for _ in range(2 * TRIES):
        tree = draw.tree()
        if tree.words[tree.root] in SAYING and (subject := tree.subject(tree.root)) is not None:
            words = tree.text(tree.below(subject, ("punct",)))
            is_acronym = words[-1].isupper() and len(words[-1]) > 1
            if len(words) < 6 and (words[-1].lower() in SPEAKERS or is_acronym):
                return words
    return []


def _attributed(source: list[str], target: list[str], speaker: list[str], draw: Draw) -> Pair:
    """Far more posts than news sentences end on who said so."""
    bare = [word for word in speaker if word.lower() not in ("a", "an", "the")]
    says = "say" if bare[-1].endswith("s") or bare[-1].lower() == "police" else "says"
    # A name after a dash is most often a credit, which goes.
    dash = "-" if bare[-1].lower() in SPEAKERS else ":"
    forms = ([dash, *bare], [":", *bare], [",", *bare, says], [",", *bare, says])
    if draw.chance(0.3):
        return [*bare, ":", *source], [*speaker, "said", *target]
    return _without_stop(source) + forms[draw.rng.integers(4)], [
        *_without_stop(target),
        ",",
        *speaker,
        "said",
        ".",
    ]


def _with_stop(tree: Tree) -> Tree:
    if tree.words[-1] == ".":
        return tree
    return Tree(
        [*tree.words, "."],
        [*tree.tags, "."],
        [*tree.heads, tree.root],
        [*tree.labels, "punct"],
        [*tree.lemmas, "."],
        tree.entities,
    )


def _without_stop(words: list[str]) -> list[str]:
    return words[:-1] if words[-1:] == ["."] else words


def _tagged(words: list[str], draw: Draw) -> list[str]:
    """Real hashtags fall on names, on a name with its noun ("#PeruFlood"), and on plain nouns."""
    spans, start = [], 0
    while start < len(words):
        end = next(
            i for i in range(start, len(words) + 1) if not "".join(words[i : i + 1])[:1].isupper()
        )
        is_name = end > start and not draw.lexicon.is_common(words[end - 1].lower())
        if is_name or end > start + 1:
            with_noun = end < len(words) and len(words[end]) > 3 and draw.chance(0.1)
            end = end + 1 if with_noun else end
            spans.append((start, end))
        elif len(words[start]) > 4 and draw.chance(0.15):
            spans.append((start, end := start + 1))
        start = max(end, start + 1)
    return noise.tag_entities(words, spans, draw.rng, rate=0.5)
