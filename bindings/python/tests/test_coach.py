"""The coach. tests/system/test_python.py runs these in the folder that scripts/reference.py filled."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pandas
import pytest

from rankle import Coach, Learner, Pack, RankleError

TOKENS = ["<blank>", "θ", "s", "ɪ", "n"]


def frames(said):
    return numpy.eye(5, dtype="f4")[said] * 8 - 8


SIN = frames([0, 2, 2, 3, 0, 4, 0])


def new_coach(file="english.pack", tokens=TOKENS):
    pack = Pack(file)
    return Coach(pack, Learner(pack=pack), tokens)


def test_the_coach_ends_in_the_snapshot_that_c_gives():
    coach = new_coach()
    for _ in range(10):
        coach.assess("Thin!", frames=SIN)
    coach.assess("the fox", recognised="D AH F AA K S AH")
    coach.assess("/θɹi/", heard="S R IY")
    coach.assess("bath", wrong=numpy.array([False, False, True]))
    assert coach.learner.save() == Path("coach.expected").read_bytes()
    weakest = pandas.DataFrame(coach.sounds()).iloc[0]
    assert (weakest.sound, weakest.instead) == ("TH", "S") and weakest.low < weakest.expected < weakest.high
    assert coach.practice(["the red fox is in the box", "think"]) == ["think", "the red fox is in the box"]
    assert coach.practice([]) == [] and coach.forecast("three")[0].instead == "S"


def test_an_assessment_tells_what_was_said_and_where():
    coach = new_coach()
    matched, _, words, phones, *_ = assessment = coach.assess("“thin” 🙂", frames=SIN, learn=False)
    assert (matched, words, phones[0].instead, phones[1].frames) == (True, ["thin", "🙂"], "S", (3, 5))
    assert (phones[0].letters, phones[0].clear, assessment.unjudged, assessment.word_scores[1]) == (
        (1, 3),
        True,
        [1],
        None,
    )
    assert assessment.accuracy < 70 and assessment.completeness == 100
    assert coach.assess("thin", recognised="OW K EY TH IH N", learn=False).extra == [(0, 3)]
    assert [own.flagged for own in phones] == [True, False, False] and "<td>TH</td>" in assessment._repr_html_()
    assert coach.assess("thin", frames=frames([0, 0, 0])).silent
    assert coach.learner.info.data == 0


class Tensor:
    def __array__(self):
        return SIN


def test_frames_and_tokens_may_come_in_any_usual_form(tmp_path):
    expected = new_coach().assess("thin", frames=SIN)
    forms = [SIN.astype(kind) for kind in ["f2", "f8", ">f4"]]
    forms += [numpy.asfortranarray(SIN), SIN[numpy.newaxis], SIN.tolist(), pandas.DataFrame(SIN), Tensor()]
    assert [new_coach().assess("thin", frames=form) == expected for form in forms] == [True] * len(forms)
    (tmp_path / "tokens.txt").write_text("\n".join(TOKENS), encoding="utf-8")
    assert new_coach(tokens=tmp_path / "tokens.txt").assess("thin", frames=SIN) == expected
    vocabulary = {token: number for number, token in reversed(list(enumerate([*TOKENS, "</s>"])))}
    assert new_coach(tokens=vocabulary).assess("thin", frames=SIN) == expected


def test_the_coach_follows_a_person_under_written_rules():
    coach = new_coach("persian.pack", None)
    for _ in range(100):
        coach.assess("stɑp", heard="stɑp")
        coach.assess("bɹiz", heard="bəɹiz")
    assert coach.practice(["stɑp", "bɹiz"]) == ["bɹiz", "stɑp"] and coach.forecast("bɹiz")[0].after == "ə"


def test_threads_share_a_coach():
    coach = new_coach()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: [coach.assess("thin", heard="S IH N") for _ in range(1000)], range(4)))
    assert coach.learner.info.data == 4000


@pytest.mark.parametrize(
    ("code", "subject", "call"),
    [
        ("unknown_segment", "st0p", lambda _: new_coach("persian.pack", None).forecast("st0p")),
        ("bad_shape", "frames", lambda coach: coach.assess("thin", frames=SIN.T)),
        ("bad_shape", "frames", lambda coach: coach.assess("thin", frames=numpy.stack([SIN, SIN]))),
        ("bad_shape", "frames", lambda coach: coach.assess("thin", frames=SIN[0, 0])),
        ("bad_shape", "frames", lambda _: new_coach(tokens=None).assess("thin", frames=SIN)),
        ("bad_shape", None, lambda coach: coach.assess("thin", wrong=[1])),
        ("bad_setting", "wrong", lambda coach: coach.assess("thin", wrong=[2, 1.8, 0.4])),
        ("not_logarithms", None, lambda coach: coach.assess("thin", frames=numpy.exp(SIN))),
        ("not_finite", None, lambda coach: coach.assess("thin", frames=SIN * numpy.nan)),
        ("long_recording", None, lambda coach: coach.assess("thin", frames=frames([0] * 16_001))),
        ("no_blank", None, lambda _: new_coach(tokens=["s", "n"])),
        ("word_pieces", None, lambda _: new_coach(tokens=["<blk>", "▁the", "▁of", "ing"])),
        ("absent", "the pack's rules", lambda _: new_coach("finnish-gla.pack")),
        ("other_constraints", None, lambda coach: Coach(Pack("persian.pack"), coach.learner)),
    ],
)
def test_a_bad_attempt_is_an_error_and_teaches_nothing(code, subject, call):
    coach = new_coach()
    with pytest.raises(RankleError) as raised:
        call(coach)
    assert (raised.value.code, raised.value.subject) == (code, subject)
    assert coach.learner.save() == new_coach().learner.save()


@pytest.mark.parametrize(
    "call",
    [
        lambda coach: coach.assess("thin"),
        lambda coach: coach.assess("thin", frames=SIN, recognised="S IH N"),
        lambda coach: coach.assess("thin", frames="S IH N"),
        lambda coach: coach.practice("thin"),
        lambda _: new_coach(tokens=3),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call(new_coach())
