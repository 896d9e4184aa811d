"""The example programs, built and run as their Makefiles say."""

import re

from project import command, run


def make(example, goal):
    return run("make", "--silent", "-C", f"examples/{example}", goal, RANKLE=str(command()))


def numbers(pattern, text):
    return [float(number) for number in re.search(pattern, text).groups()]


def test_the_c_example_matches_the_share_that_it_heard():
    assert abs(numbers(r"\] ([\d.]+)\n", make("c", "run"))[0] - 0.8) < 0.05


def same_on_a_cortex_m4f(example):
    """The program's output. On the host, that of building its pack may come first."""
    host, board = make(example, "run"), make(example, "run-m4f")
    assert host.endswith(board)
    return board


def test_the_coach_finds_a_persons_two_weak_sounds():
    weakest = re.findall(r"(\w+): wrong .* usually (\w+)", same_on_a_cortex_m4f("coach"))
    assert sorted(weakest) == [("D", "nothing"), ("TH", "S")]


def test_the_tagger_adapts_to_a_speaker():
    fixed, adapted = numbers(r"for the speaker (\d+), and (\d+) while adapting", same_on_a_cortex_m4f("tagger"))
    assert adapted < fixed / 3


def test_both_majority_learners_fit_a_cortex_m4f_with_32_kilobytes():
    stacks = re.findall(r"(\d+) bytes of stack", make("majority", "run-m4f"))
    assert len(stacks) == 2
    assert all(int(stack) < 32768 for stack in stacks)
