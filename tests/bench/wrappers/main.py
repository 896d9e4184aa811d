"""The tasks of tests/bench/wrappers.py, from Python."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from rankle import Coach, Hypothesis, Learner, Pack, Reranker, Sentence, Tagger

T = TypeVar("T")
tagger = Tagger(Pack("tagger.pack"))
names = [[line.split("\t") for line in text.split("\n")] for text in Path("sentences.txt").read_text().split("\n\n")]
accent, tokens = Pack("accent.pack"), Path("tokens.txt").read_text().split("\n")
coach = Coach(accent, Learner(pack=accent), tokens)
with open("frames.f32", "rb") as scores:
    attempts = [
        (sentence, np.fromfile(scores, "<f4", int(frames) * len(tokens)).reshape(-1, len(tokens)))
        for sentence, frames in (line.split("\t") for line in Path("attempts.txt").read_text().split("\n"))
    ]


def fastest(items: Sequence[T], task: Callable[[T], object]) -> float:
    def timed() -> float:
        began = time.process_time()
        for item in items:
            task(item)
        return (time.process_time() - began) * 1e6 / len(items)

    return min(timed() for _ in range(100))


def kilobytes_after_a_million(reranker: Reranker) -> int:
    for turn in range(333_334):
        tagger.tag(Sentence([[f"w[0]={turn}"]]))
        reranker.observe([Hypothesis(0, ["a"]), Hypothesis(-1, [str(turn)])], turn % 2)
        coach.assess("S IY", recognised="S IH")
    return 4 * int(Path("/proc/self/statm").read_text().split()[1])


if sys.argv[1] == "time":
    print(fastest([Sentence(one) for one in names], tagger.tag), fastest(names, tagger.tag))
    print(fastest(attempts, lambda attempt: coach.assess(attempt[0], frames=attempt[1])))
else:
    print(*map(kilobytes_after_a_million, [Reranker()] * 2))
