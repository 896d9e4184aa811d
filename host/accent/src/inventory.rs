//! The sounds of an accent, from the phones that its data are written in.

use crate::Tokens;
use crate::phones::{self, is_arpabet, pieces};
use rankle::coach::{self, Symbol};
use rankle_data::features::{ARPABET, Features, Manner, from_arpabet};
use rankle_data::rules::string;
use rankle_data::text::canonical;
use rankle_data::{Error, Result, ipa};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use unicode_normalization::char::is_combining_mark;

/// The maximum number of sounds in an accent.
const MOST_SOUNDS: usize = 500;
/// The marks of stress and of syllables in the IPA.
const PROSODY: [char; 4] = ['ˈ', 'ˌ', '.', '‿'];
/// Characters that a segment's name may not contain, since the notation reserves them.
const RESERVED: &str = "[]{}(),#_/*→<>∅?|\"\\";

/// Sounds, their variants, and other ways to write them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inventory {
    /// Maps each sound's name to its stress or tone digits, as `AH` to {0, 1, 2}.
    sounds: BTreeMap<String, BTreeSet<String>>,
    /// Maps each alternative spelling to its sound's name, or to `None` if the spelling is ignored.
    spellings: BTreeMap<String, Option<String>>,
}

/// A phone without its digits for stress or tone, and those digits.
fn split_digit(phone: &str) -> (&str, Option<String>) {
    match phone.trim_end_matches(|c: char| c.is_ascii_digit()) {
        plain if plain.is_empty() || plain == phone => (phone, None),
        plain => (plain, Some(phone[plain.len()..].to_owned())),
    }
}

/// A key that is equal for two spellings of one phone: with a tie bar or without, `g` or `ɡ`, `ʧ` or
/// `tʃ`.
fn loosely(phone: &str) -> String {
    let untied =
        phone.replace(ipa::TIES, "").replace('\u{32f}', "").replace('g', "ɡ").replace(':', "ː");
    ipa::LIGATURES.iter().fold(untied, |text, (ligature, letters)| text.replace(*ligature, letters))
}

fn can_name_a_sound(name: &str) -> bool {
    name.starts_with(|c: char| !"+-−".contains(c) && !is_combining_mark(c))
        && !name.contains(|c: char| RESERVED.contains(c) || c.is_control() || c.is_whitespace())
        && name.chars().count() <= 7
        && name != "0"
        && !coach::is_silent(name.as_bytes())
        && !coach::is_unnamed(name.as_bytes())
}

impl Inventory {
    /// Collects the sounds in `targets`, `heard` and `tokens`. If `targets` is empty or in ARPAbet, the
    /// inventory is the whole of ARPAbet.
    pub fn new<'a>(
        targets: impl Iterator<Item = &'a str> + Clone,
        heard: impl Iterator<Item = &'a str> + Clone,
        tokens: &Tokens,
    ) -> Result<Self> {
        let is_english =
            targets.clone().next().is_none() || is_arpabet(targets.clone().flat_map(pieces));
        let mut inventory = if is_english { Self::arpabet() } else { Self::default() };
        inventory.spellings.extend(PROSODY.map(|mark| (mark.to_string(), None)));
        let own = phones::distinct(targets);
        let given = tokens
            .list
            .iter()
            .filter_map(|(_, phone)| phone.clone())
            .filter(|phone| !phone.contains(' '));
        // A transcription adds a sound to the inventory only if it is valid IPA, unlike `err` or a typo,
        // and is not another spelling of a target's sound.
        let reads_all = is_english || coach::is_english(own.iter().map(|name| name.as_bytes()));
        let symbols: Vec<Symbol> = own.iter().map(|name| Symbol::whole(name.as_bytes())).collect();
        let is_new = |phone: &String| {
            let symbol = Symbol::whole(phone.as_bytes());
            Features::of(split_digit(phone).0).is_some()
                && !symbols.iter().any(|&own| symbol.may_write(own))
        };
        let others = phones::distinct(heard)
            .into_iter()
            .chain(given)
            .filter(|phone| !reads_all && is_new(phone));
        let mut names = BTreeMap::new();
        for phone in own.iter().cloned().chain(others) {
            let (plain, digit) = split_digit(&phone);
            let is_listed = !is_english || from_arpabet(&phone).is_some();
            if is_listed && can_name_a_sound(plain) && !inventory.spellings.contains_key(plain) {
                let name = names.entry(loosely(plain)).or_insert_with(|| plain.to_owned());
                inventory.sounds.entry(name.clone()).or_default().extend(digit);
            }
        }
        if !(1..=MOST_SOUNDS).contains(&inventory.sounds.len()) {
            return Err(Error::input(
                format!(
                    "the data have {} different phones, and an accent needs from 1 to {MOST_SOUNDS}",
                    inventory.sounds.len()
                ),
                "write phones in the IPA or in ARPAbet, with spaces between them and `|` between words",
            ));
        }
        for (token, phone) in &tokens.list {
            phone.iter().for_each(|phone| inventory.spell(token, phone));
        }
        Ok(inventory)
    }

    fn arpabet() -> Self {
        let mut inventory = Self::default();
        for (name, ipa, others) in ARPABET {
            let is_vowel =
                Features::of(name).is_some_and(|features| features.manner() == Manner::Vowel);
            inventory.sounds.insert(
                name.into(),
                if is_vowel { ["0", "1", "2"].map(String::from).into() } else { [].into() },
            );
            let spellings = others.split_whitespace().chain([ipa]);
            inventory
                .spellings
                .extend(spellings.map(|spelling| (spelling.into(), Some(name.into()))));
        }
        inventory.spellings.extend(["ː", "ˑ", "ʰ", "ʲ", "ʷ"].map(|mark| (mark.into(), None)));
        inventory
    }

    /// Registers a recogniser's token as another spelling of `phone`.
    fn spell(&mut self, token: &str, phone: &str) {
        let token = canonical(token).into_owned();
        let is_word = token.chars().count() <= 7
            && !phone.contains(' ')
            && token.starts_with(|c: char| !is_combining_mark(c))
            && !token
                .contains(|c: char| c.is_whitespace() || c.is_control() || "[]/,|∅?".contains(c));
        if is_word && !self.sounds.contains_key(split_digit(&token).0) {
            let (capitals, plain) = (phone.to_ascii_uppercase(), |name| split_digit(name).0);
            let sound = [phone, &capitals]
                .map(plain)
                .into_iter()
                .find(|name| self.sounds.contains_key(*name));
            self.spellings.insert(token, (phone != "-").then(|| sound.unwrap_or("?").to_owned()));
        }
    }

    /// The top of a rules file: the segments, their variants and their spellings.
    pub fn text(&self) -> String {
        let line = |key: &str, words: &mut dyn Iterator<Item = &str>| {
            format!("{} = {}\n", string(key), string(&words.collect::<Vec<_>>().join(" ")))
        };
        let spelt = |sound: Option<&str>| {
            let spellings = self.spellings.iter().filter(move |(_, own)| own.as_deref() == sound);
            spellings.map(|(spelling, _)| spelling.as_str()).collect::<Vec<_>>()
        };
        let sounds = || self.sounds.keys().map(String::as_str).chain(["?"]);
        let mut text = (line("segments", &mut sounds())
            + &line("ignore", &mut spelt(None).into_iter()))
            .replace("\"segments\"", "segments")
            .replace("\"ignore\"", "ignore");
        text += "\n[variants]\n";
        for (sound, digits) in self.sounds.iter().filter(|(_, digits)| !digits.is_empty()) {
            let variants: Vec<String> =
                digits.iter().map(|digit| format!("{sound}{digit}")).collect();
            text += &line(sound, &mut variants.iter().map(String::as_str));
        }
        text += "\n[spellings]\n";
        for sound in sounds().filter(|&sound| !spelt(Some(sound)).is_empty()) {
            let _ = write!(text, "{}", line(sound, &mut spelt(Some(sound)).into_iter()));
        }
        text
    }
}
