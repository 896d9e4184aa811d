//! The sounds that a recogniser's tokens, and a transcription, stand for.

use super::Accent;
use crate::error::ensure;
use crate::generate::Rules;
use crate::names::Names;
use crate::{Error, Result};

/// What recognisers call their blank, a pause, the edges of words and sentences, and a stop's closure.
const SILENT: &str = "- | _ ε blank <blank> [blank] <ctc_blank> <blk> <b> <eps> <pad> [pad] <wb> <space> ▁ \
    <s> </s> <sos> <eos> <sos/eos> sil sp <sil> pau epi h# bcl dcl gcl pcl tcl kcl";

/// A token for two sounds, such as `ɑɹ`, has a number from here on: theirs, as two digits in `BASE`.
const FIRST_PAIR: u16 = Rules::MOST_LISTED as u16 + 2;
const BASE: u16 = 247;

/// The two sounds of a token, if it has two.
#[inline(always)]
pub(super) fn pair(token: u16) -> Option<[u16; 2]> {
    token.checked_sub(FIRST_PAIR).map(|digits| [digits / BASE, digits % BASE])
}

impl Accent<'_> {
    /// What a recogniser means by `token`: 0 for its blank, a pause or a diacritic; a sound; a higher
    /// number for two sounds; or [`Accent::unnamed`] for anything else.
    pub fn token(&self, token: &[u8]) -> u16 {
        let (mut sounds, mut count, unnamed) = ([0; 2], 0usize, self.unnamed());
        self.each_sound(token, &mut |sound| {
            sounds.get_mut(count).into_iter().for_each(|place| *place = sound);
            count = count.saturating_add(1);
        });
        match (count, sounds) {
            (0 | 1, [sound, _]) => sound,
            (2, [first @ ..BASE, second @ ..BASE]) if !sounds.contains(&unnamed) => {
                FIRST_PAIR + first * BASE + second
            }
            _ => unnamed,
        }
    }

    /// Writes what each of a recogniser's tokens means, for [`Speech::Frames`](super::Speech::Frames).
    pub fn tokens(&self, tokens: &dyn Names, sounds: &mut [u16]) -> Result<()> {
        ensure(tokens.count() == sounds.len(), Error::BadShape)?;
        let sound = |index: usize| self.token(tokens.name(index));
        ensure((0..sounds.len()).any(|index| sound(index) == 0), Error::NoBlank)?;
        sounds.iter_mut().enumerate().for_each(|(index, slot)| *slot = sound(index));
        Ok(())
    }

    /// Whether `token` is one that [`Accent::token`] can give.
    pub(super) fn is_token(&self, token: u16) -> bool {
        let is_sound = |sound: u16| usize::from(sound) <= self.rules.segments();
        pair(token).map_or(is_sound(token), |sounds| sounds.into_iter().all(is_sound))
    }

    /// What a recogniser with these `tokens` gives for a segment that is said right: its sound, or the
    /// nearest that it has. Many fold `ZH` into `SH`, or write a diphthong as two vowels.
    pub(super) fn audible(&self, segment: u16, tokens: &[u16]) -> u16 {
        let sound = self.rules.plain(segment);
        if sound == 0 || tokens.is_empty() || tokens.contains(&sound) {
            return sound;
        }
        let listener = self.listener();
        let own = listener.features(sound);
        let others =
            tokens.iter().copied().filter(|&other| own != 0 && listener.features(other) != 0);
        others.min_by_key(|&other| (own ^ listener.features(other)).count_ones()).unwrap_or(sound)
    }

    /// The sound that is spelt so, whatever its digits for stress or tone, or 0 for silence.
    fn known(&self, token: &[u8]) -> Option<u16> {
        let digits = token.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let plain = token.get(..token.len() - digits).filter(|_| digits > 0);
        if let Some(segment) = self.segment(token).or_else(|| self.segment(plain?)) {
            return Some(self.rules.plain(segment));
        }
        let mut silent = SILENT.as_bytes().split(|&byte| byte == b' ');
        let is_silent = matches!(token, [] | [0xcc, _] | [0xcd, ..0xb0])
            || silent.any(|name| name.eq_ignore_ascii_case(token));
        is_silent.then_some(0)
    }

    /// Calls `visit` with each sound of a transcription.
    pub(super) fn each_sound(&self, text: &[u8], visit: &mut dyn FnMut(u16)) {
        let mut visit = |sound: u16| {
            if sound != 0 {
                visit(sound)
            }
        };
        for piece in text.split(|byte| byte.is_ascii_whitespace() || *byte == b'|') {
            if let Some(sound) = self.known(piece) {
                visit(sound);
            } else if matches!(piece, [b'A'..=b'Z' | b'<', ..] | [b'[', b'A'..=b'Z', ..]) {
                visit(self.unnamed());
            } else {
                // Segments that touch, as in the IPA. A run of anything else is one sound.
                let (mut at, mut was_known) = (0, true);
                while at < piece.len() {
                    let (len, segment) = self.rules.next(piece, at).unwrap_or((0, 0));
                    let is_mark =
                        matches!(piece.get(at), Some(0xcc | 0xcd | 0x80..0xc0 | b'0'..=b'9'));
                    visit(if len == 0 && was_known && !is_mark {
                        self.unnamed()
                    } else {
                        self.rules.plain(segment)
                    });
                    (at, was_known) = (at + len.max(1), len > 0);
                }
            }
        }
    }
}
