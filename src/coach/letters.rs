//! Grapheme-to-phone alignment: which letters spell each phone, and the posteriors of phones from a
//! recogniser of letters.

use super::inventory::{self, FIRST_LETTER, small};
use super::sentence::Sentence;
use super::slots::{Accepted, Slot, take};
use super::symbols::{characters, is_vowel_letter};
use super::{Accent, PhonePosterior, SoundMass, cut, text};
use crate::bytes::word_at;
use crate::memory::{Assured, Carve, at};
use crate::number::Real;
use crate::{Error, Result};
use core::ops::Range;

/// The penalty added to the guessed cost of a grapheme that the pack does not list, in nats.
const UNLISTED: f32 = 4.0;
/// The resolution of a stored cost, in nats.
const COST_STEP: f32 = 1.0 / 16.0;

/// The letters and digits of `word` in lower case, each with its byte offset. Apostrophes, ASCII punctuation
/// and combining accents are skipped.
pub fn letters_of(word: &[u8]) -> impl Iterator<Item = (usize, char)> + Clone {
    let is_letter = move |&(at, letter): &(usize, char)| match letter {
        '\u{300}'..='\u{36f}' => false,
        ..='\u{7f}' => letter.is_ascii_alphanumeric(),
        _ => text::apostrophe(word.get(at..).assured()) == 0,
    };
    characters(word).filter(is_letter).map(|(at, letter)| (at, small(letter)))
}

/// The upper 24 bits of an entry in a pack's table of graphemes: an FNV-1a hash of a sound and its letters.
pub fn grapheme_key(sound: u16, letters: impl Iterator<Item = char>) -> u32 {
    let codes = [sound.into()].into_iter().chain(letters.map(u32::from));
    let hash = codes.fold(0x811c_9dc5u32, |hash, code| (hash ^ code).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 24) << 8
}

/// The lower 8 bits of an entry in the table of graphemes: the `cost` −ln P(letters | sound), quantised.
pub fn grapheme_cost(cost: f32) -> u32 {
    ((cost / COST_STEP) as u8).into()
}

/// −ln P(letters | sound) from a pack's sorted table, if it is listed.
fn listed_cost(table: &[[u8; 4]], sound: u16, letters: &[char]) -> Option<f32> {
    let key = grapheme_key(sound, letters.iter().copied());
    let entry = word_at(table, table.partition_point(|&own| u32::from_le_bytes(own) < key));
    (entry >> 8 == key >> 8).then(|| f32::from(entry as u8) * COST_STEP)
}

/// A heuristic −ln P(letters | sound) for the Latin alphabet. It favours vowel letters for vowels, and
/// the `initial` of the sound's name. For other scripts it favours equal shares of letters.
fn guessed_cost(initial: char, is_vowel: bool, letters: &[char]) -> f32 {
    let Some((&first, rest)) = letters.split_first() else { return 7.0 };
    let is_other_class = |letter: char| {
        let is_either = matches!(letter, 'y' | 'w' | 'h') || !letter.is_ascii_alphabetic();
        !is_either && (letter != 'y' && is_vowel_letter(letter)) != is_vowel
    };
    // Silent letters mostly follow a vowel, as in `igh`; after a consonant they are mostly `e`.
    let further = |(&letter, count): (&char, u8)| match is_other_class(letter) {
        true if letter != 'e' => 2.8 + 0.1 * f32::from(count),
        _ => 2.2 + 0.1 * f32::from(count),
    };
    let own = match letters.iter().position(|&letter| letter == initial) {
        Some(0) => 0.5,
        Some(_) => 2.0,
        None => 2.5,
    };
    let others: f32 = rest.iter().zip(0..).map(further).sum();
    own + others + if is_other_class(first) { 5.0 } else { 0.0 }
}

impl Accent<'_> {
    /// Calls `visit` with the bytes of `word` that spell each of its `segments`. They are empty for a
    /// phone that has no letter of its own, as the `S` of *box*.
    pub fn spell(&self, word: &[u8], segments: &[u16], visit: &mut dyn FnMut(Range<usize>)) {
        let (mut letters, mut starts) = (['\0'; 63], [0u16; 63]);
        let places = letters.iter_mut().zip(&mut starts).zip(letters_of(word));
        let count = places.map(|((own, start), (at, letter))| (*own, *start) = (letter, at as u16));
        let count = count.count();
        let (table, mut classes) = (self.profile().graphemes, [('\0', false); 64]);
        for (class, &segment) in classes.iter_mut().zip(segments) {
            let initial = self.name(segment).chars().next().unwrap_or_default();
            *class = (small(initial), self.rules.is_vowel(segment));
        }
        let cost = |phone: usize, own: Range<usize>| {
            let (letters, &(initial, is_vowel)) = (letters.get(own)?, classes.get(phone)?);
            let listed =
                |letters| listed_cost(table, self.rules.plain(*segments.get(phone)?), letters);
            let guessed = |letters| guessed_cost(initial, is_vowel, letters);
            // An unlisted grapheme may be a listed letter plus silent ones, so credit it with what its
            // first letter saves.
            let first = letters.get(..1).filter(|_| letters.len() > 1);
            let saving = || Some((guessed(first?) - listed(first?)?).larger(0.0));
            Some(
                listed(letters)
                    .unwrap_or_else(|| UNLISTED + guessed(letters) - saving().unwrap_or(0.0)),
            )
        };
        let offset = |letter: usize| match letter {
            0 => 0,
            _ if letter < count => at(&starts, letter).into(),
            _ => word.len(),
        };
        match cut::cheapest(segments.len(), count, &cost).filter(|_| count > 0) {
            Some(cuts) => cuts.for_each(|own| visit(offset(own.start)..offset(own.end))),
            None => segments.iter().for_each(|_| visit(0..word.len())),
        }
    }

    /// Sets each slot's `letters` to the byte range that spells its phone, or else to a neighbour's range.
    pub(super) fn place_letters(&self, Sentence { text, slots, words }: &mut Sentence<'_, '_>) {
        let mut rest = slots.get_mut(1..).assured();
        while let Some(slots) = take(&mut rest, Slot::shares_pronunciation) {
            let word = at(words, slots.first().map(|slot| slot.word.into()).assured());
            let Some(spelling) = word.spelling(text) else { continue };
            let (segments, mut next) = (Slot::segments(slots), slots.iter_mut());
            self.spell(spelling, &segments, &mut |own| {
                let letters = [own.start, own.end].map(|at| word.span[0].wrapping_add(at as u16));
                next.next().map(|slot| slot.letters = letters).assured();
            });
            let has_letters = |own: &[u16; 2]| own[0] < own[1];
            let mut shared = slots.iter().map(|slot| slot.letters).find(has_letters);
            for slot in slots {
                shared = Some(slot.letters).filter(has_letters).or(shared);
                slot.letters = shared.unwrap_or(word.span);
            }
        }
    }

    /// Builds an empty slot, and then one for each letter of each judged word. A letter is not checked
    /// if the recogniser has no token for it, or if it is in an abbreviation such as `Mr`, which may be
    /// written out.
    pub(super) fn letter_slots<'s>(
        &self,
        Sentence { text, words, .. }: &Sentence<'_, '_>,
        tokens: &[u16],
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [Slot]> {
        let judged = (0..).zip(words.iter()).filter(|(_, word)| word.is_judged != 0);
        crate::error::ensure(
            judged.clone().all(|(_, own)| own.is_written != 0),
            Error::NoSpelling,
        )?;
        let letters = judged.flat_map(|(index, word)| {
            let start = word.span[0];
            let is_abbreviated = text::is_abbreviation(word.spelling(text).assured());
            letters_of(word.spelling(text).assured()).map(move |(at, letter)| {
                let (segment, at) = (inventory::letter(letter), start.wrapping_add(at as u16));
                let mut right = Accepted::default();
                right.accept(segment);
                if is_abbreviated || !tokens.contains(&segment) {
                    right.traits = Accepted::OPTIONAL | Accepted::INAUDIBLE;
                }
                Slot { segment, word: index, letters: [at; 2], right, ..Slot::default() }
            })
        });
        let slots = scratch.carve::<Slot>(letters.clone().count().saturating_add(1))?;
        let all = [Slot::default()].into_iter().chain(letters);
        slots.iter_mut().zip(all).for_each(|(slot, own)| *slot = own);
        Ok(slots)
    }

    /// The sound that a letter most likely spells, or else `?`.
    fn sound_spelt(&self, letter: u32, other_than: u16) -> u32 {
        let letter = char::from_u32(letter.wrapping_sub(FIRST_LETTER.into())).unwrap_or_default();
        let table = self.profile().graphemes;
        let cost = |sound: u16| {
            let name = self.name(sound).chars().map(small);
            let is_named = name.eq([letter]) || self.symbol(sound).letters == [letter, '\0', '\0'];
            let cost = if is_named { Some(0.0) } else { listed_cost(table, sound, &[letter]) };
            Some(((cost.filter(|&cost| cost < 1.5)? / COST_STEP) as u32, sound))
        };
        let best = self.sounds().filter(|&sound| sound != other_than).filter_map(cost).min();
        best.map_or(self.unnamed(), |(_, sound)| sound).into()
    }

    /// Derives each phone's posterior from those of its `letters`: P(right) and P(deleted) are the products
    /// over its letters, and its substitutes are pooled from theirs.
    pub(super) fn phones_from_letters(&self, slots: &mut [Slot], letters: &[Slot]) {
        for slot in slots {
            let [first, end] = match slot.segment {
                0 => [0, 1],
                _ => slot.letters.map(|at| {
                    1 + letters.get(1..).assured().partition_point(|own| own.letters[0] < at)
                }),
            };
            let own = letters.get(first..end).unwrap_or_default().iter().map(|own| own.said);
            let worst =
                own.clone().reduce(|worst, own| if own.kept < worst.kept { own } else { worst });
            let mut said =
                worst.unwrap_or(PhonePosterior { kept: 1.0, ..PhonePosterior::default() });
            if slot.segment != 0 && worst.is_some() {
                let kept: f32 = own.clone().map(|own| own.kept).product();
                let dropped: f32 = own.clone().map(|own| own.dropped).product();
                let first_said = own.clone().find(PhonePosterior::is_said).unwrap_or(said);
                let replaced = (1.0 - kept - dropped).larger(0.0);
                let (inserted, frame) =
                    (own.clone().map(|own| own.inserted).sum(), first_said.frame);
                let omitted = own.clone().map(|own| own.omitted).product();
                let mut instead = [SoundMass::default(); 6];
                let others = own.flat_map(|own| own.instead).filter(|other| other.mass > 0.0);
                others
                    .for_each(|other| SoundMass::add(&mut instead, other.sound as u16, other.mass));
                let named: f32 = instead.iter().map(|other| other.mass).sum();
                // If one letter of `th` or `ee` is missing, some other sound was said. Give that mass to
                // the catch-all sound.
                SoundMass::add(&mut instead, self.unnamed(), (replaced - named).larger(0.0));
                let scale = (replaced / named).smaller(1.0);
                instead.iter_mut().for_each(|other| other.mass *= scale);
                said = PhonePosterior {
                    kept,
                    dropped,
                    replaced,
                    omitted,
                    instead,
                    inserted,
                    frame,
                    ..said
                };
            }
            for other in said.instead.iter_mut().chain(&mut said.insertions) {
                if other.sound >= FIRST_LETTER.into() {
                    let is_told = other.mass > 0.02;
                    let own = is_told.then(|| self.sound_spelt(other.sound, slot.right.sounds[0]));
                    other.sound = own.unwrap_or(self.unnamed().into());
                }
            }
            slot.said = said;
        }
    }
}
