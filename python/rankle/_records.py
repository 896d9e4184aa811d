"""What a coach gives. `pandas.DataFrame` takes a list of any of these. src/coach/records.rs fills them by position."""

from html import escape
from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    """How one target phone went. A sound is "" for none at all, and "?" for one that has no name."""

    phone: str
    word: int
    """Which word it is in."""
    expected: float
    """The chance of an error that was forecast for this person."""
    wrong: float
    """The chance that it was wrong, having heard it."""
    flagged: bool
    """Whether to tell the person so."""
    instead: str
    """The likeliest other sound."""
    frames: tuple[int, int]
    """Its first frame, and the one after its last."""
    before: str
    """A sound that was inserted before it."""
    after: str
    """A sound that was inserted after it."""
    left_out: bool
    """Whether its whole word was left out."""


class Assessment(NamedTuple):
    """How an attempt went."""

    matched: bool
    """Whether it was this sentence. If not, it taught nothing."""
    silent: bool
    """Whether nothing was said at all."""
    words: list[str]
    """The words, as the sentence has them."""
    phones: list[Verdict]

    def _repr_html_(self) -> str:
        if not self.matched:
            return f"<p>{'Nothing was said' if self.silent else 'That was not this sentence'}.</p>"
        rows = ["<th>word</th><th>phone</th><th>wrong</th><th>said</th>"]
        for own in self.phones:
            said = (own.instead or "nothing") if own.flagged else ""
            cells = [self.words[own.word], own.phone, f"{own.wrong:.0%}", said]
            rows.append("".join(f"<td>{escape(cell)}</td>" for cell in cells))
        return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


class Sound(NamedTuple):
    """How a person does with one sound."""

    sound: str
    expected: float
    """The chance that they say it wrong. `low` and `high` are the ends of a 90% interval for it."""
    low: float
    high: float
    population: float
    """The chance that the population says it wrong."""
    instead: str
    """What they most often say instead."""
    instead_chance: float
    position: Literal["anywhere", "initial", "medial", "final"]
    """Where in a word their errors mostly are."""


class Pronunciation(NamedTuple):
    """A way to say a word, and the chance that this person says it so."""

    form: str
    chance: float


class Diagnosis(NamedTuple):
    """How a word is likely to go."""

    right: float
    """The chance that it is said right."""
    error: Pronunciation
    """Its likeliest error. If the rules allow none, the correct form with no chance."""
    constraint: str | None
    """The constraint that most prefers that error to the correct form."""
