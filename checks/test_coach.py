"""The coach on real learners of English, with default settings."""

import numpy as np
import pytest
from command import rankle
from learners_of_english import (
    DATA,
    assess,
    on_a_cortex_m4f,
    refused,
    rows,
    score,
    train,
    with_other_sentences,
    write_table,
)


@pytest.fixture(scope="module")
def accents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accents")
    for name in ["ocean", "arctic"]:
        train(f"{name}-train", folder / f"{name}.pack")
    return {name: folder / f"{name}.pack" for name in ["ocean", "arctic"]}


def test_verdicts_from_frames(accents):
    assessed = assess("ocean-test", accents["ocean"])
    verdicts = score("ocean-test", assessed)["wrong"]
    assert verdicts["auc"] >= 0.895 and verdicts["average_precision"] >= 0.52 and verdicts["correlation"] >= 0.62
    assert refused(assessed) <= 0.02 and assessed["scratch_bytes"] <= 1 << 20

    # The expected calibration error, over the fifths of the scale.
    chances = np.array([phone["wrong"] for attempt in assessed["attempts"] for phone in attempt["phones"]])
    wrong = np.array([int(mark) for row in rows("ocean-test") for mark in row["wrong"].replace("|", "").split()])
    fifths = [np.minimum(5 * chances, 4).astype(int) == fifth for fifth in range(5)]
    assert sum(abs(chances[fifth].sum() - wrong[fifth].sum()) for fifth in fifths) / len(wrong) < 0.02


def test_verdicts_from_an_accent_that_saw_no_label(tmp_path):
    table = write_table(tmp_path / "unlabelled.tsv", rows("ocean-train"), without=["wrong", "scores"])
    train("ocean-train", tmp_path / "accent.pack", table=table)
    assert score("ocean-test", assess("ocean-test", tmp_path / "accent.pack"))["wrong"]["average_precision"] >= 0.46


def test_another_recogniser_that_is_far_surer_of_itself_simulated(tmp_path):
    with np.load(DATA / "ocean-test.npz") as arrays:
        np.savez(tmp_path / "logits.npz", **{name: 2.5 * frames + 3 for name, frames in arrays.items()})
    rankle("coach", "train", "-o", tmp_path / "start.pack")
    frames = ["--frames", tmp_path / "logits.npz", "--tokens", DATA / "tokens.tsv"]
    assessed = rankle("coach", "assess", tmp_path / "start.pack", DATA / "ocean-test.tsv", *frames)
    assert score("ocean-test", assessed)["wrong"]["average_precision"] >= 0.44


def test_with_a_teacher(accents):
    scores = score("arctic-test", assess("arctic-test", accents["arctic"], "--teach"))
    assert scores["expected"]["log_loss"] <= 0.280 and scores["expected"]["average_precision"] >= 0.585
    assert scores["wrong"]["f1"] >= 0.60


def test_from_best_phones_alone(accents):
    assessed = assess("arctic-test", accents["arctic"])
    scores = score("arctic-test", assessed)
    assert scores["expected"]["log_loss"] <= 0.315 and scores["wrong"]["f1"] >= 0.555 and refused(assessed) <= 0.02


@pytest.mark.parametrize("name", ["ocean", "arctic"])
def test_another_sentence_is_refused(name, accents, tmp_path):
    table = write_table(tmp_path / "other.tsv", with_other_sentences(f"{name}-test"))
    assert refused(assess(f"{name}-test", accents[name], table=table)) >= 0.95


def test_a_cortex_m4f_gives_the_hosts_bits_within_its_budget(tmp_path):
    ram, instructions = on_a_cortex_m4f(tmp_path)
    assert ram <= 64_000 and instructions <= 20_000_000
