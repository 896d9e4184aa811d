"""The C reranker on a real recogniser's lists. Needs ../shared, and `scripts/tools` for the board."""

import pytest
from command import SHARED
from project import ROOT, run

RERANKER = ROOT / "examples/reranker"


def make(target: str, learner: str = "") -> dict[str, list[int]]:
    """Give each line's counts: for a speaker, the lists, the recogniser's errors and the reranker's."""
    text = run("make", "-s", target, f"LISTS={SHARED / 'speech/tidigits.tsv'}", f"LEARNER={learner}", cwd=RERANKER)
    print(learner, text, sep="\n")
    rows = [line.split() for line in text.splitlines()[1:]]
    return {name: [int(count) for count in counts[:3]] for name, *counts in rows}


def helps_everyone(rows: dict[str, list[int]]) -> bool:
    return len(rows) == 7 and all(after < before for _, before, after in rows.values())


def test_it_cuts_the_error_to_six_percent() -> None:
    rows = make("run")
    assert rows["all"][:2] == [3000, 512]
    assert rows["all"][2] <= 180
    assert helps_everyone(rows)


@pytest.mark.parametrize(
    ("learner", "errors"),
    [
        ("perceptron plasticity=0.3", 175),
        ("pa1 c=10", 168),
        ("sga plasticity=0.3", 161),
    ],
)
def test_it_matches_the_prototype_that_came_with_the_lists(learner: str, errors: int) -> None:
    assert make("run", learner)["all"][2] == errors


@pytest.mark.parametrize(
    "learner",
    [
        "pa",
        "pa2 c=10",
        "mira c=10",
        "subgradient examples=500 average=0",
        "eg loss=log examples=500 capacity=2500",
    ],
)
def test_each_other_learner_helps_every_speaker(learner: str) -> None:
    assert helps_everyone(make("run", learner))


def test_the_cortex_m4f_does_the_same_in_two_kilobytes() -> None:
    rows = make("run-m4f")
    assert rows.pop("static")[0] + rows.pop("stack")[0] <= 2048
    assert rows == make("run")
