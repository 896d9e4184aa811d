#!/usr/bin/env python3
"""Takes a recording and its sentence through the `hama` recogniser to a verdict on each sound.

listen.py ACCENT.pack RECORDING.wav "the sentence"
"""

import sys

import numpy as np
from hama.asr import ASRModel, read_wav_mono
from numpy.typing import NDArray

import rankle


def log_posteriors(model: ASRModel, recording: str) -> NDArray[np.float32]:
    """The recogniser's frames × tokens."""
    samples, rate = read_wav_mono(recording)
    if rate != model.model_sample_rate:
        sys.exit(f"{recording} has {rate} samples a second, and the recogniser takes {model.model_sample_rate}")
    inputs = {"waveform": samples[np.newaxis], "waveform_lengths": np.array([len(samples)])}
    frames, lengths = model.session.run(["log_probs", "out_lengths"], inputs)
    return np.asarray(frames[0, : int(lengths[0])], dtype=np.float32)


def main(accent: str, recording: str, sentence: str) -> None:
    model, pack = ASRModel(), rankle.Pack(accent)
    coach = rankle.Coach(pack, rankle.Learner(pack=pack), tokens=model.decoder_tokens)
    assessment = coach.assess(sentence, frames=log_posteriors(model, recording))
    if not assessment.matched:
        sys.exit("That was silence." if assessment.silent else "That was not this sentence.")
    for own in assessment.phones:
        verdict = f"said {own.instead or 'nothing'}" if own.flagged else ""
        print(f"{assessment.words[own.word]:12} {own.phone:4} {own.wrong:4.0%}  {verdict}".rstrip())
    print(f"Score {assessment.score:.0f}: accuracy {assessment.accuracy:.0f}, fluency {assessment.fluency:.0f}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
