#!/usr/bin/env python3
"""Score the coach on the real speakers of ../shared/coach, and time it beside the recogniser that made their frames.

Needs `scripts/tools`, and runs with the Python that it installs. The recogniser's time for a second of audio is its least
CPU time for the six recordings. The recogniser and rankle take turns, and the best of each counts.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parent.parent / folder) for folder in ["scripts", "checks"]]

import learners_of_english as english
import numpy as np
from command import rankle
from hama.asr import ASRModel, read_wav_mono

FRAME_SECONDS, TURNS = 0.02, 5


def show(what: str, name: str, pack: Path, *options: str) -> None:
    assessed = english.assess(name, pack, *options)
    print(f"{what}: {english.refused(assessed):.1%} refused, {assessed['scratch_bytes']:,} bytes of scratch")
    for kind, scores in english.score(name, assessed).items():
        print(f"  {kind:9}", *(f"{measure} {value:.3f}" for measure, value in scores.items()))


def accuracy(folder: Path) -> None:
    pack = folder / "accent.pack"
    unlabelled = english.write_table(folder / "unlabelled.tsv", english.rows("ocean-train"), ["wrong", "scores"])
    rankle("coach", "train", "-o", pack)
    show("ocean, no data", "ocean-test", pack)
    english.train("ocean-train", pack, table=unlabelled)
    show("ocean, no labels", "ocean-test", pack)
    for name in ["ocean", "arctic"]:
        test = f"{name}-test"
        for options in [["--most", "1400"], []]:
            trained = english.train(f"{name}-train", pack, *options)
            show(f"{name}, {trained['constraints']} constraints in {trained['bytes']:,} bytes", test, pack)
        show(f"{name}, taught", test, pack, "--teach")
        others = english.write_table(folder / "others.tsv", english.with_other_sentences(test))
        print(f"  {english.refused(english.assess(test, pack, table=others)):.1%} of other sentences refused")


def recogniser_seconds() -> float:
    """The CPU seconds that the recogniser takes for a second of audio."""
    session = ASRModel().session
    recordings = [read_wav_mono(path) for path in sorted((english.DATA / "audio").glob("*.wav"))]
    began = time.process_time()
    for samples, _ in recordings:
        session.run([], {"waveform": samples[np.newaxis], "waveform_lengths": np.array([len(samples)])})
    return (time.process_time() - began) / float(sum(len(samples) / rate for samples, rate in recordings))


def audio_seconds(name: str) -> float:
    with np.load(english.DATA / f"{name}.npz") as arrays:
        return FRAME_SECONDS * sum(len(frames) for frames in arrays.values())


def speed(pack: Path) -> None:
    def turn() -> list[float]:
        trained = english.train("ocean-train", pack)
        return [recogniser_seconds(), trained["seconds"], english.assess("ocean-test", pack)["seconds"]]

    recognising, training, assessing = np.min([turn() for _ in range(TURNS)], axis=0)
    print(f"The recogniser takes {recognising:.3f} s for a second of audio.")
    for what, name, seconds in [("Training", "ocean-train", training), ("Assessing", "ocean-test", assessing)]:
        print(
            f"{what} takes {seconds:.3f} s: 1/{recognising * audio_seconds(name) / seconds:.0f} of the recogniser's time."
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        accuracy(folder)
        speed(folder / "accent.pack")
        ram, instructions = english.on_a_cortex_m4f(folder)
        print(f"On a Cortex-M4F: at most {ram:,} bytes of RAM and {instructions:,} instructions.")


if __name__ == "__main__":
    main()
