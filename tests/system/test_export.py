"""Praat finds for each exported overt form the parses that rankle has. Needs `praat_nogui`."""

import subprocess

import pytest
from command import rankle

NESTED = """input,output,overt,frequency,A,B
tik,(ti)k,tik,1,0,0
,(ti),ti,5,1,1
,t(i),ti,,2,0
"""

# The better parse of `ti` is worse than `tik`, and than the candidates of the second input.
SCRIPT = """grammar = Read from file: "ours.OTGrammar"
Read from file: "ours.PairDistribution"
form$ = Get row label: 2
selectObject: grammar
Set ranking: 1, 200, 200
parse$ = Get interpretive parse: form$
writeInfoLine: parse$
"""


@pytest.mark.parametrize("more", ["", "ti,[ti],ti,3,0,0\n,t,t,0,1,0\n"], ids=["within another", "of another input"])
def test_praat_parses_an_overt_form_as_rankle_does(more, tmp_path):
    (tmp_path / "data.csv").write_text(NESTED + more)
    for name in ["ours.OTGrammar", "ours.PairDistribution"]:
        rankle("convert", tmp_path / "data.csv", "-o", tmp_path / name)
    (tmp_path / "script.praat").write_text(SCRIPT)
    command = ["praat_nogui", "--no-pref-files", "--utf8", "--run", tmp_path / "script.praat"]
    answer = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    assert answer.strip().endswith(r"\-> (ti)"), answer
