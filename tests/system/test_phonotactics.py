"""`phonotactics` beside people's ratings, the built-in features beside PanPhon's, and the two guides."""

import csv
import re

import numpy as np
import pytest
import tier_languages
from command import rankle
from guide import follow
from project import ROOT
from word_lists import DATA, TESTS, learn

# PanPhon's name for each feature that both have.
NAMES = {
    "syl": "syllabic",
    "son": "sonorant",
    "cons": "consonantal",
    "cont": "continuant",
    "delrel": "delayed_release",
    "lat": "lateral",
    "nas": "nasal",
    "strid": "strident",
    "voi": "voice",
    "sg": "spread_glottis",
    "cg": "constricted_glottis",
    "ant": "anterior",
    "cor": "coronal",
    "distr": "distributed",
    "lab": "labial",
    "hi": "high",
    "lo": "low",
    "back": "back",
    "round": "round",
    "velaric": "velaric",
    "tense": "tense",
    "long": "long",
}

# Each reason why one table has + where the other has -, with its features and its segments.
REASONS = {
    "glottals have no oral constriction, and are no sonorants (Hayes 2009)": ("son cons back", "ʔ h ɦ"),
    "h and ɦ are made with a spread glottis": ("sg", "h ɦ"),
    "only sibilants are strident (Hayes 2009)": ("strid", "f v p͡f b͡v χ ʁ"),
    "these are sibilants, as their fricatives are in PanPhon": ("strid", "t͡ɕ d͡ʑ"),
    "every rounded vowel is labial; PanPhon has only some": ("lab", "o ø œ ɒ ɔ ɶ ʊ ʏ"),
    "every central vowel is back; PanPhon has only some": ("back", "ɘ ɞ ɵ"),
    "every palatal is dorsal and not coronal, as c and ɲ are in PanPhon": ("cor", "ǂ c͡ç ɟ͡ʝ ʎ"),
    "only affricates have delayed release; PanPhon adds a few fricatives": ("delrel", "ɧ ɕ ʑ ɬ ɬ̪ ɮ"),
    "a tap closes the mouth, which tells it from a trill": ("cont", "ɾ ɺ"),
    "a click has only the place of its front closure": ("hi", "ʘ ǀ ǃ ǁ"),
    "PanPhon has the rounded and velarised ɹ of English, and not the chart's": ("hi back round", "ɹ"),
    "ɮ is alveolar, as ɬ is in PanPhon": ("ant", "ɮ d͡ɮ"),
    "a dental is distributed, as t̪͡ɬ̪ is in PanPhon": ("distr", "d̪͡ɮ̪"),
    "ɐ is as open as æ in the chart": ("lo", "ɐ"),
    "ɯ is tense like u, and ʌ is lax like ɔ": ("tense", "ɯ ʌ"),
}


@pytest.mark.parametrize("test", TESTS)
def test_harmony_agrees_with_the_ratings(test):
    _, measure, least = TESTS[test]
    result = learn(test)
    ratings = np.loadtxt(DATA / f"{test}.tsv", delimiter="\t", skiprows=1, usecols=1)
    harmonies = np.array([form["harmony"] for form in result["test"]])
    if measure == "auc":
        found = np.sign(harmonies[ratings == 1, None] - harmonies[ratings == 0]).mean() / 2 + 0.5
    else:
        found = np.corrcoef([np.sign(own[:, None] - own).sum(axis=1) for own in [harmonies, ratings]])[0, 1]
    assert found >= least and result[measure] == pytest.approx(found)


def test_the_tier_of_most_simulated_languages_is_found(tmp_path):
    areas = []
    for name in tier_languages.RESTRICTIONS:
        words, tests = tier_languages.language(name, 2000, seed=3)
        (tmp_path / "words.txt").write_text("\n".join(words), encoding="utf-8")
        (tmp_path / "test.tsv").write_text("\n".join(f"{form}\t{rating}" for form, rating in tests), encoding="utf-8")
        areas.append(rankle("phonotactics", tmp_path / "words.txt", "--test", tmp_path / "test.tsv")["auc"])
    assert np.mean(areas) >= 0.9, areas


def test_each_constraint_marks_the_form_that_it_is_said_to_rule_out(tmp_path):
    files = ["--rules-out", tmp_path / "rules.toml", "--grammar-out", tmp_path / "weights.tsv"]
    glosses = rankle("phonotactics", ROOT / "examples/data/simulated-words.txt", *files)["glosses"]
    (tmp_path / "forms.txt").write_text("\n".join(own["rules_out"] for own in glosses), encoding="utf-8")
    scored = rankle("phonotactics", "--rules", files[1], "--grammar", files[3], "--test", tmp_path / "forms.txt")[
        "test"
    ]
    assert all(index in own["marks"] for index, own in enumerate(scored)) and len(scored) == len(glosses)
    assert any(own["segments"].endswith(" among {e i o u}") for own in glosses)


def test_each_difference_from_panphon_has_a_reason():
    with (DATA / "panphon-bases.csv").open(encoding="utf-8") as file:
        # The letters for tones are no segments.
        rows = [row for row in csv.DictReader(file) if row["syl"] != "0"]
    table = rankle("features", *(row["ipa"] for row in rows))
    opposed = set()
    for row, segment, values in zip(rows, table["segments"], table["values"], strict=True):
        own = dict(zip(table["features"], values, strict=True))
        opposed |= {(name, segment) for name in NAMES if {row[name], own[NAMES[name]]} == {"+", "-"}}
        # PanPhon leaves many values open. Rankle does so only where a feature has no meaning.
        meaningless = {"anterior", "distributed"} if own["coronal"] == "-" else set()
        meaningless |= {"tense"} if own["syllabic"] == "-" or own["low"] == "+" else set()
        meaningless |= {"atr"} if own["syllabic"] == "-" else set()
        assert {feature for feature, value in own.items() if value == "0"} == meaningless
    explained = [
        {(name, s) for name in names.split() for s in segments.split()} for names, segments in REASONS.values()
    ]
    assert opposed <= set().union(*explained) and all(own & opposed for own in explained)


def test_the_four_analyses_pick_their_winners(tmp_path):
    winners = re.findall(r"^☞ (\S+)", follow("phonology.md", tmp_path), re.MULTILINE)
    assert " ".join(winners) == "bunt bundə impius iŋkola pøytællæ tuolillɑ ʔilikhin ʔilkal"


def test_a_device_scores_a_word_as_the_command_does(tmp_path):
    printed = follow("phonotactics.md", tmp_path)
    harmonies = dict(re.findall(r"^(t [a-z ]+?) +(-?[\d.]+)$", printed, re.MULTILINE))
    assert float(harmonies["t e n k i"]) == 0 > float(harmonies["t e n k u"]) and float(harmonies["t n e k"]) < 0
    assert printed.endswith(f"on a device: {harmonies['t e n k u']}\n")
    assert "on tier [+syllabic]" in (tmp_path / "learnt.html").read_text()
