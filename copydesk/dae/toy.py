"""Made-up news from a small grammar: text on which a model visibly learns within minutes."""

from collections.abc import Iterator

from numpy.random import default_rng

# A capital letter stands for one of its choices. N is a new name, which no vocabulary will hold.
_GRAMMAR = {
    "S": ["W A O P T E .", "W A O P T E .", "W A O P T E .", "C hit N T , killing 0 people E ."],
    "W": ["the K B", "the K B", "the B of N", "a K B", "N 's K B"],
    "K": ["", "", "new", "local", "former", "small", "national"],
    "B": "council union school court mayor minister company hospital farmer charity".split(),
    "A": "opened closed repaired visited sold bought inspected built".split(),
    "O": ["a D bridge", "the D harbour", "0 D homes", "a D road", "the D library", "0 D buses"],
    "D": ["", "", "damaged", "historic", "flooded", "private"],
    "P": ["", "in N", "near N", "in northern N"],
    "T": ["", "on Monday", "on Friday", "last week", "after a storm", "despite protests"],
    "E": ["", "", ", police said", ", officials said", ", a newspaper reported"],
    "C": ["a storm", "a strong earthquake", "a flash flood", "a forest fire"],
}


def sentences(count: int = 20_000, seed: int = 0) -> Iterator[str]:
    """ "The new council repaired 12 flooded homes in Lumaki on Friday, police said." """
    rng = default_rng(seed)

    def pick(choices: list[str] | str) -> str:
        return choices[int(rng.random() * len(choices))]

    def expand(symbol: str) -> list[str]:
        if symbol == "N":
            return ["".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(4)).title()]
        if symbol == "0":
            return [str(rng.integers(2, 99))]
        if symbol not in _GRAMMAR:
            return [symbol]
        return [word for part in pick(_GRAMMAR[symbol]).split() for word in expand(part)]

    for _ in range(count):
        text = "".join(word if word[0] in ".,'" else " " + word for word in expand("S")).strip()
        yield text[0].upper() + text[1:]
