//! How a word is cut into segments, by rules as a device does it, and by the IPA alone.

use rankle::{Error, Random};
use rankle_host::rules::{self, Compiled, syllables};
use rankle_host::{ipa, text};
use unicode_normalization::UnicodeNormalization;

fn with_segments(segments: &str) -> Compiled {
    let rest = "ignore = '0 1 | ˈ'\n[gen]\nedits = 'X → ∅'\n[constraints]\nMax = 'X → ∅'";
    rules::parse(&format!("segments = 'X {segments}'\n{rest}")).unwrap()
}

/// The segments that a device reads, with dots between them, or what is left from the unknown one.
fn read(rules: &Compiled, word: &str) -> Result<String, String> {
    match rules.rules().read(word.as_bytes()) {
        Ok(word) => Ok(word.iter().map(|&one| rules.spell(&[one])).collect::<Vec<_>>().join(".")),
        Err(error) => {
            assert_eq!(error, Error::UnknownSegment);
            let offset = rules.rules().unknown(word.as_bytes()).unwrap();
            Err(text::canonical(&word[offset..]).into_owned())
        }
    }
}

#[test]
fn a_decomposed_word_is_read_as_the_composed_one() {
    let rules = with_segments("m o u ou ũ õ uo か き が かき");
    assert_eq!(read(&rules, "mou\u{303}").unwrap(), "m.o.ũ");
    assert_eq!(read(&rules, "mou\u{301}m").unwrap_err(), "úm");
    assert!(rules.word("mou\u{301}m").unwrap_err().cause.contains("3: `ú` (U+00FA)"));
    let (letters, random): (Vec<char>, _) = ("mouũõóかきが".chars().collect(), &mut Random::new(1));
    for _ in 0..2000 {
        let word: String = (0..5).map(|_| letters[random.below(letters.len())]).collect();
        let decomposed: String = word.nfd().collect();
        assert_eq!(read(&rules, &decomposed).ok(), read(&rules, &word).ok(), "{word}");
    }
    assert_eq!(read(&with_segments("t s ts sʰ"), "tsʰ").unwrap(), "t.sʰ");
}

#[test]
fn between_spaces_an_unknown_segment_is_not_read_as_two() {
    let arpabet = with_segments("B D Z S T H TH IH AA");
    for (word, unknown) in
        [("B IH1 DZ", "DZ"), ("IH1 TS", "TS"), ("TS AA1 DZ", "TS AA1 DZ"), ("B\tAA\u{a0}DZ", "DZ")]
    {
        assert_eq!(read(&arpabet, word).unwrap_err(), unknown);
    }
    assert!(arpabet.word("B IH1 DZ").unwrap_err().cause.contains("character 7: `DZ`"));
    assert_eq!(read(&arpabet, " B IH1 D Z|IH0 T H TH ").unwrap(), "B.IH.D.Z.IH.T.H.TH");
    assert_eq!(read(&arpabet, "BIH1DZ").unwrap(), "B.IH.D.Z");

    let ipa = with_segments("b d z s t ʃ tʃ ɪ ə aɪ");
    assert_eq!(read(&ipa, "b ɪ dz").unwrap_err(), "dz");
    assert_eq!(read(&ipa, "b ɪə d").unwrap_err(), "ɪə d");
    assert_eq!(read(&with_segments("ai s i"), "ai si").unwrap(), "ai.s.i");
    for phrase in ["ə bɪd", "aɪ sɪ", "aɪ bɪd ə dɪʃ", "t ʃɪt ʃ", "aɪ ə sɪ", "ə ə ə bɪ"]
    {
        assert!(read(&ipa, phrase).is_ok(), "{phrase}");
    }
}

#[test]
fn what_rules_write_they_read_back() {
    let (rules, random) = (with_segments("a i u ai aiu iu t h th ĩ"), &mut Random::new(2));
    for _ in 0..2000 {
        let word: Vec<u16> = (0..random.below(6)).map(|_| 2 + random.below(10) as u16).collect();
        assert_eq!(rules.word(&rules.spell(&word)).unwrap(), word.as_slice());
    }
}

#[test]
fn diacritics_stay_with_their_letters() {
    for (cut, skeleton) in [
        ("l.a.ⁿd.u", "CVCV"),
        ("ᵑɡ.o.r.ᵑᵐɡ͡b.a", "CVCCV"),
        ("s.ɯᵝ.t.ᵻ", "CVCV"),
        ("b.a.u̯", "CVC"),
        ("a͡ɪ̯.i̯͡a.y̑.ȃ", "VVCV"),
        ("b.ʌ.tⁿ.n̩", "CVCV"),
        ("dⁿ.aⁿ", "CV"),
        ("h.a.ʰt.ʏ.pʰ.r̥", "CVCVCC"),
        ("kʼ.a.ʼ.aː.ʻ.ə˞", "CVCVCV"),
        ("ˀa˥˩.tˤ.e\u{303}", "VCV"),
    ] {
        let word = cut.replace('.', "");
        let segments = ipa::segments(&word).unwrap();
        let kind =
            |segment: &&str| if ipa::is_syllabic(segment, ipa::is_vowel) { 'V' } else { 'C' };
        assert_eq!(segments.join("."), cut);
        assert_eq!(segments.iter().map(kind).collect::<String>(), skeleton, "{cut}");
    }
}

#[test]
fn the_syllable_theory_asks_where_it_cannot_tell_the_vowels() {
    let refusal = |word| syllables::tableau(word, &[], 9).unwrap_err().to_string();
    assert!(refusal("вода").contains("<option:vowels>"));
    assert!(refusal("ma ta").contains("`ma` is no segment"));
    assert!(refusal("a mata").contains("`mata` is no segment"));
    assert!(syllables::tableau("вода", &["о".into(), "а".into()], 9).is_ok());
    assert!(syllables::tableau("qu a ny a", &[], 9).is_ok());
}
