"""The tasks of bench/wrappers.py, from Python."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from rankle import Hypothesis, Pack, Reranker, Sentence, Tagger

T = TypeVar("T")
tagger = Tagger(Pack("tagger.pack"))
names = [[line.split("\t") for line in text.split("\n")] for text in Path("sentences.txt").read_text().split("\n\n")]


def fastest(items: Sequence[T], task: Callable[[T], object]) -> float:
    def timed() -> float:
        began = time.perf_counter()
        for item in items:
            task(item)
        return (time.perf_counter() - began) * 1e6 / len(items)

    return min(timed() for _ in range(100))


def kilobytes_after_a_million(reranker: Reranker) -> int:
    for turn in range(500_000):
        tagger.tag(Sentence([[f"w[0]={turn}"]]))
        reranker.observe([Hypothesis(0, ["a"]), Hypothesis(-1, [str(turn)])], turn % 2)
    return 4 * int(Path("/proc/self/statm").read_text().split()[1])


if sys.argv[1] == "time":
    print(fastest([Sentence(one) for one in names], tagger.tag), fastest(names, tagger.tag))
else:
    print(*map(kilobytes_after_a_million, [Reranker()] * 2))
