"""The objects. tests/system/test_python.py runs these in the folder that scripts/reference.py filled."""

import pickle
from pathlib import Path

import numpy
import pytest

from rankle import AdaptedTagger, Hypothesis, Learner, Pack, RankleError, Reranker, Sentence, Tableau, Tagger

CODA = Tableau(numpy.eye(2, dtype=int), ["pat", "pa"])


def trained():
    learner = Learner(name="gla", constraints=["NoCoda", "Max"], settings={"plasticity": 1})
    for _ in range(200):
        learner.observe(CODA, CODA.candidate("pa"))
    return learner


def test_every_run_ends_in_the_snapshot_that_c_gives():
    names = Path("packs.txt").read_text().split()
    assert len(names) > 40
    for name in names:
        pack = Pack(f"{name}.pack")
        tableaux = [pack.tableau(index) for index in range(len(pack.inputs))]
        learner = Learner(pack=pack, seed=7)
        for turn in range(200):
            if turn == 100:
                learner = pickle.loads(pickle.dumps(learner))
            index = turn * 7 % len(tableaux)
            count = len(tableaux[index].outputs)
            heard = (index + (turn % 5 == 0)) % count
            likelihoods = numpy.array([0 if other == heard else -2 - other % 3 for other in range(count)])
            try:
                learner.observe(tableaux[index], likelihoods if turn % 4 == 3 else heard, turn)
            except RankleError as error:
                assert error.code in ["unsupported", "full"]
        assert learner.save() == Path(f"{name}.snapshot").read_bytes(), name


def test_it_learns_predicts_and_explains():
    learner = trained()
    assert learner.predict(CODA) == 1 and learner.probabilities(CODA)[1] > 0.9
    assert learner.explain(CODA, winner=1, loser=0) == 0
    assert (learner.info.name, learner.info.data) == ("gla", 200)
    assert Tableau(numpy.array([[1, 2], [3, 4]], "f4").T).marks == [[1, 3], [2, 4]]


def test_what_was_learnt_survives_an_update(tmp_path):
    old, new = trained(), Learner(name="gla", constraints=["Dep", "*Coda"])
    old.save_to(tmp_path / "saved")
    carried = new.carry_over(tmp_path / "saved", {"NoCoda": "*Coda"})
    assert (carried.kept, carried.renamed, carried.added, carried.removed) == (1, 1, ["Dep"], ["Max"])
    assert new.values == [100, old.values[0]]


def speech():
    """The run of tests/system/devices/speech.c."""
    for turn in range(30):
        names = [["ABCə"[(turn + n * n // 3) % 4] for n in (2 * at, 2 * at + 1)] for at in range(2 + turn % 4)]
        yield turn, names, [[1, 0.5]] * len(names) if turn % 3 else None


def test_the_tagger_gives_the_bytes_that_c_gives():
    tagger, numbers = Tagger(Pack("tagger.pack")), []
    for _, names, values in speech():
        sentence = Sentence(names, values)
        numbers += [*map(tagger.labels.index, tagger.tag(sentence)), *numpy.ravel(tagger.marginals(sentence))]
        for best in tagger.n_best(sentence, 2):
            numbers += [*map(tagger.labels.index, best.labels), best.probability]
    assert numpy.array(numbers, "<f4").tobytes() == Path("tagger.expected").read_bytes()


def test_the_adapted_tagger_ends_in_the_snapshot_that_c_gives():
    adapted = AdaptedTagger(Tagger(Pack("tagger.pack")))
    for turn, names, values in speech():
        adapted.observe(Sentence(names, values), [adapted.tagger.labels[(turn + at) % 3] for at in range(len(names))])
    assert adapted.learner.save() == Path("adapted.expected").read_bytes()
    adapted.observe([["new"]], ["Z"])
    assert adapted.tag([["new"]]) == ["Z"]


def test_the_reranker_ends_in_the_snapshot_that_c_gives():
    reranker = Reranker()
    for turn, names, values in speech():
        reranker.observe([Hypothesis(-10 * at, row, values and values[at]) for at, row in enumerate(names)], turn % 2)
    assert reranker.learner.save() == Path("reranker.expected").read_bytes()


def test_the_reranker_trusts_the_recogniser_until_it_is_corrected():
    reranker, heard = Reranker(), [Hypothesis(-900, ["nine"]), Hypothesis(-800, ["five"])]
    assert reranker.predict(heard) == 1
    for _ in range(30):
        reranker.observe(heard, 0)
    assert reranker.predict(heard) == 0 and reranker.probabilities(heard)[0] > 0.5


@pytest.mark.parametrize(
    ("code", "call"),
    [
        ("bad_index", lambda learner: learner.observe(CODA, -1)),
        ("bad_shape", lambda learner: learner.observe(CODA, [0])),
        ("not_finite", lambda learner: learner.observe(Tableau([[numpy.nan, 0]]), 0)),
        ("bad_shape", lambda learner: learner.predict(Tableau([[1, 2, 3]]))),
        ("bad_shape", lambda _: Tableau([[1], [1, 2]])),
        ("bad_shape", lambda _: Tableau(numpy.zeros(3))),
        ("bad_shape", lambda _: Tableau([])),
        ("corrupt", lambda learner: learner.restore(learner.save()[:-1])),
        ("bad_magic", lambda learner: Pack(learner.save())),
        ("other_constraints", lambda learner: learner.predict(Pack("finnish-gla.pack").tableau(0))),
        ("absent", lambda _: Tagger(Pack("finnish-gla.pack"))),
        ("bad_shape", lambda _: Sentence([["A"]], [[1, 2]])),
        ("unknown_name", lambda _: AdaptedTagger(Tagger(Pack("tagger.pack"))).observe([["A"]], ["W"])),
        ("bad_index", lambda _: Reranker().observe([Hypothesis(0, [])], 1)),
        ("bad_setting", lambda _: Reranker(weights=1)),
    ],
)
def test_bad_input_is_an_error_and_changes_nothing(code, call):
    learner = trained()
    before = learner.save()
    with pytest.raises(RankleError) as raised:
        call(learner)
    assert (raised.value.code, learner.save()) == (code, before)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Pack(12),
        lambda: Learner(snapshot=trained().save(), settings={}),
        lambda: trained().observe(CODA, "pa"),
        lambda: trained().observe(CODA, 0.5),
        lambda: Tableau([["1", 0]]),
        lambda: Tagger(Pack("tagger.pack")).tag(["word", "another"]),
        lambda: Tagger(Pack("tagger.pack")).tag([{"length": 0.5}]),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()
