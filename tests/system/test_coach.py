"""The coach with default settings, on a third of the training speakers.

tests/bench/coach.py reports on the test speakers.
"""

import learners_of_english as english
import numpy as np
import pytest
from command import rankle
from learners_of_english import DATA, Recogniser, refused, rows, score, write_table

HAMA = Recogniser("hama")


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return {name: english.split(name, folder) for name in ["ocean", "native", "arctic"]}


@pytest.fixture(scope="module")
def packs(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    for name in ["hama", "tuned", "letters"]:
        Recogniser(name).train(folder / f"{name}.pack", [tables["ocean"][0], tables["native"][0]])
    HAMA.train(folder / "untrained.pack", [])
    return lambda name: folder / f"{name}.pack"


@pytest.mark.parametrize(
    ("name", "phones", "f1", "words", "sentences"),
    [("hama", 0.665, 0.50, 0.62, [0.77, 0.79, 0.80]), ("tuned", 0.74, 0.56, 0.69, [0.80, 0.81, 0.82])],
)
def test_verdicts_and_scores_agree_with_the_experts(tables, packs, name, phones, f1, words, sentences):
    table = tables["ocean"][1]
    assessed = Recogniser(name).assess(packs(name), table, "ocean-train")
    found = score(table, assessed)
    assert found["wrong"]["correlation"] >= phones and found["wrong"]["f1"] >= f1 and found["scores"]["word"] >= words
    assert all(
        found["scores"][kind] >= least for kind, least in zip(["accuracy", "fluency", "score"], sentences, strict=True)
    )
    assert found["wrong"]["auc"] >= 0.895 and found["wrong"]["average_precision"] >= 0.52
    assert refused(assessed) <= 0.02 and assessed["scratch_bytes"] <= 1 << 20
    assert all(abs(said - true) < 0.1 for said, true in english.calibration(table, assessed))


def test_a_recogniser_of_letters_agrees_with_the_experts(tables, packs):
    table = tables["ocean"][1]
    assert (
        score(table, Recogniser("letters").assess(packs("letters"), table, "ocean-train"))["wrong"]["correlation"]
        >= 0.59
    )


@pytest.mark.parametrize(
    ("pack", "name", "most_flagged", "least_caught"),
    [("hama", "hama", 0.008, 0.72), ("tuned", "tuned", 0.01, 0.58), ("letters", "letters", 0.01, None),
     ("untrained", "hama", 0.017, 0.58), ("untrained", "tuned", 0.017, 0.58)],
)  # fmt: skip
def test_natives_pass_and_errors_planted_among_them_are_caught(
    tables, packs, tmp_path, pack, name, most_flagged, least_caught
):
    flags, recogniser, natives = english.flags(), Recogniser(name), tables["native"][1]

    def judged(table):
        return flags["assess"](packs(pack), recogniser.tokens, table, recogniser.folder / "native-train.npz")

    attempts = [attempt for _, attempt in judged(natives)]
    assert sum(map(flags["alarms"], attempts)) <= most_flagged * sum(len(attempt["phones"]) for attempt in attempts)
    if least_caught:
        planted = write_table(tmp_path / "planted.tsv", english.with_planted_errors(rows(natives)))
        assert np.mean([flags["caught"](*own) for own in judged(planted)]) >= least_caught


def test_talk_around_a_native_is_extra_and_another_word_is_refused(tables, packs, tmp_path):
    flags, natives = english.flags(), rows(tables["native"][1])
    words, sentences = ([row for row in natives if ("|" in row["phones"]) == is_long] for is_long in [False, True])
    with np.load(DATA / "native-train.npz") as arrays:
        talk = [arrays[row["attempt"]] for row in words]
        around = {
            row["attempt"]: np.concatenate([talk[at % len(talk)], arrays[row["attempt"]]])
            for at, row in enumerate(sentences)
        }
    np.savez(tmp_path / "around.npz", **around)
    table = write_table(tmp_path / "sentences.tsv", sentences)
    clean, after_talk = (
        flags["assess"](packs("hama"), HAMA.tokens, table, frames)
        for frames in [DATA / "native-train.npz", tmp_path / "around.npz"]
    )
    assert flags["faulted"](after_talk) <= flags["faulted"](clean) + 0.15
    assert np.mean([bool(attempt["extra"]) for _, attempt in after_talk]) >= 0.8
    others = write_table(tmp_path / "others.tsv", english.with_other_sentences(words))
    assert refused(HAMA.assess(packs("hama"), others, "native-train")) >= 0.8


def test_another_sentence_is_refused(tables, packs, tmp_path):
    table = write_table(tmp_path / "other.tsv", english.with_other_sentences(rows(tables["ocean"][1])))
    assert refused(HAMA.assess(packs("hama"), table, "ocean-train")) >= 0.95


def test_verdicts_from_an_accent_that_saw_no_label(tables, tmp_path):
    fit, held_out = tables["ocean"]
    HAMA.train(
        tmp_path / "accent.pack", [write_table(tmp_path / "unlabelled.tsv", rows(fit), without=["wrong", "scores"])]
    )
    assert (
        score(held_out, HAMA.assess(tmp_path / "accent.pack", held_out, "ocean-train"))["wrong"]["average_precision"]
        >= 0.46
    )


def test_another_recogniser_that_is_far_surer_of_itself_simulated(tables, packs, tmp_path):
    table = tables["ocean"][1]
    with np.load(DATA / "ocean-train.npz") as arrays:
        np.savez(tmp_path / "logits.npz", **{row["attempt"]: 2.5 * arrays[row["attempt"]] + 3 for row in rows(table)})
    assessed = rankle(
        "coach", "assess", packs("untrained"), table, "--tokens", HAMA.tokens, "--frames", tmp_path / "logits.npz"
    )
    assert score(table, assessed)["wrong"]["average_precision"] >= 0.44 and refused(assessed) <= 0.02


def test_a_teacher_is_believed_and_improves_the_forecasts(tables, tmp_path):
    fit, held_out = tables["arctic"]
    rankle("coach", "train", fit, "-o", tmp_path / "accent.pack")
    untaught, taught = (
        rankle("coach", "assess", tmp_path / "accent.pack", held_out, *options) for options in [[], ["--teach"]]
    )
    assert score(held_out, taught)["expected"]["log_loss"] <= 0.85 * score(held_out, untaught)["expected"]["log_loss"]
    assert refused(taught) == 0


def test_a_cortex_m4f_gives_the_hosts_bits_within_its_budget(tmp_path):
    ram, instructions = english.on_a_cortex_m4f(tmp_path)
    assert ram <= 64_000 and instructions <= 20_000_000
