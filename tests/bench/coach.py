#!/usr/bin/env python3
"""Score the coach on the test speakers of ../shared/coach, and time it beside a recogniser that made their frames.

Needs `scripts/tools`, and runs with the Python that it installs. The recogniser's time for a second of audio is its least
CPU time for the six recordings. The recogniser and rankle take turns, and the best of each counts.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path += [str(Path(__file__).resolve().parents[2] / folder) for folder in ["scripts", "tests/system"]]

import learners_of_english as english
import numpy as np
import onnxruntime
from command import rankle
from hama.asr import read_wav_mono
from learners_of_english import DATA, Recogniser

FRAME_SECONDS, TURNS = 0.02, 5
TRAINING = [DATA / "ocean-train.tsv", DATA / "native-train.tsv"]


def show(figures: dict[str, dict[str, float]]) -> None:
    for kind, own in figures.items():
        print(f"  {kind:11}", *(f"{measure} {value:.3f}" for measure, value in own.items()))


def show_learners(table: Path, assessed: Any) -> None:
    print(f"  {english.refused(assessed):.1%} refused, {assessed['scratch_bytes']:,} bytes of scratch")
    show(english.score(table, assessed))


def accuracy(folder: Path) -> None:
    pack, ocean, arctic = folder / "accent.pack", DATA / "ocean-test.tsv", DATA / "arctic-test.tsv"
    others = english.write_table(folder / "others.tsv", english.with_other_sentences(english.rows(ocean)))
    for recogniser in map(Recogniser, ["hama", "tuned", "letters"]):
        for tables in [TRAINING, []]:
            trained = recogniser.train(pack, tables)
            print(f"{recogniser.name}, {'trained' if tables else 'untrained'}, in {trained['bytes']:,} bytes")
            show(english.flags()["score"](pack, recogniser.tokens, recogniser.folder, DATA))
            show_learners(ocean, assessed := recogniser.assess(pack, ocean, "ocean-test"))
            print(
                "  said and true:", *(f"{said:.2f} {true:.2f};" for said, true in english.calibration(ocean, assessed))
            )
            print(f"  {english.refused(recogniser.assess(pack, others, 'ocean-test')):.1%} of other sentences refused")
    rankle("coach", "train", DATA / "arctic-train.tsv", "-o", pack)
    for options in [[], ["--teach"]]:
        print("arctic", *options)
        show_learners(arctic, rankle("coach", "assess", pack, arctic, *options))


def recogniser_seconds() -> float:
    """The CPU seconds that `tuned` takes for a second of audio, on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(DATA / "tuned/model.onnx", options)
    recordings = [read_wav_mono(path) for path in sorted((DATA / "audio").glob("*.wav"))]
    began = time.process_time()
    for samples, _ in recordings:
        session.run([], {"waveform": samples[np.newaxis]})
    return (time.process_time() - began) / float(sum(len(samples) / rate for samples, rate in recordings))


def speed(pack: Path) -> None:
    tuned = Recogniser("tuned")
    print(f"Training takes {tuned.train(pack, TRAINING)['seconds']:.1f} s.")
    turns = [
        [recogniser_seconds(), tuned.assess(pack, DATA / "ocean-test.tsv", "ocean-test")["seconds"]]
        for _ in range(TURNS)
    ]
    recognising, assessing = np.min(turns, axis=0)
    with np.load(tuned.folder / "ocean-test.npz") as arrays:
        audio = FRAME_SECONDS * sum(len(frames) for frames in arrays.values())
    print(f"The recogniser takes {recognising:.4f} s for a second of audio.")
    print(f"Assessing takes {assessing:.3f} s: 1/{recognising * audio / assessing:.0f} of the recogniser's time.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        accuracy(folder)
        speed(folder / "accent.pack")
        ram, instructions = english.on_a_cortex_m4f(folder)
        print(f"On a Cortex-M4F: at most {ram:,} bytes of RAM and {instructions:,} instructions.")


if __name__ == "__main__":
    main()
