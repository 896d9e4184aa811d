//! Writing the section of a pack that describes its sounds and its recogniser.

use crate::corpus::Aligned;
use crate::prior;
use rankle::coach::{Accent, Calibration};
use rankle::store::Strings;
use rankle_data::Order;
use rankle_data::features::Features;
use rankle_data::pack;

/// The number of sample words for each sound.
const SAMPLES: usize = 12;

/// For each sound, up to `SAMPLES` words of `heard` that contain it, as phones with `|` after each word. If
/// there are too few, pseudo-words from `start` are added.
pub(crate) fn samples(accent: &Accent<'_>, heard: &[&Aligned], start: &[Aligned]) -> Vec<String> {
    let mut words = vec![Vec::new(); accent.rules().segments()];
    for (heard, is_real) in
        heard.iter().map(|&heard| (heard, true)).chain(start.iter().map(|heard| (heard, false)))
    {
        for word in heard.view().words().map(|slots| &slots[1..]) {
            for slot in word {
                let own = &mut words[usize::from(accent.rules().plain(slot.segment))];
                if word.len() <= 12 && (is_real || own.len() < SAMPLES) {
                    own.push(word);
                }
            }
        }
    }
    let sample = |words: &mut Vec<&[rankle::coach::Slot]>| {
        words.order_by(|a, b| {
            a.iter().map(|slot| slot.segment).cmp(b.iter().map(|slot| slot.segment))
        });
        let count = words.len().min(SAMPLES);
        let spelt = (0..count).map(|index| words[(2 * index + 1) * words.len() / (2 * count)]).map(
            |word| {
                word.iter().map(|slot| accent.name(slot.segment)).collect::<Vec<_>>().join(" ")
                    + "|"
            },
        );
        spelt.collect::<String>()
    };
    words.iter_mut().map(sample).collect()
}

/// The contents of a pack's `PROFILE` section, except for the sounds' phonetic features.
#[derive(Clone, Copy, Default)]
pub(crate) struct Profile<'a> {
    pub samples: &'a [String],
    /// The calibration for each source. `None` leaves one untrained.
    pub calibrations: [Option<Calibration<'a>>; 3],
    pub graphemes: &'a [u32],
    pub frame_seconds: Option<f32>,
}

/// Serialises `profile` and the phonetic features of `accent` as a pack's `PROFILE` section.
pub(crate) fn section(accent: &Accent<'_>, profile: &Profile<'_>) -> Vec<u8> {
    let features = prior::features(accent);
    pack::written(|writer| {
        writer.block(|writer| {
            features.iter().for_each(|own| writer.word(own.map_or(0, Features::likeness)))
        });
        Strings::write(&profile.samples, writer);
        for calibration in &profile.calibrations {
            writer.block(|writer| calibration.iter().for_each(|own| own.write(writer)));
        }
        writer.block(|writer| profile.graphemes.iter().for_each(|&entry| writer.word(entry)));
        writer.block(|writer| {
            profile.frame_seconds.iter().for_each(|own| writer.word(own.to_bits()))
        });
    })
}
