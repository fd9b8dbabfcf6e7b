"""Learning merges: join the most frequent pair of neighbouring tokens, again and again.

Nothing is counted twice. Each pair keeps its count and a list of the places where it occurs, and
a merge corrects only the counts next to those places. Ties go to the pair with the lowest ids, so
the result depends on the words' counts and not on their order.
"""

import heapq
from collections.abc import Iterable

import numpy as np

from copydesk.bpe.chain import AFTER, BEFORE, NONE, PAIR, SYMBOL, fuse, link
from copydesk.bpe.counting import count_words
from copydesk.bpe.jit import kernel
from copydesk.bpe.words import SIZE, START

BYTES = 256
# A pair seen once would only memorise its word.
MIN_COUNT = 2
# Without a limit, one long run of a character makes tokens, and lines of the file, as long as it.
MAX_TOKEN_BYTES = 128


def learn_merges(lines: Iterable[str], limit: int) -> list[tuple[int, int]]:
    """The merges: at most `limit` pairs of ids. Pair i makes the token 256 + i."""
    data, rows, counts = count_words(lines)
    symbols = np.frombuffer(data, np.uint8).astype(np.int32)
    chain = link(symbols, np.append(rows[:, START], len(data)))
    merges = _learn(chain, np.repeat(counts, rows[:, SIZE]), min(limit, len(symbols)))
    return list(zip(*merges.T.tolist(), strict=True))


@kernel
def _learn(chain: np.ndarray, weights: np.ndarray, limit: int) -> np.ndarray:
    """The merges as rows of (left, right). `weights` holds, for each row, its word's count."""
    merges = np.empty((limit, 2), np.int64)
    sizes = np.empty(BYTES + limit, np.int64)
    sizes[:BYTES] = 1

    # Each row begins one pair at first, and can vanish once, which makes two more.
    room = 3 * len(chain)
    counts = np.empty(room, np.int64)
    # A pair's places are a linked list from `first` to `last`, in the order of their rows.
    first, last = np.empty(room, np.int32), np.empty(room, np.int32)
    place_row, next_place = np.empty(room, np.int32), np.empty(room, np.int32)
    pairs = places = 0
    numbers = np.empty(BYTES * BYTES + 2 * limit, np.int32)
    numbers[:] = NONE
    # (-count, left << 32 | right, pair). The first entry types the list, and ends the search.
    heap = [(0, 0, NONE)]

    fresh = np.empty(len(chain), np.int32)
    fresh_count = 0
    for row in range(len(chain)):
        if chain[row, AFTER] != NONE:
            fresh[fresh_count] = row
            fresh_count += 1

    for step in range(limit):
        token = BYTES + step

        # 1. Count the fresh pairs. After the first round each holds the newest token, so it is
        # known by its other token and that one's side, and no hash table is needed.
        old_pairs = pairs
        for i in range(fresh_count):
            row = fresh[i]
            left, right = chain[row, SYMBOL], chain[chain[row, AFTER], SYMBOL]
            if step == 0:
                key = left * BYTES + right
            else:
                key = 2 * left if right == token - 1 else 2 * right + 1
            pair = numbers[key]
            if pair < old_pairs:
                pair = numbers[key] = pairs
                pairs += 1
                counts[pair], first[pair] = 0, places
            else:
                next_place[last[pair]] = places
            place_row[places], next_place[places], last[pair] = row, NONE, places
            places += 1
            chain[row, PAIR] = pair
            counts[pair] += weights[row]
        for pair in range(old_pairs, pairs):
            row = place_row[first[pair]]
            left, right = chain[row, SYMBOL], chain[chain[row, AFTER], SYMBOL]
            if counts[pair] >= MIN_COUNT and sizes[left] + sizes[right] <= MAX_TOKEN_BYTES:
                heapq.heappush(heap, (-counts[pair], left << 32 | right, pair))

        # 2. Find the best pair. Counts only fall, so an entry can wait until it comes to the
        # top to be corrected.
        while True:
            negated, both, best = heapq.heappop(heap)
            if best == NONE:
                return merges[:step]
            if counts[best] == -negated:
                break
            if counts[best] >= MIN_COUNT:
                heapq.heappush(heap, (-counts[best], both, best))
        merges[step, 0], merges[step, 1] = both >> 32, both & 0xFFFFFFFF
        sizes[token] = sizes[merges[step, 0]] + sizes[merges[step, 1]]

        # 3. Merge it wherever it still stands. The pairs that overlap it lose that place.
        fresh_count = 0
        place = first[best]
        while place != NONE:
            row = place_row[place]
            if chain[row, PAIR] == best:
                for neighbour in (chain[row, BEFORE], chain[row, AFTER]):
                    if neighbour != NONE and chain[neighbour, PAIR] != NONE:
                        counts[chain[neighbour, PAIR]] -= weights[row]
                fresh_count = fuse(chain, row, token, fresh, fresh_count)
            place = next_place[place]
    return merges
