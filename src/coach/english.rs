//! The phonemes of English in ARPAbet, TIMIT's set and the IPA, its weak forms, and learners' classic errors.

use super::symbols::{Symbol, mark};

macro_rules! phonemes {
    ($($name:ident $ipa:literal)*) => {
        /// A phoneme of English by its name in ARPAbet, or one of the two allophones that stand for
        /// more than one phoneme: the flap `DX` and the glottal stop `Q`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, clippy::upper_case_acronyms, reason = "these are ARPAbet's names")]
        pub enum Phoneme { $($name),* }

        impl Phoneme {
            /// Each phoneme, with its name in ARPAbet and in the IPA. Vowels come first.
            pub const ALL: &[(Self, &str, &str)] = &[$((Self::$name, stringify!($name), $ipa)),*];

            fn of_plain_arpabet(name: &[u8]) -> Option<Self> {
                $(const $name: &[u8] = stringify!($name).as_bytes();)*
                match name {
                    $($name => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

phonemes! {
    AA "ɑ" AE "æ" AH "ə" AO "ɔ" AW "aʊ" AY "aɪ" EH "ɛ" ER "ɝ" EY "eɪ" IH "ɪ" IY "i" OW "oʊ" OY "ɔɪ" UH "ʊ" UW "u"
    B "b" CH "tʃ" D "d" DH "ð" F "f" G "ɡ" HH "h" JH "dʒ" K "k" L "l" M "m" N "n" NG "ŋ" P "p" R "ɹ" S "s"
    SH "ʃ" T "t" TH "θ" V "v" W "w" Y "j" Z "z" ZH "ʒ" DX "ɾ" Q "ʔ"
}

use Phoneme::*;

/// Words that natives reduce within a sentence, each in its strong form.
const WEAK: [(&str, &[Phoneme]); 24] = [
    ("a", &[EY]),
    ("am", &[AE, M]),
    ("an", &[AE, N]),
    ("and", &[AE, N, D]),
    ("and", &[AH, N, D]),
    ("are", &[AA, R]),
    ("as", &[AE, Z]),
    ("at", &[AE, T]),
    ("can", &[K, AE, N]),
    ("for", &[F, AO, R]),
    ("had", &[HH, AE, D]),
    ("has", &[HH, AE, Z]),
    ("have", &[HH, AE, V]),
    ("her", &[HH, ER]),
    ("him", &[HH, IH, M]),
    ("his", &[HH, IH, Z]),
    ("or", &[AO, R]),
    ("than", &[DH, AE, N]),
    ("that", &[DH, AE, T]),
    ("the", &[DH, IY]),
    ("them", &[DH, EH, M]),
    ("to", &[T, UW]),
    ("was", &[W, AA, Z]),
    ("you", &[Y, UW]),
];

impl Phoneme {
    /// The number of phonemes in [`Phoneme::ALL`].
    pub const COUNT: usize = Self::ALL.len();

    /// Parses an ARPAbet or TIMIT phone name, in any letter case and with or without a stress digit.
    pub fn of_arpabet(name: &[u8]) -> Option<Self> {
        let name = if let [plain @ .., b'0'..=b'2'] = name { plain } else { name };
        let mut capitals = [0; 4];
        capitals.iter_mut().zip(name).for_each(|(big, byte)| *big = byte.to_ascii_uppercase());
        match capitals.get(..name.len())? {
            b"AX" | b"AX-H" => Some(AH),
            b"AXR" => Some(ER),
            b"IX" => Some(IH),
            b"UX" => Some(UW),
            b"EL" => Some(L),
            b"EM" => Some(M),
            b"EN" | b"NX" => Some(N),
            b"ENG" => Some(NG),
            b"HV" => Some(HH),
            b"WH" => Some(W),
            name => Self::of_plain_arpabet(name),
        }
    }

    /// The English phoneme that an IPA `symbol` writes, allophones included: both `ə` and `ʌ` give `AH`.
    pub fn of_symbol(symbol: Symbol) -> Option<Self> {
        let [first, second, '\0'] = symbol.letters else { return None };
        let has = |marks: u16| symbol.marks & marks != 0;
        Some(match (first, second) {
            ('ə', '\0') if has(mark::RHOTIC) => ER,
            ('ɹ', '\0') if has(mark::SYLLABIC) => ER,
            ('ɜ', '\0' | 'ɹ') => ER,
            ('e', '\0') if has(mark::LONG) => EY,
            ('a' | 'ɑ' | 'æ', 'ʊ') => AW,
            ('a' | 'ɑ' | 'ʌ', 'ɪ') => AY,
            ('e' | 'ɛ', 'ɪ') => EY,
            ('o' | 'ə' | 'ɔ', 'ʊ') | ('o', '\0') => OW,
            ('ɔ' | 'o', 'ɪ') => OY,
            ('t', 'ʃ') => CH,
            ('d', 'ʒ') => JH,
            (_, '\0') => return Self::of_letter(first),
            _ => return None,
        })
    }

    fn of_letter(letter: char) -> Option<Self> {
        Some(match letter {
            'ɑ' | 'a' | 'ɒ' => AA,
            'æ' => AE,
            'ə' | 'ʌ' | 'ɐ' | 'ɘ' => AH,
            'ɔ' => AO,
            'ɛ' | 'e' => EH,
            'ɪ' | 'ᵻ' | 'ɨ' => IH,
            'i' => IY,
            'ʊ' | 'ᵿ' => UH,
            'u' | 'ʉ' => UW,
            'ð' => DH,
            'ɡ' | 'ɟ' => G,
            'h' | 'ɦ' | 'ç' => HH,
            'c' => K,
            'ʎ' => L,
            'ɱ' => M,
            'ɲ' => N,
            'ŋ' => NG,
            'ɹ' | 'ɻ' => R,
            'ʃ' => SH,
            'θ' => TH,
            'ʍ' => W,
            'j' => Y,
            'ʒ' => ZH,
            'ɾ' => DX,
            'ʔ' => Q,
            'q' | 'y' => return None,
            _ => return Self::of_plain_arpabet(&[u8::try_from(letter).ok()?.to_ascii_uppercase()]),
        })
    }

    /// Parses a segment's name: as ARPAbet if it starts with a capital, and otherwise as IPA.
    pub fn of_name(name: &[u8]) -> Option<Self> {
        match name {
            [b'A'..=b'Z', ..] => Self::of_arpabet(name),
            _ => Self::of_symbol(Symbol::whole(name)),
        }
    }

    /// Its usual symbol in the IPA.
    pub fn ipa(self) -> &'static str {
        Self::ALL.get(self as usize).map_or("", |&(.., ipa)| ipa)
    }

    /// Whether it is a vowel.
    pub const fn is_vowel(self) -> bool {
        (self as u8) < B as u8
    }

    /// The two phonemes that a recogniser may write for a diphthong, an affricate or `ER`.
    pub(super) const fn halves(self) -> Option<[Self; 2]> {
        Some(match self {
            AW => [AA, UH],
            AY => [AA, IH],
            EY => [EH, IH],
            OW => [AH, UH],
            OY => [AO, IH],
            ER => [AH, R],
            CH => [T, SH],
            JH => [D, ZH],
            _ => return None,
        })
    }

    /// The substitutes that learners of English commonly say for this phoneme, such as S, T and F for TH.
    pub const fn classic_errors(self) -> &'static [Self] {
        match self {
            TH => &[S, T, F],
            DH => &[D, Z],
            R => &[L, W],
            L => &[R, N, W],
            V => &[W, B, F],
            W => &[V],
            Z => &[S, JH],
            S => &[SH],
            SH => &[S, CH],
            CH => &[SH],
            JH => &[Y, ZH, CH],
            ZH => &[SH, JH],
            Y => &[JH],
            F => &[P],
            P => &[B, F],
            B => &[P, V],
            D => &[T],
            G => &[K],
            N => &[L, NG],
            NG => &[N],
            IH => &[IY],
            IY => &[IH],
            AE => &[EH, AA],
            EH => &[AE],
            UH => &[UW],
            UW => &[UH],
            AH => &[AA],
            EY => &[EH],
            OW => &[AO],
            AO => &[OW],
            ER => &[AH],
            _ => &[],
        }
    }
}

/// Whether a word has a weak form. Without its `spelling`, its phonemes decide, so *two* passes for *to*.
pub(super) fn is_weak(
    spelling: Option<&[u8]>,
    phonemes: impl Iterator<Item = Option<Phoneme>> + Clone,
) -> bool {
    WEAK.iter().any(|(word, strong)| match spelling {
        Some(spelling) => spelling.eq_ignore_ascii_case(word.as_bytes()),
        None => phonemes.clone().eq(strong.iter().copied().map(Some)),
    })
}
