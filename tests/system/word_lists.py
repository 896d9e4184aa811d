"""The word lists and ratings of ../shared/phonotactics, and a simulated language."""

import random
from pathlib import Path
from typing import Any

from command import SHARED, rankle

DATA = SHARED / "phonotactics"
# For each test: the word list, the measure of agreement, and its least allowed value.
TESTS = {
    "english-scholes": ("english-onsets", "spearman", 0.83),
    "english-daland": ("english-onsets", "spearman", 0.88),
    "polish-ratings": ("polish-onsets", "spearman", 0.80),
    "shona-harmony": ("shona-verbs", "auc", 0.90),
    "quechua-laryngeals": ("quechua-roots", "auc", 0.95),
}


def learn(test: str, *options: str | Path) -> Any:
    """The JSON of learning a language and scoring one of its tests."""
    words, features = DATA / f"{TESTS[test][0]}.txt", DATA / f"{test.split('-')[0]}-features.txt"
    return rankle("phonotactics", words, "--features", features, "--test", DATA / f"{test}.tsv", *options)


def simulated(count: int, seed: int = 1) -> list[str]:
    """Words of (C)V(C) syllables whose vowels agree in backness, and whose sibilants agree in place."""
    rng = random.Random(seed)

    def word() -> str:
        vowels, sibilant = rng.choice(["ie", "uo"]), rng.choice("sʃ")
        segments = []
        for _ in range(rng.randint(2, 4)):
            segments += [rng.choice("ptkbdmnl" + 2 * sibilant), rng.choice(vowels)]
            segments += rng.choices([[], ["n"], ["l"]], [4, 1, 1])[0]
        return " ".join(segments)

    return [word() for _ in range(count)]
