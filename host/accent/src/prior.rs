//! The prior over learners' errors, as pseudo-words with assumed posteriors: a sound is replaced by
//! similar ones, and a consonant is most often wrong at the end of a word.

use crate::corpus::Aligned;
use crate::hyperparameters::{CONSONANT, EPENTHESIS, FAR, FINAL_CONSONANT, INSERTION, VOWEL};
use rankle::coach::{Accent, Match, PhonePosterior, Slot, SoundMass};
use rankle_data::Order;
use rankle_data::features::{Features, Manner};

/// The number of phonetic features in which `target` and `sound` differ. It is capped at 1 for a classic
/// learner's error, such as TH → S.
fn distance(accent: &Accent<'_>, [target, sound]: [u16; 2], [one, other]: [Features; 2]) -> u32 {
    let phonemes = accent.phoneme(target).zip(accent.phoneme(sound));
    let is_classic = phonemes.is_some_and(|(own, other)| own.classic_errors().contains(&other));
    (one.likeness() ^ other.likeness()).count_ones().min(if is_classic { 1 } else { u32::MAX })
}

/// The features of each segment of an accent, where they are known.
pub(crate) fn features(accent: &Accent<'_>) -> Vec<Option<Features>> {
    let rules = accent.rules();
    (0..rules.segments() as u16)
        .map(|segment| Features::of(accent.name(rules.plain(segment))))
        .collect()
}

/// Pseudo-words that have each sound in each position, with the assumed posterior of each phone.
pub(crate) fn attempts(accent: &Accent<'_>) -> Vec<Aligned> {
    let features = features(accent);
    let of = |sound: u16| features[usize::from(sound)];
    let is_vowel =
        |sound: u16| of(sound).is_some_and(|features| features.manner() == Manner::Vowel);
    let nearest = |target: Option<Features>, not: u16| -> Vec<(u32, u16)> {
        let distance = |sound| Some((distance(accent, [not, sound], [target?, of(sound)?]), sound));
        let mut sounds: Vec<_> =
            accent.sounds().filter(|&sound| sound != not).filter_map(distance).collect();
        sounds.order();
        sounds
    };
    let schwa = nearest(Features::of("ə"), 0).first().map_or(0, |&(_, sound)| sound);
    let neighbours: Vec<_> =
        (0..features.len() as u16).map(|sound| nearest(of(sound), sound)).collect();

    let said = |sound: u16, next: Option<u16>| {
        let [wrong, share] = match (is_vowel(sound), next) {
            (true, _) => VOWEL,
            (false, Some(_)) => CONSONANT,
            (false, None) => FINAL_CONSONANT,
        };
        let (dropped, replaced) = (wrong * share, wrong * (1.0 - share));
        let mut said =
            PhonePosterior { kept: 1.0 - wrong, dropped, replaced, ..PhonePosterior::default() };
        for (other, &(distance, sound)) in
            said.instead.iter_mut().zip(&neighbours[usize::from(sound)])
        {
            *other = SoundMass { sound: sound.into(), mass: 0.5f32.powi(distance as i32) };
        }
        let total: f32 = said.instead.iter().map(|other| other.mass).sum();
        said.instead
            .iter_mut()
            .for_each(|other| other.mass *= replaced * (1.0 - FAR) / total.max(1e-9));
        said.inserted =
            if is_vowel(sound) || next.is_some_and(is_vowel) { INSERTION } else { EPENTHESIS };
        said.insertions[0] = SoundMass {
            sound: schwa.into(),
            mass: if schwa == 0 { 0.0 } else { said.inserted - INSERTION / 2.0 },
        };
        said
    };

    let (vowels, consonants): (Vec<u16>, Vec<u16>) =
        accent.sounds().partition(|&sound| is_vowel(sound));
    let mut attempts = Vec::new();
    for (index, sound) in accent.sounds().enumerate() {
        let any = |sounds: &[u16], turn: usize| {
            sounds.get((3 * index + turn) % sounds.len().max(1)).copied().unwrap_or(sound)
        };
        let beside = |turn| any(if is_vowel(sound) { &consonants } else { &vowels }, turn);
        let cluster = if is_vowel(sound) {
            vec![beside(4), sound, beside(5), beside(6)]
        } else {
            vec![beside(4), sound, any(&consonants, 1), beside(5)]
        };
        for word in [
            vec![sound, beside(0)],
            vec![beside(1), sound, beside(2)],
            vec![beside(3), sound],
            cluster,
        ] {
            let slot = |(at, &segment): (usize, &u16)| Slot {
                segment,
                said: said(segment, word.get(at + 1).copied()),
                ..Slot::default()
            };
            let before = Slot {
                said: PhonePosterior { inserted: INSERTION, ..PhonePosterior::default() },
                ..Slot::default()
            };
            let slots = [before].into_iter().chain(word.iter().enumerate().map(slot)).collect();
            attempts.push(Aligned {
                status: Match::Matched,
                fit: 0.0,
                source: None,
                sentence: String::new(),
                slots,
                word_slots: Vec::new(),
            });
        }
    }
    attempts
}
