//! The phonetic features of segments in the IPA and in ARPAbet.
//!
//! They follow from each letter's place in the IPA's charts, and from its diacritics.

mod table;

pub use table::{Table, Value, sign};

use crate::text::quoted;
use crate::{Note, ipa};
use unicode_normalization::UnicodeNormalization;

/// A binary feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "these are the field's own names")]
pub enum Feature {
    Syllabic,
    Sonorant,
    Consonantal,
    Continuant,
    DelayedRelease,
    Lateral,
    Nasal,
    Strident,
    Voice,
    SpreadGlottis,
    ConstrictedGlottis,
    Labial,
    Round,
    Coronal,
    Anterior,
    Distributed,
    Dorsal,
    High,
    Low,
    Front,
    Back,
    Tense,
    Long,
    Rhotic,
    /// A diphthong with a front offglide, such as `aɪ`.
    Fronting,
    /// A diphthong with a back offglide, such as `aʊ`.
    Backing,
    /// A click.
    Velaric,
    Labiodental,
    /// A schwa.
    Reduced,
    /// Derived from other features when a table is built, as are `Central` and `AdvancedTongueRoot`.
    Approximant,
    Central,
    AdvancedTongueRoot,
}

use Feature::*;

/// A segment's features, as a bit set indexed by [`Feature`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u32);

/// Manner of articulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "these are the field's own names")]
pub enum Manner {
    Vowel,
    Stop,
    Affricate,
    Fricative,
    Nasal,
    Liquid,
    Glide,
}

/// The features of each place of articulation (column of [`CONSONANTS`]), from bilabial to glottal.
const PLACES: [&[Feature]; 12] = [
    &[Labial],
    &[Labial, Labiodental],
    &[Coronal, Anterior, Distributed],
    &[Coronal, Anterior],
    &[Coronal, Distributed],
    &[Coronal],
    &[Coronal, Distributed, Dorsal, High, Front],
    &[Dorsal, High, Front],
    &[Dorsal, High, Back],
    &[Dorsal, Back],
    &[Low, Back],
    &[],
];

/// The IPA consonant chart, as (letters, manner features) per row. Each pair is a voiceless and a voiced
/// letter, with `.` for none. The columns are bilabial, labiodental, dental, alveolar, postalveolar,
/// retroflex, alveolo-palatal, palatal, velar, uvular, pharyngeal and glottal.
const CONSONANTS: [(&str, &[Feature]); 9] = [
    ("pb .. .. td .. ʈɖ ȶȡ cɟ kɡ qɢ ʡ. ʔ.", &[Consonantal]),
    (".ɓ .. .. .ɗ .. .. .. .ʄ .ɠ .ʛ .. ..", &[Consonantal, ConstrictedGlottis]),
    ("ʘ. .. ǀ. ǃ. .. .. .. ǂ. .. .. .. ..", &[Consonantal, Velaric]),
    (".m .ɱ .. .n .. .ɳ .ȵ .ɲ .ŋ .ɴ .. ..", &[Consonantal, Sonorant, Nasal]),
    ("ɸβ fv θð sz ʃʒ ʂʐ ɕʑ çʝ xɣ χʁ ħʕ hɦ", &[Consonantal, Continuant]),
    (".. .. .. ɬɮ .. .. .. .. .. .. .. ..", &[Consonantal, Continuant, Lateral]),
    (".. .. .. .l .. .ɭ .. .ʎ .ʟ .. .. ..", &[Consonantal, Sonorant, Continuant, Lateral]),
    (".ʙ .ⱱ .. .r .. .ɽ .. .. .. .ʀ .. ..", &[Consonantal, Sonorant, Continuant, Rhotic]),
    (".. .ʋ .. .ɹ .. .ɻ .. .j .ɰ .. .. ..", &[Sonorant, Continuant]),
];

/// The IPA vowel chart, as (letters, height features): front, central and back pairs of unrounded, rounded.
const VOWELS: [(&str, &[Feature]); 7] = [
    ("iy ɨʉ ɯu", &[High, Tense]),
    ("ɪʏ ᵻᵿ .ʊ", &[High]),
    ("eø ɘɵ ɤo", &[Tense]),
    (".. ə. ..", &[Reduced]),
    ("ɛœ ɜɞ ʌɔ", &[]),
    ("æɶ ɐ. .ɒ", &[Low]),
    (".. a. ɑ.", &[Low, Tense]),
];

/// Letters outside the charts, as (letter, base letter, features added, features removed).
const DERIVED: [(char, char, &[Feature], &[Feature]); 13] = [
    ('g', 'ɡ', &[], &[]),
    ('w', 'ɰ', &[Labial, Round], &[]),
    ('ʍ', 'ɰ', &[Labial, Round], &[Voice]),
    ('ɥ', 'j', &[Labial, Round], &[]),
    ('ɫ', 'l', &[Dorsal, Back], &[]),
    ('ɾ', 'r', &[], &[Continuant]),
    ('ɺ', 'ɾ', &[Lateral], &[]),
    ('ǁ', 'ǃ', &[Lateral], &[]),
    ('ɧ', 'ʃ', &[Dorsal, High, Back], &[Strident]),
    ('ʜ', 'ħ', &[ConstrictedGlottis], &[]),
    ('ʢ', 'ʕ', &[ConstrictedGlottis], &[]),
    ('ɚ', 'ə', &[Rhotic], &[]),
    ('ɝ', 'ɜ', &[Rhotic], &[]),
];

/// Diacritics, as (characters, features added, features removed).
const DIACRITICS: [(&str, &[Feature], &[Feature]); 18] = [
    ("ʰʱ\u{324}", &[SpreadGlottis], &[]),
    ("ʼˀ\u{330}\u{348}", &[ConstrictedGlottis], &[]),
    ("ʷᶣ", &[Labial, Round], &[]),
    ("ˡ", &[Lateral], &[]),
    ("\u{33c}", &[Labial], &[]),
    ("ʲᶣ", &[Dorsal, High, Front], &[Back]),
    ("ˠ\u{334}", &[Dorsal, High, Back], &[Front]),
    ("ˤˁ", &[Low, Back], &[High]),
    ("ː:", &[Long], &[]),
    ("˞", &[Rhotic], &[]),
    ("\u{303}ᵐᶬⁿᶯᶮᵑᶰ", &[Nasal], &[]),
    ("\u{325}\u{30a}", &[], &[Voice]),
    ("\u{32c}", &[Voice], &[]),
    ("\u{329}\u{30d}", &[Syllabic], &[]),
    ("\u{32f}", &[], &[Syllabic]),
    ("\u{318}", &[Tense], &[]),
    ("\u{319}", &[], &[Tense]),
    ("\u{308}", &[], &[Front, Back]),
];

/// (Diacritic, [feature that the letter must have, feature that it must lack], features added, features
/// removed).
type PlacedDiacritic = (char, [Feature; 2], &'static [Feature], &'static [Feature]);

/// Diacritics whose effect depends on the features of the base letter. The first matching entry applies.
const PLACED_DIACRITICS: [PlacedDiacritic; 8] = [
    // Dental, on a coronal and on a labial.
    ('\u{32a}', [Coronal, Dorsal], &[Anterior, Distributed], &[]),
    ('\u{32a}', [Labial, Syllabic], &[Labiodental], &[]),
    // Retracted, apical, laminal and advanced.
    ('\u{320}', [Anterior, Syllabic], &[Distributed], &[Anterior]),
    ('\u{33a}', [Coronal, Dorsal], &[], &[Distributed]),
    ('\u{33b}', [Coronal, Dorsal], &[Distributed], &[]),
    ('\u{31f}', [Back, Syllabic], &[Front], &[Back]),
    // A lowered fricative is an approximant, and a raised approximant is a fricative.
    ('\u{31e}', [Continuant, Sonorant], &[Sonorant], &[Strident]),
    ('\u{31d}', [Continuant, Syllabic], &[Consonantal], &[Sonorant]),
];

/// (ARPAbet phone, its IPA symbol, other space-separated symbols used for it in English transcriptions).
pub const ARPABET: [(&str, &str, &str); 39] = [
    ("AA", "ɑ", "a ɒ"),
    ("AE", "æ", ""),
    ("AH", "ə", "ʌ ɐ AX"),
    ("AO", "ɔ", ""),
    ("AW", "aʊ", "a͡ʊ"),
    ("AY", "aɪ", "a͡ɪ"),
    ("EH", "ɛ", "e"),
    ("ER", "ɝ", "ɚ ɜ ə˞ AXR"),
    ("EY", "eɪ", "e͡ɪ"),
    ("IH", "ɪ", "ᵻ IX"),
    ("IY", "i", ""),
    ("OW", "oʊ", "o əʊ o͡ʊ"),
    ("OY", "ɔɪ", "ɔ͡ɪ"),
    ("UH", "ʊ", ""),
    ("UW", "u", "ʉ UX"),
    ("B", "b", ""),
    ("CH", "tʃ", "t͡ʃ ʧ"),
    ("D", "d", ""),
    ("DH", "ð", ""),
    ("F", "f", ""),
    ("G", "ɡ", "g"),
    ("HH", "h", "ɦ HV"),
    ("JH", "dʒ", "d͡ʒ ʤ"),
    ("K", "k", "kʰ"),
    ("L", "l", "ɫ EL"),
    ("M", "m", "EM"),
    ("N", "n", "EN NX"),
    ("NG", "ŋ", "ENG"),
    ("P", "p", "pʰ"),
    ("R", "ɹ", "r"),
    ("S", "s", ""),
    ("SH", "ʃ", ""),
    ("T", "t", "tʰ ɾ DX"),
    ("TH", "θ", ""),
    ("V", "v", ""),
    ("W", "w", ""),
    ("Y", "j", ""),
    ("Z", "z", ""),
    ("ZH", "ʒ", ""),
];

/// The IPA symbol for an ARPAbet phone, ignoring any stress digit: `AE1` gives `æ`.
pub fn from_arpabet(phone: &str) -> Option<&'static str> {
    let plain = phone.strip_suffix(['0', '1', '2']).unwrap_or(phone);
    ARPABET.iter().find(|(name, ..)| *name == plain).map(|&(_, ipa, _)| ipa)
}

/// Finds `letter` in `chart`: (its row's features, its column, whether it is voiced or rounded).
fn locate<'c>(
    chart: &[(&str, &'c [Feature])],
    letter: char,
) -> Option<(&'c [Feature], usize, bool)> {
    chart.iter().find_map(|&(letters, features)| {
        let at = letters.chars().position(|other| other == letter && letter.is_alphabetic())?;
        Some((features, at / 3, at % 3 == 1))
    })
}

/// A segment of the IPA or of ARPAbet in decomposed IPA: one character for each letter and each diacritic.
fn decomposed(segment: &str) -> String {
    let segment = match segment {
        "AH1" | "AH2" => "ʌ",
        "ER0" => "ɚ",
        _ => from_arpabet(segment).unwrap_or(segment),
    };
    // Recompose `ç`, which NFD decomposes but which is a letter of the IPA.
    let parts = ipa::split_ligatures(segment.nfd().collect::<String>().replace("c\u{327}", "ç"));
    // In a consonant, read a typed apostrophe as the ejective mark `ʼ`.
    match parts.starts_with(|c| ipa::is_letter(c) && !ipa::is_vowel(c)) {
        true => parts.replace(['\'', '’'], "ʼ"),
        false => parts,
    }
}

/// The marks of a segment that stand for none of its features, such as those of tone and stress.
fn unfeatured_marks(segment: &str) -> String {
    if from_arpabet(segment).is_some() {
        return segment.matches(char::is_numeric).collect();
    }
    let parts = decomposed(segment);
    let letters = Features::of_letters(&parts).unwrap_or_default();
    let is_featured =
        |c: char| ipa::is_letter(c) || ipa::TIES.contains(&c) || letters.marked(c).is_some();
    parts.chars().filter(|&c| !is_featured(c)).collect()
}

/// Whether `text` must be several segments: it has a consonant before a vowel (`pa`), or a vowel before a
/// consonant other than a glide or liquid (`at`, but not `aj`). A `y` after a consonant may be a glide.
pub fn is_several(text: &str) -> bool {
    let parts = decomposed(text);
    let letters = parts.chars().filter_map(|c| Some((c, Features::of_letter(c)?.manner())));
    Vec::from_iter(letters).windows(2).any(|pair| match [pair[0], pair[1]] {
        [(_, Manner::Vowel | Manner::Glide), (_, Manner::Vowel)] | [_, ('y', _)] => false,
        [(_, Manner::Vowel), (_, next)] => !matches!(next, Manner::Glide | Manner::Liquid),
        [_, (_, next)] => next == Manner::Vowel,
    })
}

/// Warnings about segments whose built-in features may be wrong: digraphs, and unrecognised diacritics.
pub fn doubts(table: &Table) -> Vec<Note> {
    match table.is_built_in {
        true => digraphs(table).into_iter().chain(unread_marks(table)).collect(),
        false => Vec::new(),
    }
}

/// A warning about marks that stand for no feature, other than those of tone and stress.
fn unread_marks(table: &Table) -> Option<Note> {
    let has_some = |name: &&String| !unfeatured_marks(name).chars().all(ipa::is_prosodic);
    let names: Vec<String> = table.segments.iter().filter(has_some).map(|it| quoted(it)).collect();
    let text = format!(
        "the built-in features pass over a mark in {}; if it tells two sounds apart, give features of your own",
        names.join(", ")
    );
    (!names.is_empty()).then(|| Note::doubt(text))
}

/// A warning about digraphs such as `sh`, which are no IPA.
fn digraphs(table: &Table) -> Option<Note> {
    let is_digraph = |name: &&String| {
        let is_spelling = name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_lowercase());
        is_spelling
            && !name.starts_with(ipa::is_vowel)
            && (name.ends_with(['h', 'y']) || ["ng", "sz", "cz", "rz"].contains(&name.as_str()))
    };
    let digraphs = table.segments.iter().filter(is_digraph);
    let digraphs: Vec<String> = digraphs.map(|name| format!("`{name}`")).collect();
    let text = format!(
        "the built-in features take each letter of {} for a sound of the IPA; write such segments in the IPA, or give features of your own",
        digraphs.join(", ")
    );
    (!digraphs.is_empty()).then(|| Note::doubt(text))
}

impl Features {
    /// The features of a segment, if all its letters are the IPA's or it is a phone of ARPAbet.
    pub fn of(segment: &str) -> Option<Self> {
        let parts = decomposed(segment);
        let letters = Self::of_letters(&parts)?;
        // In a diphthong, the non-syllabic mark belongs to one letter and not to the whole.
        let is_one_letter = parts.chars().find_map(Self::of_letter) == Some(letters);
        let marks = parts.chars().filter(|&mark| is_one_letter || mark != '\u{32f}');
        Some(marks.fold(letters, |features, mark| {
            let change = letters.marked(mark);
            change.map_or(features, |[more, fewer]| features.with(more).without(fewer))
        }))
    }

    /// The features of the letters in `parts` together, without their diacritics.
    fn of_letters(parts: &str) -> Option<Self> {
        let mut letters = parts.chars().filter(|&c| ipa::is_letter(c));
        let first = Self::of_letter(letters.next()?)?;
        letters.try_fold(first, |before, next| {
            // After a consonant, `y` is the Americanists' palatal glide.
            let next = if next == 'y' && before.has(Consonantal) { 'j' } else { next };
            Some(before.then(Self::of_letter(next)?))
        })
    }

    /// [features added, features removed] by the diacritic `mark` on this letter. `None` if it has no effect.
    fn marked(self, mark: char) -> Option<[&'static [Feature]; 2]> {
        let general = DIACRITICS.iter().find(|(marks, ..)| marks.contains(mark));
        let mut placed = PLACED_DIACRITICS
            .iter()
            .filter(|&&(own, [had, lacked], ..)| own == mark && self.has(had) && !self.has(lacked));
        let general = general.map(|&(_, more, fewer)| [more, fewer]);
        general.or_else(|| placed.next().map(|&(_, _, more, fewer)| [more, fewer]))
    }

    fn of_letter(letter: char) -> Option<Self> {
        if let Some((_, base, more, fewer)) = DERIVED.iter().find(|(own, ..)| *own == letter) {
            return Some(Self::of_letter(*base)?.with(more).without(fewer));
        }
        if let Some((height, column, is_rounded)) = locate(&VOWELS, letter) {
            let vowel = Self::default().with(&[Syllabic, Sonorant, Continuant, Voice, Dorsal]);
            let vowel = vowel.with(height).with([&[Front][..], &[], &[Back]][column]);
            return Some(
                vowel.with_if(is_rounded, &[Labial, Round]).with_if(letter == 'ɐ', &[Reduced]),
            );
        }
        let (manner, place, is_voiced) = locate(&CONSONANTS, letter)?;
        let consonant =
            Self::default().with(manner).with(PLACES[place]).with_if(is_voiced, &[Voice]);
        let consonant = consonant
            .with_if("szʃʒʂʐɕʑ".contains(letter), &[Strident])
            .with_if("ɹɻ".contains(letter), &[Rhotic])
            .with_if("hɦ".contains(letter), &[SpreadGlottis])
            .with_if(letter == 'ʔ', &[ConstrictedGlottis]);
        Some(if PLACES[place].is_empty() { consonant.without(&[Consonantal]) } else { consonant })
    }

    /// The features of a two-letter segment that begins as `self` and ends as `next`: a diphthong, an
    /// affricate, a secondary articulation or a double articulation.
    fn then(self, next: Self) -> Self {
        let [is_glottal, ends_glottal] =
            [self, next].map(|own| !own.has(Consonantal) && !own.has(Sonorant));
        let is_obstruent = |own: Self| own.has(Consonantal) && !own.has(Sonorant);
        match (self.manner(), next.manner()) {
            (Manner::Vowel, _) if self == next => self.with(&[Long]),
            (Manner::Vowel, _) => {
                let end =
                    self.with_if(next.has(Front), &[Fronting]).with_if(next.has(Back), &[Backing]);
                end.with_if(next.has(Rhotic), &[Rhotic]).with(&[Tense])
            }
            (Manner::Glide, Manner::Vowel) => next,
            _ if self == next => self.with(&[Long]),
            // A glottal adds only its laryngeal feature: `kh` is read as `kʰ`, and `ʔm` as `ˀm`.
            _ if ends_glottal => self.with_those_of(next, &[SpreadGlottis, ConstrictedGlottis]),
            _ if is_glottal => next.with_those_of(self, &[SpreadGlottis, ConstrictedGlottis]),
            // A following glide is a secondary articulation: `kw` is read as `kʷ`, and `tj` as `tʲ`.
            (_, Manner::Glide) if next.has(Round) && next.has(Back) => self.with(&[Labial, Round]),
            (_, Manner::Glide) if next.has(Front) => {
                let palatal = self.with(&[Dorsal, High, Front]).without(&[Back]);
                palatal.with_those_of(next, &[Labial, Round])
            }
            // A nasal before an obstruent is prenasalisation: `mb` is read as `ᵐb`.
            (Manner::Nasal, _) if is_obstruent(next) => next.with(&[Nasal]),
            (Manner::Stop, Manner::Fricative) => {
                next.with(&[DelayedRelease]).without(&[Continuant]).with_those_of(self, &[Nasal])
            }
            (_, Manner::Liquid | Manner::Glide) if is_obstruent(self) => {
                self.with_those_of(next, &[Lateral, Rhotic])
            }
            _ => Self(self.0 | next.0),
        }
    }

    fn with(self, features: &[Feature]) -> Self {
        Self(features.iter().fold(self.0, |bits, &feature| bits | 1 << feature as u32))
    }

    fn with_if(self, condition: bool, features: &[Feature]) -> Self {
        if condition { self.with(features) } else { self }
    }

    /// Adds each of `features` that `other` has.
    fn with_those_of(self, other: Self, features: &[Feature]) -> Self {
        Self(self.0 | other.0 & Self::default().with(features).0)
    }

    fn without(self, features: &[Feature]) -> Self {
        Self(self.0 & !Self::default().with(features).0)
    }

    /// Whether it has `feature`.
    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// The value (+, − or unspecified) of `feature`. `segment` is the spelling that `self` came from.
    ///
    /// Central vowels are [+back], as in most textbooks. `anterior` and `distributed` are specified only for
    /// coronals, and `tense` only for vowels that are non-low or have a tongue-root diacritic. A vowel is
    /// [+atr] if it is [+tense], and otherwise [−atr].
    fn value(self, feature: Feature, segment: &str) -> Value {
        let is_vowel = self.has(Syllabic) && !self.has(Consonantal);
        let is_vocalic = self.has(Sonorant) && self.has(Dorsal) && !self.has(Consonantal);
        let is_central = is_vocalic && !self.has(Front) && !self.has(Back);
        let has_root = is_vowel && (!self.has(Low) || segment.contains(['\u{318}', '\u{319}']));
        match feature {
            Anterior | Distributed if !self.has(Coronal) => None,
            Tense if !has_root => None,
            AdvancedTongueRoot => is_vowel.then_some(has_root && self.has(Tense)),
            Approximant => Some(self.has(Sonorant) && (self.has(Continuant) || !self.has(Nasal))),
            Central => Some(is_central),
            Back => Some(self.has(Back) || is_central),
            _ => Some(self.has(feature)),
        }
    }

    /// Its manner of articulation.
    pub fn manner(self) -> Manner {
        match [Syllabic, Sonorant, Continuant, DelayedRelease].map(|feature| self.has(feature)) {
            [true, ..] => Manner::Vowel,
            [_, true, ..] if self.has(Nasal) => Manner::Nasal,
            [_, true, ..] if self.has(Lateral) || self.has(Rhotic) => Manner::Liquid,
            [_, true, ..] => Manner::Glide,
            [_, _, true, _] => Manner::Fricative,
            [.., true] => Manner::Affricate,
            _ => Manner::Stop,
        }
    }

    /// A bit vector whose Hamming distance is small between sounds that are easily confused.
    ///
    /// Height and backness count only in vowels and glides, since one change of a consonant's place would
    /// otherwise flip five bits. Syllabic, nasal and rhotic have two bits each, and so count double.
    pub fn likeness(self) -> u32 {
        let heard = match self.has(Consonantal) {
            true => self.without(&[High, Front, Back, Anterior]),
            false => self.without(&[Labial, Anterior]),
        };
        let heard = heard.without(&[Labiodental, Reduced]);
        let doubled = [Syllabic, Nasal, Rhotic].into_iter().zip(29..);
        doubled.fold(heard.0, |bits, (feature, bit)| bits | u32::from(self.has(feature)) << bit)
    }
}
