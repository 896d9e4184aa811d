"""The example programs, built and run as their Makefiles say."""

import re

from project import command, run


def make(example, goal):
    return run("make", "--silent", "-C", f"examples/{example}", goal, RANKLE=str(command()))


def numbers(pattern, text):
    return [float(number) for number in re.search(pattern, text).groups()]


def test_the_c_example_matches_the_share_that_it_heard():
    assert abs(numbers(r"\] ([\d.]+)\n", make("c", "run"))[0] - 0.8) < 0.05


def test_the_coach_says_the_same_on_a_cortex_m4f():
    advice = make("coach", "run").split("It needs")[0]
    assert "likeliest error" in advice
    assert make("coach", "run-m4f").startswith(advice)


def test_the_tagger_adapts_and_says_the_same_on_a_cortex_m4f():
    output = make("tagger", "run")
    fixed, adapted = numbers(r"for the speaker (\d+), and (\d+) while adapting", output)
    assert adapted < fixed / 3
    assert make("tagger", "run-m4f") == output


def test_both_majority_learners_fit_a_cortex_m4f_with_32_kilobytes():
    stacks = re.findall(r"(\d+) bytes of stack", make("majority", "run-m4f"))
    assert len(stacks) == 2
    assert all(int(stack) < 32768 for stack in stacks)
