"""Serial derivations, directional constraints and feet, beside published typologies and brute force."""

import csv
import json
import math
import random
import re

import pytest
import serial_systems
from command import SHARED, rankle
from guide import follow
from project import ROOT

SERIAL, STRESS = SHARED / "serial", SHARED / "corpus/stress124"
STRESS_RULES = ROOT / "examples/data/stress.toml"


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def run(command, system, folder, *options, heard=None):
    letters = "".join(system["inputs"]) + "".join(side for rewrite in system["rewrites"] for side in rewrite)
    (folder / "rules.toml").write_text(serial_systems.rules(system, "".join(sorted(set(letters)))), encoding="utf-8")
    lines = ["word,heard", *map(",".join, heard)] if heard else ["word", *system["inputs"]]
    (folder / "words.csv").write_text("\n".join(lines), encoding="utf-8")
    return rankle(command, folder / "words.csv", "--rules", folder / "rules.toml", *options)


@pytest.mark.parametrize("name", ["feet-serial", "feet-serial-directional", "ngx", "grid-left", "grid-right"])
def test_a_published_typology(name, tmp_path):
    system = json.loads((SERIAL / f"{name}.json").read_text())
    found = {}
    for language in run("typology", system, tmp_path)["languages"]:
        cells = (
            [" ".join(path) for [path] in language["derivations"]]
            if system["serial"]
            else map("=".join, language["winners"])
        )
        found[tuple(cells)] = round(language["share"] * math.factorial(len(system["constraints"])))
    published = rows(SERIAL / f"{name}.tsv")
    assert found == {tuple(row[word] for word in system["inputs"]): int(row["rankings"]) for row in published}

    for row in published[:: len(published) // 6] if system["serial"] else []:
        paths = [own["paths"] for own in run("eval", system, tmp_path, "--ranking", row["example"])["derivations"]]
        assert paths == [[row[word].split()] for word in system["inputs"]]


def test_every_tie_is_followed(tmp_path):
    cases = json.loads((SERIAL / "ties.json").read_text())
    for case in cases:
        ranking = " >> ".join(own["name"] for own in case["constraints"])
        [derived] = run("eval", case | {"inputs": [case["input"]]}, tmp_path, "--ranking", ranking)["derivations"]
        assert derived["outputs"] == sorted(case["outputs"])
    assert len(cases) == 8


def random_system(rng):
    def letters(*lengths):
        return "".join(rng.choices("abc", k=rng.choice(lengths)))

    is_directional = rng.random() < 0.4
    # Directions are compared with a definition that is only for forms of one length.
    shapes = [(1, 1), (2, 2)] + ([] if is_directional else [(1, 0), (0, 1)])
    rewrites = {(letters(old), letters(new)) for old, new in rng.choices(shapes, k=3)}
    rewrites = sorted(own for own in rewrites if own[0] != own[1]) or [("a", "b")]
    # Without a mark on insertions, a derivation need not end.
    faithfulness = [own for own in rewrites if not own[0] or rng.random() < 0.6] or rewrites
    constraints = [{"rewrites": faithfulness}]
    for _ in range(4):
        sequences = {"sequences": [rng.choice(["#", "", ""]) + letters(1, 2), letters(2) + rng.choice(["#", ""])]}
        directed = sequences | {"direction": rng.choice(["ltr", "rtl"])} if is_directional else sequences
        aligned = {"align": letters(1), "edge": rng.choice(["left", "right"])}
        constraints.append(rng.choice([sequences, directed, directed, aligned, {"lacks": letters(1)}]))
    named = [own | {"name": f"C{index}"} for index, own in enumerate(constraints)]
    inputs = sorted({"abc", letters(2, 3), letters(4)})
    return {"serial": True, "inputs": inputs, "rewrites": rewrites, "constraints": named}


def test_random_serial_systems_equal_a_run_over_all_rankings(tmp_path):
    rng = random.Random(1)
    for _ in range(60):
        system = random_system(rng)
        expected = [
            (tuple(map(serial_systems.outputs, own)), count) for own, count in serial_systems.languages(system).items()
        ]
        languages = run("typology", system, tmp_path)["languages"]
        found = [(tuple(map(tuple, own["winners"])), round(120 * own["share"])) for own in languages]
        assert sorted(found) == sorted(expected), system

        # Take each word's output from a language of its own, which may or may not go with the others.
        wanted = [rng.choice(rng.choice(expected)[0][index]) for index in range(len(system["inputs"]))]
        ranked = run("rank", system, tmp_path, heard=list(zip(system["inputs"], wanted, strict=True)))
        assert ranked["consistent"] == any(all(map(tuple.__contains__, own, wanted)) for own, _ in expected), system
        if ranked["consistent"]:
            ranking = " >> ".join(name for stratum in ranked["strata"] for name in stratum)
            derived = run("eval", system, tmp_path, "--ranking", ranking)["derivations"]
            assert all(form in own["outputs"] for own, form in zip(derived, wanted, strict=True)), system


def test_a_short_rules_file_generates_the_parses_of_the_124_languages():
    def in_their_notation(form):
        return "[" + re.sub("ˌ(.)", r"\g<1>2", re.sub("ˈ(.)", r"\g<1>1", form)).replace(".", " ") + "]"

    published = rows(STRESS / "tableaux.tsv")
    found = rankle("generate", "--rules", STRESS_RULES, "--most", "9999", *{row["input"] for row in published})
    parses = [
        (tableau["input"], in_their_notation(own["output"]), in_their_notation(own["overt"]), *own["marks"])
        for tableau in found["tableaux"]
        for own in tableau["candidates"]
    ]
    expected = [
        (row["input"], row["candidate"], row["overt"], *(int(row[name]) for name in found["constraints"]))
        for row in published
    ]
    assert sorted(parses) == sorted(expected) and len(parses) == 15_344
    assert len(STRESS_RULES.read_text().splitlines()) < 25


def test_the_124_languages_are_learnt_from_their_stressed_words(tmp_path):
    heard = rows(STRESS / "languages.tsv")
    for language in range(1, 125):
        forms = [row["overt"] for row in heard if row["language"] == str(language)]
        (tmp_path / "heard.tsv").write_text("\n".join(["heard", *forms]))
        learnt = rankle("learn", tmp_path / "heard.tsv", "--rules", STRESS_RULES, "--learner", "inconsistency")
        assert len(learnt["tableaux"]) == 62 and learnt["mean_absolute_error"] == 0, language


def test_the_guide(tmp_path):
    printed = follow("prosody.md", tmp_path)
    winners = re.findall(r"^☞ (\S+)", printed, re.MULTILINE)
    assert " ".join(winners) == "(ˈtʲa.mu).(ˌlim.pa).(ˌtʲuŋ.ku) u.ma.ral su.mu.lat ɡru.mad.wet paHka paka paka"
    assert "(ˈpu.ɭiŋ).(ˌka.la).tʲu" in printed and "patka → paHka → paka" in printed

    def outputs(rules):
        languages = rankle("typology", tmp_path / "first.csv", "--rules", tmp_path / rules)["languages"]
        return sorted(sorted(own["winners"][0]) for own in languages)

    assert outputs("clusters.toml") == [["paHka"], ["paka"], ["patka"]]
    assert ["paka", "pata"] in outputs("parallel.toml")
