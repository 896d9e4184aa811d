"""Systems of rewrites and constraints in the JSON of ../shared/serial: as rules files, and run by brute force."""

import itertools
import json
from collections import Counter
from typing import Any

System = dict[str, Any]
Constraint = dict[str, Any]
Rewrite = tuple[str, str]
# A derivation as the set of its steps: (a form, a winner for it). It ends where the two are equal.
Steps = frozenset[tuple[str, str]]


def edit(rewrite: Rewrite) -> str:
    return " → ".join(" ".join(side) or "∅" for side in rewrite)


def patterns(constraint: Constraint) -> list[str]:
    def braced(letters: str) -> str:
        return "{" + " ".join(letters) + "}"

    tier = f" on tier {braced(constraint['tier'])}" if "tier" in constraint else ""
    if "lacks" in constraint:
        return [f"no {braced(constraint['lacks'])}"]
    if "align" in constraint:
        return [f"Align({braced(constraint['align'])}, {constraint['edge']}){tier}"]
    if "rewrites" in constraint:
        return [edit(rewrite) for rewrite in constraint["rewrites"]]
    return [" ".join(sequence) + tier for sequence in constraint["sequences"]]


def rules(system: System, segments: str) -> str:
    never = [pattern for own in system.get("never", []) for pattern in patterns(own)]
    lines = [
        f'segments = "{" ".join(segments)}"',
        f"gen.serial = {json.dumps(system['serial'])}",
        f"gen.edits = {json.dumps([edit(rewrite) for rewrite in system['rewrites']])}",
        f"gen.never = {json.dumps(never)}",
        "[constraints]",
    ]
    for own in system["constraints"]:
        marks = json.dumps(patterns(own))
        direction = {"ltr": "left to right", "rtl": "right to left"}.get(own.get("direction", ""))
        definition = f'{{ marks = {marks}, direction = "{direction}" }}' if direction else marks
        lines.append(f'"{own["name"]}" = {definition}')
    return "\n".join(lines) + "\n"


def marks(constraint: Constraint, form: str, rewrite: Rewrite | None) -> list[int]:
    """The marks of `form`, as a list that is the less the better the form is."""
    form = "".join(letter for letter in form if letter in constraint.get("tier", letter))
    if "rewrites" in constraint:
        return [rewrite in map(tuple, constraint["rewrites"])]
    if "lacks" in constraint:
        return [not set(form) & set(constraint["lacks"])]
    if "align" in constraint:
        from_edge = form if constraint["edge"] == "left" else form[::-1]
        return [sum(index for index, letter in enumerate(from_edge) if letter in constraint["align"])]
    step = -1 if constraint.get("direction") == "rtl" else 1
    edged, sequences = f"#{form}#"[::step], tuple(own[::step] for own in constraint["sequences"])
    ends = [int(edged[:end].endswith(sequences)) for end in range(2, len(edged) + 1)]
    return ends if "direction" in constraint else [sum(ends)]


def languages(system: System) -> Counter[tuple[Steps, ...]]:
    """For each serial language, how many total rankings give it."""
    tableaux: dict[str, list[tuple[str, list[list[int]]]]] = {}

    def tableau(form: str) -> list[tuple[str, list[list[int]]]]:
        if form not in tableaux:
            candidates: list[tuple[str, Rewrite | None]] = [(form, None)]
            for old, new in system["rewrites"]:
                places = (at for at in range(len(form) + 1) if form.startswith(old, at))
                candidates += [(form[:at] + new + form[at + len(old) :], (old, new)) for at in places]
            tableaux[form] = [(own[0], [marks(each, *own) for each in system["constraints"]]) for own in candidates]
        return tableaux[form]

    def derive(word: str, ranking: tuple[int, ...]) -> Steps:
        steps: set[tuple[str, str]] = set()
        waiting, seen = [word], {word}
        while waiting:
            form = waiting.pop()
            ranked = [([row[at] for at in ranking], output) for output, row in tableau(form)]
            winners = {output for row, output in ranked if row == min(ranked)[0]}
            steps |= {(form, winner) for winner in winners}
            waiting += winners - seen
            seen |= winners
        return frozenset(steps)

    rankings = itertools.permutations(range(len(system["constraints"])))
    return Counter(tuple(derive(word, ranking) for word in system["inputs"]) for ranking in rankings)


def outputs(steps: Steps) -> tuple[str, ...]:
    return tuple(sorted(form or "∅" for form, winner in steps if form == winner))
