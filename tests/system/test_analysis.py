"""The analyses of linguists' real files, through the command."""

import pytest
from command import SHARED, rankle

FILES = SHARED / "corpus/files"


def test_the_exact_fit_beats_ten_runs_of_the_gla():
    finnish = FILES / "otsoft/AnttilaFinnishGenitivePlurals.txt"
    exact = rankle("learn", finnish, "--learner", "stochastic-ml")["log_likelihood"]
    runs = [rankle("learn", finnish, "--learner", "gla", "--seed", str(seed)) for seed in range(1, 11)]
    best = max(run["log_likelihood"] for run in runs)
    print(exact, best)
    assert all(run["samples"] is None for run in runs)
    assert exact > best


def test_a_split_constraint_is_tested_against_the_whole_one():
    models = [FILES / f"persian/fleischhacker_global{split}.csv" for split in ("", "_split")]
    (test,) = rankle("compare", *models, "--sigma2", "1000000")["tests"]
    assert test["degrees_of_freedom"] == 1
    assert test["statistic"] == pytest.approx(2 * (1109.891014 - 989.271930), abs=1e-3)


def test_otsofts_companion_files_steer_the_ranking():
    tiny, korean = (
        FILES / "otsoft/TinyIllustrativeFile",
        FILES / "mit-24981/HayesPseudoKorean",
    )
    assert rankle("rank", f"{tiny}.txt", "--a-priori", f"{tiny}_apriori.txt")["consistent"]
    biased = rankle("rank", f"{korean}.txt", "--bias", "lfcd", "--kinds", f"{korean}.constraints")
    assert biased["consistent"]
    assert not any(name.startswith("Ident") for name in biased["strata"][0])


def test_overt_forms_are_fitted_through_their_parses():
    fitted = rankle("learn", FILES / "prickett/ts1.csv", "--learner", "lbfgs")
    assert fitted["converged"]
    assert fitted["log_likelihood"] > -0.01
