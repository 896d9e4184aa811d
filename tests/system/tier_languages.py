"""Simulated languages, each with one restriction between segments that are not neighbours."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

CONSONANTS = "p t k b d ɡ m n l r s h j w"
VOWELS = "i e a o u"


@dataclass(frozen=True)
class Restriction:
    """The sounds that a language adds to the usual ones, its `tier`, and which neighbours on that tier it bans."""

    consonants: str
    vowels: str
    tier: str
    bans: Callable[[str, str], bool]

    def is_broken_by(self, word: list[str]) -> bool:
        projected = [segment for segment in word if segment in self.tier.split()]
        return any(itertools.starmap(self.bans, itertools.pairwise(projected)))


def agreement(consonants: str, vowels: str, one: str, other: str) -> Restriction:
    return Restriction(consonants, vowels, f"{one} {other}", lambda a, b: (a in one.split()) != (b in one.split()))


def sequence(consonants: str, tier: str, first: str, second: str) -> Restriction:
    return Restriction(consonants, "", tier, lambda a, b: a in first.split() and b in second.split())


STOPS = "p t k q tʃ pʼ tʼ kʼ qʼ tʃʼ pʰ tʰ kʰ qʰ tʃʰ b d ɡ"
RESTRICTIONS = {
    "sibilant harmony": agreement("z ts ʃ ʒ tʃ", "", "s z ts", "ʃ ʒ tʃ"),
    "sibilant harmony in one direction": sequence("z ʃ ʒ", "s z ʃ ʒ", "s z", "ʃ ʒ"),
    "backness harmony with neutral vowels": agreement("", "y ø æ", "y ø æ", "u o a"),
    "backness harmony": agreement("", "y ø ɯ", "i e y ø", "ɯ a u o"),
    "tongue-root harmony": agreement("f", "ɪ ɛ ɔ ʊ", "i e o u", "ɪ ɛ ɔ ʊ"),
    "mid-vowel harmony": agreement("", "ɛ ɔ", "e o", "ɛ ɔ"),
    "rounding harmony": Restriction(
        "", "y ɯ", "i e a o u y ɯ", lambda a, b: b in "iuyɯ" and (a in "ouy") != (b in "uy")
    ),
    "height harmony": Restriction(
        "", "", VOWELS, lambda a, b: (a in "eo") != (b in "eo") and b != "a" and a + b != "eu"
    ),
    "liquid dissimilation": Restriction("f v", "", "l r", lambda a, b: a == b),
    "liquid harmony": agreement("", "", "l", "r"),
    "nasal harmony": sequence("ŋ", "m n ŋ l r", "m n ŋ", "l r"),
    "retroflex harmony": agreement("ʈ ɖ ɳ", "", "t d n", "ʈ ɖ ɳ"),
    "dorsal harmony": agreement("q x χ", "", "k ɡ x", "q χ"),
    "no two labials": sequence("f v", "p b m f v", "p b m f v", "p b m f v"),
    "no two voiced obstruents": sequence("z v", "b d ɡ z v", "b d ɡ z v", "b d ɡ z v"),
    "no two aspirates": sequence("pʰ tʰ kʰ", "pʰ tʰ kʰ", "pʰ tʰ kʰ", "pʰ tʰ kʰ"),
    "no ejective after a stop": sequence(STOPS, STOPS, STOPS, "pʼ tʼ kʼ qʼ tʃʼ"),
    "voicing harmony of stops": agreement("f", "", "p t k", "b d ɡ"),
}


def language(name: str, count: int, seed: int) -> tuple[list[str], list[tuple[str, int]]]:
    """`count` words, and new forms rated 1 if they keep to the restriction and 0 if not.

    The seed also picks the frequencies of the segments and of clusters, the length of words, up to 20% of loans that ignore it,
    and a dislike of two like consonants in a row, which has nothing to do with the ratings.
    """
    restriction, rng = RESTRICTIONS[name], random.Random(f"{name} {seed}")
    consonants = sorted({*CONSONANTS.split(), *restriction.consonants.split()})
    vowels = sorted({*VOWELS.split(), *restriction.vowels.split()})
    frequency = {segment: rng.lognormvariate(0, 0.6) for segment in consonants + vowels}
    codas, clusters, exceptions = rng.choice([0.1, 0.3, 0.6]), rng.choice([0, 0.15]), rng.choice([0, 0.03, 0.2])
    final, syllables = rng.sample(consonants, 7), rng.choice([[2, 2, 3], [2, 3, 3, 4], [3, 4, 5]])

    disliked = rng.choice([[], ["p b m w", "k ɡ"], ["m n", "l r", "j w"]])

    def draw(segments: list[str]) -> list[str]:
        return rng.choices(segments, [frequency[own] for own in segments])

    def word() -> list[str]:
        segments = []
        for _ in range(rng.choice(syllables)):
            segments += draw(consonants)
            segments += draw(["j", "w"]) if segments[-1] in "ptk" and rng.random() < clusters else []
            segments += draw(vowels) + (draw(final) if rng.random() < codas else [])
        pairs = itertools.pairwise(own for own in segments if own in consonants)
        is_disliked = any({*pair} <= {*like.split()} for pair in pairs for like in disliked)
        return word() if is_disliked and rng.random() < 0.7 else segments

    words: set[str] = set()
    while len(words) < count:
        is_loan = rng.random() < exceptions
        words.add(" ".join(next(own for own in iter(word, None) if is_loan or not restriction.is_broken_by(own))))
    # Each bad form is paired with a good one that differs from it in one segment.
    tests: list[tuple[str, int]] = []
    while len(tests) < 400:
        good, at = word(), rng.randrange(4)
        bad = good.copy()
        bad[-1 - at] = draw(vowels if good[-1 - at] in vowels else final if at == 0 else consonants)[0]
        if restriction.is_broken_by(bad) and not restriction.is_broken_by(good) and " ".join(good) not in words:
            tests += [(" ".join(good), 1), (" ".join(bad), 0)]
    return sorted(words), tests
