"""The majority learners and `rank --min-error` on the streams of ../shared/noise."""

import math
import subprocess
import sys

import pytest
from command import SHARED, rankle


def stream(folder, constraints, examples, noise, seed):
    options = [f"--constraints={constraints}", f"--examples={examples}", f"--noise={noise}", f"--seed={seed}"]
    script = SHARED / "noise/make_stream.py"
    made = subprocess.run([sys.executable, script, *options], check=True, capture_output=True, text=True)
    (folder / "stream.tsv").write_text(made.stdout)
    return folder / "stream.tsv", int(made.stderr.split()[0])


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("constraints", "examples", "noise"), [(12, 2000, 0.05), (50, 5000, 0.05), (100, 10000, 0.01)])
def test_sampled_majority_stays_within_log_n_factorial_of_the_flips(tmp_path, constraints, examples, noise, seed):
    file, flips = stream(tmp_path, constraints, examples, noise, seed)
    answer = rankle("learn", file, "--in-order", "--learner", "sampled-majority")
    assert answer["data"] == examples
    assert answer["mistakes"] <= flips + math.log2(math.factorial(constraints))


@pytest.mark.parametrize(("constraints", "examples", "noise"), [(12, 2000, 0.05), (12, 500, 0.4), (20, 200, 0.1)])
def test_min_error_agrees_with_the_best_ranking_of_weighted_majority(tmp_path, constraints, examples, noise):
    file, flips = stream(tmp_path, constraints, examples, noise, 1)
    best = rankle("rank", file, "--min-error")
    assert best["exact"]
    assert best["errors"] == len(best["wrong"]) <= flips

    strata = rankle("learn", file, "--in-order", "--learner", "weighted-majority")["strata"]
    tableaux = rankle("eval", file, "--ranking", " >> ".join(name for [name] in strata))["tableaux"]
    candidates = [candidate for tableau in tableaux for candidate in tableau["candidates"]]
    assert sum(c["frequency"] for c in candidates if c["probability"] == 0) == best["errors"]


def test_past_what_it_can_prove_min_error_gives_a_bound(tmp_path):
    file, flips = stream(tmp_path, 50, 3000, 0.3, 1)
    best = rankle("rank", file, "--min-error")
    assert not best["exact"]
    assert 0 < best["lower_bound"] < best["errors"] <= flips
