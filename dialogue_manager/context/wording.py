"""The words of a segment, as the classifiers see them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

TOKEN = re.compile(r"<[\w-]+>|\w+(?:['-]\w+)*|[?!.,¿]|--")
CACHED_TEXTS = 20_000
MAX_FEATURES = 100_000

Bag = tuple[list[int], list[float]]  # the rows of an embedding table, and the weight of each


@lru_cache(maxsize=CACHED_TEXTS)
def tokens(text: str) -> tuple[str, ...]:
    """Words in lower case, labels such as `<date>`, and the punctuation that marks a sentence's type."""
    return tuple(TOKEN.findall(text.lower().replace("’", "'")))


@lru_cache(maxsize=CACHED_TEXTS)
def edges(text: str) -> list[str]:
    """How a text starts and ends, and how long it is: most of what marks its act. The list is shared."""
    marked = tokens(text)
    words = [token for token in marked if token not in ",."]
    return [
        "^1 " + " ".join(words[:1]),
        "^2 " + " ".join(words[:2]),
        "$1 " + " ".join(words[-1:]),
        "$p " + " ".join(marked[-1:]),
        f"#{(len(words) ** 2).bit_length()}",
        "^3 " + " ".join(words[:3]),
        "$2 " + " ".join(marked[-2:]),
        "$3 " + " ".join(marked[-3:]),
        f"^A {text[:1].isupper()}",
    ]


def ngrams(text: str) -> list[str]:
    """The distinct tokens, pairs of tokens, and tokens near either end."""
    marked = tokens(text)
    near = ["^e " + token for token in marked[1:5]] + ["$e " + token for token in marked[-4:-1]]
    return list(dict.fromkeys([*marked, *map(" ".join, pairwise(marked)), *near]))


def frequent(features: Iterable[Iterable[str]], least: int) -> list[str]:
    """The features that occur at least so often, commonest first."""
    counts: Counter[str] = Counter()
    for group in features:
        counts.update(group)
    return [feature for feature, count in counts.most_common(MAX_FEATURES) if count >= least]


def bag(text: str, rows: Mapping[str, int]) -> Bag:
    """A text's known features. The n-grams share their weight, so that a long text does not drown its edges."""
    outer = [row for row in map(rows.get, edges(text)) if row is not None]
    inner = [row for row in map(rows.get, ngrams(text)) if row is not None]
    return outer + inner, [1.0] * len(outer) + [1.5 / (len(inner) + 1) ** 0.35] * len(inner)
