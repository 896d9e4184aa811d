//! Hearing, against enumeration and as an app meets it.

use crate::{ENGLISH, assess, heard, opened, recognised};
use rankle::coach::{Accent, Match, Speech};
use rankle::{Error, Random};
use rankle_host::rules;
use std::collections::HashMap;

/// The sounds are 1, 2 and 3. They have no features, so any is as like another.
const RULES: &str = "segments = 'A C X'\n[gen]\nedits = 'A → C'\n[constraints]\nIdent = 'A → C'";
const TOKENS: [u16; 4] = [0, 1, 2, 3];

/// A word, a pronunciation, a phone, and what happens there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Says([usize; 3], u16),
    Inserts(Option<[usize; 3]>),
    Skips(usize),
    /// Extra speech before this word.
    Strays(usize),
}

type Words = [Vec<Vec<u16>>];

/// Lists each way in which some sounds are said for some words, with its weight.
struct Ways<'a> {
    words: &'a Words,
    events: Vec<Event>,
    visit: &'a mut dyn FnMut(f64, &[Event]),
}

impl Ways<'_> {
    fn with(&mut self, event: Event, then: impl FnOnce(&mut Self)) {
        self.events.push(event);
        then(self);
        self.events.pop();
    }

    /// Goes on from the place after the phone `last`.
    fn after(&mut self, last: Option<[usize; 3]>, sounds: &[u16], weight: f64) {
        if let [_, rest @ ..] = sounds {
            self.with(Event::Inserts(last), |ways| ways.after(last, rest, weight * 0.002));
        }
        match last {
            Some([word, way, at]) if at + 1 < self.words[word][way].len() => {
                self.phone([word, way, at + 1], sounds, weight)
            }
            _ => self.gap(last.map_or(0, |last| last[0] + 1), false, sounds, weight),
        }
    }

    fn phone(&mut self, at: [usize; 3], sounds: &[u16], weight: f64) {
        self.with(Event::Says(at, 0), |ways| ways.after(Some(at), sounds, weight * 0.08));
        if let [sound, rest @ ..] = sounds {
            let prior = if *sound == self.words[at[0]][at[1]][at[2]] { 1.0 } else { 0.006 };
            self.with(Event::Says(at, *sound), |ways| ways.after(Some(at), rest, weight * prior));
        }
    }

    /// Goes on from the gap before `word`, with any amount of extra speech in it.
    fn gap(&mut self, word: usize, has_skipped: bool, sounds: &[u16], weight: f64) {
        self.word(word, has_skipped, sounds, weight);
        let prior = if word == 0 || word == self.words.len() { 0.02 } else { 0.002 };
        for count in 1..=sounds.len() {
            let weight = weight * prior * 0.06f64.powi(count as i32);
            self.with(Event::Strays(word), |ways| ways.word(word, false, &sounds[count..], weight));
        }
    }

    fn word(&mut self, word: usize, has_skipped: bool, sounds: &[u16], weight: f64) {
        let Some(pronunciations) = self.words.get(word) else {
            return if sounds.is_empty() {
                (self.visit)(weight, &self.events)
            };
        };
        (0..pronunciations.len()).for_each(|way| self.phone([word, way, 0], sounds, weight));
        // A further word in one run costs less, and nothing once the speech has ended.
        let skip = if !has_skipped {
            0.004
        } else if sounds.is_empty() {
            1.0
        } else {
            0.1
        };
        self.with(Event::Skips(word), |ways| ways.gap(word + 1, true, sounds, weight * skip));
    }
}

/// The expected count of each event, and the log odds against any sounds at all.
fn enumerate(words: &Words, scores: &[f32]) -> (HashMap<Event, f64>, f64) {
    let (frames, mut sequences) = (scores.len() / 4, HashMap::<Vec<u16>, f64>::new());
    for code in 0..4usize.pow(frames as u32) {
        let mut tokens: Vec<u16> =
            (0..frames).map(|frame| (code >> (2 * frame) & 3) as u16).collect();
        let score: f32 = tokens
            .iter()
            .zip(scores.chunks(4))
            .map(|(&token, frame)| frame[usize::from(token)])
            .sum();
        // CTC's rule: a token that is repeated is one sound, unless a blank comes between.
        tokens.dedup();
        tokens.retain(|&token| token != 0);
        *sequences.entry(tokens).or_default() += (3.7 / 5.3 * f64::from(score)).exp();
    }
    let (mut counts, mut total, mut any) = (HashMap::<Event, f64>::new(), 0.0, 0.0);
    for (sounds, weight) in sequences {
        any += weight * 0.06f64.powi(sounds.len() as i32);
        let visit = &mut |weight, events: &[Event]| {
            total += weight;
            events.iter().for_each(|&event| *counts.entry(event).or_default() += weight);
        };
        Ways { words, events: Vec::new(), visit }.after(None, &sounds, weight);
    }
    counts.values_mut().for_each(|count| *count /= total);
    (counts, (total / any).ln())
}

#[test]
fn posteriors_equal_enumeration() {
    let (rules, random) = (rules::parse(RULES).unwrap(), &mut Random::new(3));
    let accent = Accent::new(rules.rules(), &[], &[]).unwrap();
    let mut compared = 0;
    for turn in 0..60 {
        let pronunciation = |random: &mut Random| {
            (0..1 + random.below(2)).map(|_| 1 + random.below(3) as u16).collect()
        };
        let word =
            |random: &mut Random| (0..1 + random.below(2)).map(|_| pronunciation(random)).collect();
        let words: Vec<Vec<Vec<u16>>> = (0..1 + random.below(2)).map(|_| word(random)).collect();
        // A frame whose sounds are all faint may be pooled with others, so the blank is never far ahead.
        let mut score = |at: usize| {
            if at.is_multiple_of(4) {
                -2.4 - 2.1 * random.uniform()
            } else {
                -4.5 * random.uniform()
            }
        };
        let scores: Vec<f32> = (0..4 * (1 + words.len() + turn % 2)).map(&mut score).collect();
        let spelt = |word: &Vec<Vec<u16>>| {
            word.iter().map(|one| rules.spell(one)).collect::<Vec<_>>().join(",")
        };
        let sentence: String = words.iter().map(|word| spelt(word) + "|").collect();

        let (speech, scratch) =
            (Speech::Frames { scores: &scores, width: 4, tokens: &TOKENS }, &mut [0; 4096]);
        let (alignment, (counts, fit)) = (
            accent.align(sentence.as_bytes(), &speech, scratch).unwrap(),
            enumerate(&words, &scores),
        );
        let count = |event| counts.get(&event).copied().unwrap_or(0.0);
        let close = |found: f32, right: f64| {
            assert!((f64::from(found) - right).abs() < 1e-3, "{sentence}: {found} for {right}")
        };
        close(alignment.fit, fit);
        // Where extra speech is found, a further pass gives other posteriors.
        if alignment.slots.iter().any(|slot| slot.said.inserted < 0.0) {
            continue;
        }
        compared += 1;
        let without_extra = |gap: usize| 1.0 - count(Event::Strays(gap));
        close(alignment.slots[0].said.inserted, count(Event::Inserts(None)) / without_extra(0));
        for (word, slots) in alignment.words().enumerate() {
            let mass = |way: usize| {
                (0..4).map(|sound| count(Event::Says([word, way, 0], sound))).sum::<f64>()
            };
            let way =
                (0..words[word].len()).rev().max_by(|&a, &b| mass(a).total_cmp(&mass(b))).unwrap();
            let (skipped, given) =
                (count(Event::Skips(word)), mass(way) + count(Event::Skips(word)));
            assert!(
                slots[1..].iter().map(|slot| slot.segment).eq(words[word][way].iter().copied())
            );
            for (at, slot) in slots[1..].iter().enumerate() {
                let says = |sound| count(Event::Says([word, way, at], sound)) / given;
                close(slot.said.kept, says(slot.segment));
                // Among the errors, the odds of a deletion are then cut to a tenth.
                let (wrong, dropped) = (1.0 - says(slot.segment), says(0) + skipped / given);
                let scale = wrong / (wrong - 0.9 * dropped);
                close(slot.said.dropped, 0.1 * scale * dropped);
                let no_extra = if at + 2 == slots.len() { without_extra(word + 1) } else { 1.0 };
                close(
                    slot.said.inserted,
                    count(Event::Inserts(Some([word, way, at]))) / given / no_extra,
                );
                for sound in (1..4).filter(|&sound| sound != slot.segment) {
                    let own =
                        slot.said.instead.iter().filter(|other| other.sound == u32::from(sound));
                    close(own.map(|other| other.mass / scale as f32).sum(), says(sound));
                }
            }
        }
    }
    assert!(compared > 30, "{compared}");
}

/// Three noisy frames for each sound, over the blank and every segment up to 40.
fn frames(sounds: &[u16], random: &mut Random) -> Vec<f32> {
    let said = sounds.iter().flat_map(|&sound| [sound, 0, 0]);
    said.flat_map(|said| (0..41).map(move |token| token == said))
        .map(|is| if is { 0.0 } else { -4.0 - 12.0 * random.uniform() })
        .collect()
}

#[test]
fn a_long_attempt_takes_under_a_megabyte_and_gives_the_bits_that_ample_scratch_does() {
    let ((accent, person), random) = (opened(&ENGLISH), &mut Random::new(1));
    let sentence = "red fox ".repeat(42);
    let sounds: Vec<u16> = "R EH T F AA K S "
        .repeat(42)
        .split_whitespace()
        .map(|phone| accent.token(phone.as_bytes()))
        .collect();
    assert!(accent.needs(&person, sentence.as_bytes(), 4000).unwrap().scratch_words < 250_000);
    let (scores, tokens) = (frames(&sounds, random), Vec::from_iter(0..41));
    let speech = Speech::Frames { scores: &scores, width: 41, tokens: &tokens };
    let (least, ample) = (
        accent.needs(&person, sentence.as_bytes(), scores.len() / 41).unwrap().scratch_words,
        1 << 22,
    );
    let hear = |words| {
        accent.align(sentence.as_bytes(), &speech, &mut vec![0; words]).unwrap().slots.to_vec()
    };
    let slots = hear(least);
    assert_eq!(slots, hear(ample));
    for (index, slot) in slots[1..].iter().enumerate() {
        assert!(
            index % 7 == 2 || slot.said.kept > 0.9 && slot.said.frame == 3 * index as u32,
            "{index}: {slot:?}"
        );
    }
}

#[test]
fn the_least_scratch_will_do_at_each_length_where_columns_run_out() {
    let (accent, person) = opened(&ENGLISH);
    for count in [0, 1, 5, 6, 11, 12, 13, 77, 78, 79, 363, 364, 365, 682, 683, 1364, 1365] {
        let phones = Vec::from_iter(["R", "EH", "T"].into_iter().cycle().take(count)).join(" ");
        let (sentence, speech) = ("red ".repeat(60), crate::recognised(&phones));
        let hear = |words| {
            accent.align(sentence.as_bytes(), &speech, &mut vec![0; words]).unwrap().slots.to_vec()
        };
        let least = accent.needs(&person, sentence.as_bytes(), count).unwrap().scratch_words;
        assert_eq!(hear(least), hear(1 << 21), "{count}");
    }
}

#[test]
fn a_verdict_names_what_was_said_instead_inserted_and_left_out() {
    let (accent, mut person) = opened(&ENGLISH);
    let (status, verdicts) =
        assess(&accent, &mut person, "the big dog sleeps", heard("DH IY D AO K AH S L IY P"))
            .unwrap();
    let shown = verdicts.iter().map(|own| {
        let instead = if own.is_left_out() {
            "~".into()
        } else if own.is_flagged() {
            format!(">{}", accent.name(own.instead))
        } else {
            String::new()
        };
        let inserted =
            |sound| if sound == 0 { String::new() } else { format!("+{}", accent.name(sound)) };
        format!(
            "{}{}{instead}{} ",
            inserted(own.before),
            accent.name(own.phone),
            inserted(own.after)
        )
    });
    assert_eq!(
        (status, shown.collect::<String>().as_str()),
        (Match::Matched, "DH IY0 B~ IH1~ G~ D AO1 G>K+AH S L IY1 P S> ")
    );
}

#[test]
fn silence_and_another_sentence_teach_nothing() {
    let (accent, mut person) = opened(&ENGLISH);
    let (before, blank) = (person.clone(), [0.0, -9.0].repeat(50));
    let silence = Speech::Frames { scores: &blank, width: 2, tokens: &[0, 1] };
    for (speech, status) in [
        (silence, Match::Silence),
        (recognised("sil"), Match::Silence),
        (recognised("HH AE P IY B ER TH D EY"), Match::OtherSpeech),
    ] {
        assert_eq!(assess(&accent, &mut person, "we like warm milk", speech).unwrap().0, status);
    }
    assert_eq!(person, before);
}

#[test]
fn bad_frames_and_marks_are_errors() {
    let (accent, mut person) = opened(&ENGLISH);
    let frames = |scores, width, tokens| Speech::Frames { scores, width, tokens };
    for (speech, error) in [
        (frames(&[0.0, f32::NAN], 2, &[0, 1]), Error::NotFinite),
        (frames(&[f32::NEG_INFINITY; 2], 2, &[0, 1]), Error::NotFinite),
        (frames(&[0.9, 0.1, 0.2, 0.8], 2, &[0, 1]), Error::NotLogarithms),
        (frames(&[-1.0; 6], 3, &[0, 1]), Error::BadShape),
        (frames(&[-1.0; 5], 2, &[0, 1]), Error::BadShape),
        (frames(&[-1.0; 4], 2, &[1, 2]), Error::NoBlank),
        (frames(&[-1.0; 4], 2, &[0, 4300]), Error::BadIndex),
        (Speech::Marked { wrong: &[0, 1], heard: None }, Error::BadShape),
    ] {
        assert_eq!(assess(&accent, &mut person, "thin", speech).err(), Some(error));
    }
    assert_eq!(person.progress().data, 0);
}
