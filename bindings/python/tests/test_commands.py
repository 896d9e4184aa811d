"""The commands as functions. tests/system/test_python.py runs these on the installed wheel."""

import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy
import pandas
import pytest

import rankle

DATA = Path(__file__).parents[3] / "examples/data"
FINNISH, VCVC = DATA / "finnish.tsv", DATA / "vcvc.tsv"
CODAS = {
    "input": ["pat", "pat"],
    "output": ["pat", "pa"],
    "frequency": [1, 3],
    "NoCoda": [1, 0],
    "Max": [0, 1],
}


def command(*arguments):
    return subprocess.run(["rankle", *map(str, arguments)], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        (lambda: rankle.show(FINNISH), ["show", FINNISH]),
        (lambda: rankle.rank(VCVC), ["rank", VCVC]),
        (lambda: rankle.typology(VCVC), ["typology", VCVC]),
        (lambda: rankle.compare(FINNISH, [FINNISH]), ["compare", FINNISH, FINNISH]),
        (lambda: rankle.convert(VCVC, to="praat"), ["convert", VCVC, "--to=praat"]),
        (
            lambda: rankle.eval(VCVC, theory="maxent", values=numpy.array([3, 2, -2, 1, 0.5])),
            ["eval", VCVC, "--theory=maxent", "--values=3,2,-2,1,0.5"],
        ),
        (
            lambda: rankle.learn(FINNISH, theory="maxent", sigma2=100, allow_negative=True, column={"*LL": "ignore"}),
            ["learn", FINNISH, "--theory=maxent", "--sigma2=100", "--allow-negative", "--column=*LL=ignore"],
        ),
        (
            lambda: rankle.learn(FINNISH, learner="gla", schedule=[(100, 1, 2), (1e3, 0.1, 2)], seed=3.0, samples=100),
            ["learn", FINNISH, "--learner=gla", "--schedule=100:1:2,1000:0.1:2", "--seed=3", "--samples=100"],
        ),
        (
            lambda: rankle.learn(FINNISH, theory="maxent", cross_validate=[1, 10], folds=2, in_order=False),
            ["learn", FINNISH, "--theory=maxent", "--cross-validate=1,10", "--folds=2"],
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::rankle.RankleWarning")
def test_a_function_gives_the_fields_of_its_command(call, arguments):
    result, expected = call(), json.loads(command(*arguments, "--json").stdout)
    assert result.to_dict().keys() == expected.keys()
    assert all(getattr(result, field) == expected[field] for field in expected.keys() - {"seconds", "notes"})
    assert len(result.to_frame()) > 0 and "\x1b" not in repr(result)


def test_every_kind_of_table_is_read_as_its_file_is():
    expected = rankle.show(FINNISH).tableaux
    frame = pandas.read_csv(FINNISH, sep="\t")
    marks = frame.iloc[:, 3:].fillna(0)
    tables = [
        frame,
        frame.convert_dtypes(),
        frame.set_index("input"),
        frame.to_dict("list"),
        frame.to_dict("records"),
        frame.to_records(index=False),
        FINNISH.read_bytes(),
        rankle.table(marks.to_numpy(), frame.input, outputs=frame.output, frequencies=frame.frequency),
    ]
    assert [rankle.show(table).tableaux == expected for table in tables] == [True] * len(tables)


def test_a_result_is_a_data_frame_that_can_be_read_again():
    fitted = rankle.learn(CODAS, theory="maxent")
    weights = fitted.to_frame().set_index("constraint").value
    assert weights.NoCoda - weights.Max == pytest.approx(numpy.log(3), abs=1e-3)
    candidates = fitted.to_frame("tableaux")
    assert list(candidates.probability) == pytest.approx([0.25, 0.75], abs=1e-3)
    assert candidates[list(CODAS)].to_dict("list") == CODAS


def test_values_are_matched_by_name():
    in_order = rankle.eval(CODAS, theory="maxent", values=[3, 1]).tableaux
    frame = pandas.DataFrame({"constraint": ["Max", "NoCoda"], "value": [1, 3]})
    labelled = [{"Max": 1, "NoCoda": 3}, pandas.Series({"max": 1, "NoCoda": 3}), frame, frame.set_index("constraint")]
    for values in [*labelled, pandas.Series([3, 1])]:
        assert rankle.eval(CODAS, theory="maxent", values=values).tableaux == in_order
    assert rankle.eval(CODAS, grammar={"theory": "maxent"} | labelled[0]).tableaux == in_order
    assert rankle.learn(CODAS, learner="gla", data=0, values=labelled[1]).values == [3, 1]
    for values, message in [({"Max": 1}, "no value for NoCoda"), ({"Max": 1, "NoCoda": 1, "Dep": 1}, "`Dep`")]:
        with pytest.raises(rankle.RankleError, match=message):
            rankle.eval(CODAS, values=values)
    with pytest.raises(rankle.RankleError, match="`Max` is given twice"):
        rankle.eval(CODAS, values=pandas.Series([1, 2, 3], ["Max", "NoCoda", "Max"]))


def test_a_frame_has_a_row_for_each_language_or_model():
    typology = rankle.typology(VCVC)
    languages = typology.to_frame()
    assert len(languages) == len(typology.languages) and languages.share.sum() == pytest.approx(1)
    assert len(rankle.typology(VCVC, weights=True).to_frame()) >= len(languages)
    models = rankle.compare(FINNISH, without=["*Lapse", ["*HH", "*LL"]]).to_frame()
    assert list(models["*Lapse"].isna()) == [False, True, False] and models.name[2] == "without *HH,*LL"


def test_one_result_goes_into_the_next_command(tmp_path):
    fitted = rankle.learn(CODAS, theory="maxent")
    for given in [{"model": fitted}, {"grammar": fitted}, {"model": pickle.loads(pickle.dumps(fitted))}]:
        assert rankle.eval(CODAS, **given).values == pytest.approx(fitted.values)
    assert rankle.eval(CODAS, values=fitted).values == pytest.approx(fitted.values)
    assert rankle.eval(CODAS, ranking=rankle.rank(CODAS | {"frequency": [0, 1]}).strata).values == [100, 90]
    assert len(rankle.typology(rankle.generate("CVC")).languages) > 1
    sequences = b"X\ta\nY\tb\n"
    assert list(rankle.tagger.tag(sequences, model=rankle.tagger.train(sequences)).to_frame().label) == ["X", "Y"]
    with pytest.raises(TypeError, match="nothing that `model` takes"):
        rankle.eval(CODAS, model=rankle.show(CODAS))


def test_words_may_be_a_list_a_series_or_a_dict_of_counts():
    words = (DATA / "simulated-words.txt").read_text(encoding="utf-8").splitlines()
    expected = rankle.phonotactics(DATA / "simulated-words.txt", most=5)
    counts = pandas.Series(words).value_counts()
    for given in [words, pandas.Series(words), [word.split() for word in words], counts, counts.to_dict()]:
        assert rankle.phonotactics(given, most=5).values == expected.values
    scored = rankle.phonotactics(rules=expected, grammar=expected, test=words[:3]).to_frame("test")
    assert list(scored.form) == words[:3]


def test_rankings_and_kinds_may_be_lists_and_dicts():
    both = CODAS | {"frequency": [1, 0], "NoCoda": [0, 0]}
    for a_priori in [["NoCoda >> Max"], [("NoCoda", "Max")]]:
        assert rankle.rank(both, a_priori=a_priori).strata == [["NoCoda"], ["Max"]]
    for said in [{"faithfulness": ["Max"]}, {"kinds": {"Max": "F", "NoCoda": "M"}}]:
        assert rankle.learn(CODAS, data=0, **said).values == [100, 50]


def many_runs():
    return rankle.learn(CODAS, learner="gla", data=200, runs=4)


@pytest.mark.filterwarnings("ignore::rankle.RankleWarning", "ignore::DeprecationWarning")
def test_a_forked_child_uses_all_cores_too():
    expected = many_runs().runs
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(many_runs).get(timeout=60).runs == expected


def test_a_notebook_shows_tables_and_takes_names_as_text():
    html = rankle.show(CODAS | {"output": ["<script>$a$", "pa"]})._repr_html_()
    assert "<table>" in html and "&lt;script>" in html and "<script" not in html and "$a$" not in html


def test_a_learner_goes_from_a_fit_to_a_pack_and_back(tmp_path):
    rankle.learn(CODAS, theory="maxent", output=tmp_path / "fitted.snapshot")
    rankle.pack(CODAS, model=tmp_path / "fitted.snapshot", output=tmp_path / "codas.pack")
    learner = rankle.Learner(pack=rankle.Pack(tmp_path / "codas.pack"))
    assert rankle.eval(CODAS, model=learner).values == pytest.approx(learner.values)


def test_a_tagger_is_trained_and_used(tmp_path):
    sequences = b"X\ta\nY\tb\n\nY\tb\nX\ta\n"
    rankle.tagger.train(sequences, output=tmp_path / "tagger.pack")
    tagged = rankle.tagger.tag(sequences, model=tmp_path / "tagger.pack", marginals=True).to_frame()
    assert list(tagged.label) == list("XYYX") and tagged["p(X)"][0] > 0.5


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rankle.learn("missing.tsv"), FileNotFoundError, "missing.tsv: the file cannot be read"),
        (lambda: rankle.learn(VCVC, output="no/folder.snapshot"), FileNotFoundError, "cannot be written"),
        (lambda: rankle.learn(VCVC, sigma=1), TypeError, "unexpected keyword argument 'sigma'"),
        (lambda: rankle.learn(VCVC, sigma2="big"), TypeError, "`sigma2` takes a number"),
        (lambda: rankle.learn(VCVC, epochs=1.5), TypeError, "`epochs` takes a whole number"),
        (lambda: rankle.learn(VCVC, in_order="no"), TypeError, "`in_order` takes True or False"),
        (lambda: rankle.learn(None), TypeError, "`file` takes a path"),
        (lambda: rankle.learn(numpy.eye(2)), TypeError, "rankle.table"),
        (lambda: rankle.learn(VCVC, sigma2=-1), ValueError, "for `sigma2`: give a number above 0$"),
        (lambda: rankle.learn(VCVC, data=5, in_order=True), ValueError, "`data` cannot be used with `in_order`"),
        (lambda: rankle.learn(VCVC, learner="cd", noise=1), ValueError, "cd would ignore `noise`"),
        (lambda: rankle.eval(VCVC, values=[1]), ValueError, "`values` has 1 numbers"),
        (lambda: rankle.show(CODAS | {"Max": [0]}), ValueError, "`Max` has 1 rows"),
        (lambda: rankle.show(CODAS | {"frequency": [1, -3]}), ValueError, "^the data given as `file`, line 3"),
    ],
)
def test_a_mistake_is_the_usual_error_with_rankles_message(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_interrupt_stops_the_work_and_writes_nothing(tmp_path):
    # A shell starts a job in the background with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        rankle.learn(FINNISH, learner="gla", data=10**11, output=tmp_path / "never.snapshot")
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.2)
        if is_idle := time.process_time() - before < 0.005:
            break
    assert is_idle and not any(tmp_path.iterdir())


def test_the_command_has_its_exit_statuses():
    assert [command(*words).returncode for words in [["--version"], ["show", "missing.tsv"], ["sing"]]] == [0, 1, 2]
    assert (
        subprocess.check_output([sys.executable, "-m", "rankle", "-V"], text=True) == f"rankle {rankle.__version__}\n"
    )


def test_a_table_that_the_rules_name_is_not_overwritten(tmp_path):
    (chart := tmp_path / "chart.csv").write_text(",voice\nb,+\np,-\n")
    (rules := tmp_path / "own.toml").write_text("features = 'chart.csv'\ngen.edits = 'b > p'\nconstraints = ['b']")
    with pytest.raises(rankle.RankleError, match="overwrite an input"):
        rankle.generate("b", rules=rules, output=chart)
    assert chart.read_text() == ",voice\nb,+\np,-\n"
