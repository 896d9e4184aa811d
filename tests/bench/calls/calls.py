"""The calls of tests/bench/everything.py, from Python. Given a command line, it times that one function."""

import functools
import itertools
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import rankle
from rankle import AdaptedTagger, Coach, Hypothesis, Learner, Pack, Reranker, Sentence, Tagger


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


def report(call: str, items: Sequence[Any], task: Callable[[Any], object]) -> None:
    """Print the seconds for one item, in the fastest round of 0.3 s."""
    least, first = float("inf"), time.process_time()
    while (began := time.process_time()) < first + 0.3:
        for item in items:
            task(item)
        least = min(least, (time.process_time() - began) / len(items))
    print(call, least, sep="\t")


def rows(text: str) -> list[list[str]]:
    return [line.split("\t") for line in text.split("\n")]


def grammar(name: str) -> None:
    pack = Pack(f"{name}.pack")
    learner, inputs = Learner(pack=pack), len(pack.inputs)
    tableaux = [pack.tableau(index % inputs) for index in range(1000)]
    report(f"`{name}` observes", tableaux, lambda tableau: learner.observe(tableau, 0))
    report(f"`{name}` predicts", tableaux, learner.predict)
    report(f"`{name}` gives probabilities", tableaux[:20], learner.probabilities)
    report(f"`{name}` is saved and restored", range(100), lambda _: learner.restore(learner.save()))


def sequences() -> None:
    stored = Path("tagger.pack").read_bytes()
    sentences = [rows(text) for text in Path("sentences.txt").read_text().split("\n\n")]
    tagger, reranker = Tagger(Pack(stored)), Reranker()
    adapted, labels = AdaptedTagger(tagger), tagger.labels
    report("a tagger opens", [stored], lambda data: Tagger(Pack(data)))
    report("it tags a sentence", sentences, tagger.tag)
    report("it tags a ready `Sentence`", [Sentence(names) for names in sentences], tagger.tag)
    report("it gives marginals", sentences, tagger.marginals)
    report("it gives the 5 best", sentences, lambda names: tagger.n_best(names, 5))
    report("it adapts", sentences, lambda names: adapted.observe(names, labels[:1] * len(names)))

    def rerank(names: list[list[str]]) -> None:
        reranker.observe([Hypothesis(-rank, features) for rank, features in enumerate(names)], 0)

    report("a reranker observes", sentences, rerank)


def coaching() -> None:
    accent, tokens = Pack("accent.pack"), Path("tokens.txt").read_text().split("\n")
    coach = Coach(accent, Learner(pack=accent), tokens)
    with open("frames.f32", "rb") as scores:
        attempts = [
            (sentence, np.fromfile(scores, "<f4", int(frames) * len(tokens)).reshape(-1, len(tokens)))
            for sentence, frames in rows(Path("attempts.txt").read_text())
        ]
    report("a coach assesses", attempts, lambda attempt: coach.assess(attempt[0], frames=attempt[1]))
    report("it forecasts", attempts, lambda attempt: coach.forecast(attempt[0]))


if sys.argv[1:]:
    command(sys.argv[1:])
else:
    grammar("gla")
    grammar("sga")
    sequences()
    coaching()
