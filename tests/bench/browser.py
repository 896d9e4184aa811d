#!/usr/bin/env python3
"""Time the lesson in Chromium, on test learners of ../shared/coach whose recordings are played into its microphone.

It runs with the Python that `scripts/tools` installs. The end of speech is the end of the last phone that the command hears.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path += [str(Path(__file__).resolve().parents[2] / folder) for folder in ["scripts", "tests/system"]]

import recordings
from learners_of_english import DATA, rows
from lesson import built, lesson, type_own, wav

EVERY, FRAME_SECONDS = 63, 0.02
# Notes when the microphone opens or a file is chosen, and when a result appears.
STOPWATCH = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) => open(wanted).finally(() => (window.began = performance.now()));
addEventListener("change", () => (window.began = performance.now()), true);
new MutationObserver(() => {
  window.seconds = document.querySelector(".summary") && (window.seconds || (performance.now() - began) / 1000);
}).observe(document, { childList: true, subtree: true });
"""
DECODE = """async (bytes) => {
  const decoded = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(Uint8Array.from(bytes).buffer);
  return Array.from(decoded.getChannelData(0), (sample) => 32767 * Math.max(-1, Math.min(1, sample)));
}"""


def main() -> None:
    table = recordings.with_audio(rows(DATA / "ocean-test.tsv")[::EVERY], "ocean-test")
    waits, file_times = [], []
    with tempfile.TemporaryDirectory() as folder, lesson(built(), Path(folder)) as visit:
        page = visit.open()
        page.evaluate(STOPWATCH)
        for row, attempt in recordings.by_new_people(table):
            if not attempt["matched"]:
                continue
            samples = page.evaluate(DECODE, list(Path(row["audio"]).read_bytes()))
            type_own(page, row["text"])
            visit.say(page, wav(samples))
            end = FRAME_SECONDS * max(phone["frames"][1] for phone in attempt["phones"])
            waits.append((page.evaluate("seconds") or float("inf")) - end)

            type_own(page, row["text"])
            Path(folder, "file.wav").write_bytes(wav(samples))
            page.locator("input[type=file]").set_input_files(Path(folder, "file.wav"))
            file_times.append(page.wait_for_function("seconds").json_value() * 5 * 16000 / len(samples))
        size = sum((built() / (path[1:].split("?")[0] or "index.html")).stat().st_size for _, path in visit.requests)
    print(f"the first visit: {size / 1e6:.1f} MB")
    print("seconds from the end of speech to the verdict:", *(f"{wait:.2f}" for wait in sorted(waits)))
    print(f"seconds to judge a file, for each 5 s of it: median {median(file_times):.2f}, most {max(file_times):.2f}")


if __name__ == "__main__":
    main()
