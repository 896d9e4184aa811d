"""rerank.py LISTS UNIT: for each speaker, the errors of a recogniser whose scores are in UNIT, and of a `Reranker`."""

import sys

import pandas

from rankle import Hypothesis, Reranker

for _, rows in pandas.read_csv(sys.argv[1], sep="\t").groupby("speaker"):
    reranker, before, after, unit = Reranker(), 0, 0, float(sys.argv[2])
    for guesses in rows[["truth", "hypothesis", "score"]].to_numpy().reshape(-1, 5, 3):
        truth, words = guesses[0, 0], list(guesses[:, 1])
        hypotheses = [Hypothesis(score * unit, [f"{word}", f"{words[0]}>{word}"]) for _, word, score in guesses]
        before, after = before + (words[0] != truth), after + (words[reranker.predict(hypotheses)] != truth)
        if truth in words:
            reranker.observe(hypotheses, words.index(truth))
    print(before, after)
