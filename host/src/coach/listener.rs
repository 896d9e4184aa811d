//! Writing the section of a pack that tells a device how to listen.

use super::corpus::Heard;
use super::start;
use crate::features::Features;
use crate::pack;
use rankle::coach::{Accent, Ear};
use rankle::store::Strings;

/// How many words stand for the places where a sound occurs.
const SAMPLES: usize = 12;

/// For each segment, some of the words of `heard` that have its sound, evenly spread. A sound that
/// is in too few gets words of `start` too.
pub(crate) fn samples(accent: &Accent<'_>, heard: &[&Heard], start: &[Heard]) -> Vec<String> {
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
        words.sort_by(|a, b| {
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

/// The section, with an ear for frames and one for best phones. `None` leaves one to its defaults.
pub(crate) fn section(
    accent: &Accent<'_>,
    samples: &[String],
    ears: [Option<Ear<'_>>; 2],
) -> Vec<u8> {
    let features = start::features(accent);
    pack::written(|writer| {
        writer.block(|writer| {
            features.iter().for_each(|own| writer.word(own.map_or(0, Features::likeness)))
        });
        Strings::write(&samples, writer);
        for ear in &ears {
            writer.block(|writer| ear.iter().for_each(|ear| ear.write(writer)));
        }
    })
}
