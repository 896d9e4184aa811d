"""The Python side of tests/bench/everything.py: the seconds of the command that its arguments give, or of each call."""

import functools
import itertools
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rankle
from rankle import AdaptedTagger, Hypothesis, Learner, Pack, Reranker, Tagger


def command(words: list[str]) -> None:
    names = 2 if words[0] in ("coach", "tagger") else 1
    function: Any = functools.reduce(getattr, words[:names], rankle)
    positional = list(itertools.takewhile(lambda word: not word.startswith("--"), words[names:]))
    options = {
        word[2:].replace("-", "_"): value.startswith("--") or (int(value) if value.isdigit() else value)
        for word, value in itertools.pairwise([*words, "--"])
        if word.startswith("--")
    }
    warnings.simplefilter("ignore")
    began = time.process_time()
    function(*positional, **options)
    print(time.process_time() - began)


def report(call: str, count: int, task: Callable[[int], object]) -> None:
    """Print the mean seconds of a task, in the fastest of the rounds that fit in a third of a second."""
    least, first = float("inf"), time.process_time()
    while (began := time.process_time()) < first + 0.3:
        for index in range(count):
            task(index)
        least = min(least, (time.process_time() - began) / count)
    print(call, least, sep="\t")


def grammar(name: str) -> None:
    pack = Pack(f"{name}.pack")
    learner, tableaux = Learner(pack=pack), [pack.tableau(index) for index in range(len(pack.inputs))]
    report(f"`{name}` observes", 1000, lambda index: learner.observe(tableaux[index % len(tableaux)], 0))
    report(f"`{name}` predicts", 1000, lambda index: learner.predict(tableaux[index % len(tableaux)]))
    report(f"`{name}` gives probabilities", 20, lambda index: learner.probabilities(tableaux[index % len(tableaux)]))
    report(f"`{name}` is saved and restored", 100, lambda _: learner.restore(learner.save()))


def sequences() -> None:
    stored, text = Path("tagger.pack").read_bytes(), Path("sentences.txt").read_text()
    names = [[line.split("\t") for line in sentence.split("\n")] for sentence in text.split("\n\n")]
    tagger, reranker = Tagger(Pack(stored)), Reranker()
    adapted, labels = AdaptedTagger(tagger), tagger.labels
    report("a tagger opens", 1, lambda _: Tagger(Pack(stored)))
    report("it tags a sentence", len(names), lambda index: tagger.tag(names[index]))
    report("it gives marginals", len(names), lambda index: tagger.marginals(names[index]))
    report("it gives the 5 best", len(names), lambda index: tagger.n_best(names[index], 5))
    report("it adapts", len(names), lambda index: adapted.observe(names[index], labels[:1] * len(names[index])))

    def rerank(index: int) -> None:
        reranker.observe([Hypothesis(-rank, features) for rank, features in enumerate(names[index])], 0)

    report("a reranker observes", len(names), rerank)


if sys.argv[1:]:
    command(sys.argv[1:])
else:
    grammar("gla")
    grammar("sga")
    sequences()
