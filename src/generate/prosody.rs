//! Syllables and feet: how segments make a syllable, and the place of a syllable in its foot.

/// The part of its syllable that the latest segment is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Constituent {
    /// The consonants after the nucleus. A word starts here too, as if after a closed syllable.
    #[default]
    Coda,
    /// The consonants before the nucleus.
    Onset,
    /// The one vowel.
    Nucleus,
}

impl Constituent {
    /// Whether the syllable may end here, which it may once it has its nucleus.
    pub const fn is_complete(self) -> bool {
        !matches!(self, Self::Onset)
    }

    /// Where the next segment goes, if it stays in the same syllable. A second vowel cannot.
    /// A new syllable starts from [`Constituent::Onset`].
    pub const fn then(self, is_vowel: bool) -> Option<Self> {
        match (self, is_vowel) {
            (Self::Onset, false) => Some(Self::Onset),
            (Self::Onset, true) => Some(Self::Nucleus),
            (_, false) => Some(Self::Coda),
            (_, true) => None,
        }
    }
}

/// The place of a syllable in a foot of one or two syllables. A foot's head is its stressed syllable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FootPlace {
    /// In no foot.
    #[default]
    Unfooted,
    /// A foot by itself: (ˈσ).
    Alone,
    /// The first syllable of (ˈσ σ).
    TrocheeHead,
    /// The second syllable of (ˈσ σ).
    TrocheeTail,
    /// The first syllable of (σ ˈσ).
    IambTail,
    /// The second syllable of (σ ˈσ).
    IambHead,
}

/// How a syllable is footed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Footing {
    /// Its place in its foot.
    pub place: FootPlace,
    /// Whether that foot has the main stress of the word.
    pub is_main: bool,
}

impl Footing {
    /// Every footing. Stored rules and the labels of arcs number them from 1, in this order.
    pub const ALL: [Self; 11] = {
        use FootPlace::*;
        const fn of(place: FootPlace, is_main: bool) -> Footing {
            Footing { place, is_main }
        }
        [
            of(Unfooted, false),
            of(TrocheeHead, true),
            of(IambTail, true),
            of(Alone, true),
            of(TrocheeHead, false),
            of(IambTail, false),
            of(Alone, false),
            of(TrocheeTail, true),
            of(IambHead, true),
            of(TrocheeTail, false),
            of(IambHead, false),
        ]
    };

    /// The sound that stands for `ˈ` in a heard form, before the syllable that has the main stress.
    pub const MAIN_STRESS: u16 = 0x8001;
    /// The sound that stands for `ˌ`.
    pub const SECONDARY_STRESS: u16 = 0x8002;

    /// Whether the syllable is in a foot.
    pub const fn is_footed(self) -> bool {
        !matches!(self.place, FootPlace::Unfooted)
    }

    /// Whether it is the head of its foot.
    pub const fn is_stressed(self) -> bool {
        matches!(self.place, FootPlace::Alone | FootPlace::TrocheeHead | FootPlace::IambHead)
    }

    /// Whether it is the first syllable of a foot.
    pub const fn begins_foot(self) -> bool {
        matches!(self.place, FootPlace::Alone | FootPlace::TrocheeHead | FootPlace::IambTail)
    }

    /// Whether it is the last syllable of a foot.
    pub const fn ends_foot(self) -> bool {
        matches!(self.place, FootPlace::Alone | FootPlace::TrocheeTail | FootPlace::IambHead)
    }

    /// What is heard of it: [`Footing::MAIN_STRESS`], [`Footing::SECONDARY_STRESS`] or nothing.
    pub const fn stress(self) -> Option<u16> {
        match (self.is_stressed(), self.is_main) {
            (true, true) => Some(Self::MAIN_STRESS),
            (true, false) => Some(Self::SECONDARY_STRESS),
            (false, _) => None,
        }
    }
}
