//! Hearing, against enumeration and as an app meets it.

use crate::{ENGLISH, assess, heard, opened, recognised};
use rankle::coach::{Accent, MOST_FRAMES, MOST_PHONES, Match, Speech};
use rankle::{Error, Random};
use rankle_host::rules;
use std::collections::HashMap;

/// The sounds are 1, 2 and 3. They have no features, so any is as like another.
const RULES: &str = "segments = 'A B C'\n[gen]\nedits = 'A → B'\n[constraints]\nIdent = 'A → B'";
const TOKENS: [u16; 4] = [0, 1, 2, 3];

/// A word, a pronunciation, a phone, and what happens there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Says([usize; 3], u16),
    Inserts(Option<[usize; 3]>),
    Skips(usize),
}

type Words = [Vec<Vec<u16>>];

/// Calls `visit` with each way in which `sounds` are said from the place after `last` on.
fn ways(
    words: &Words,
    last: Option<[usize; 3]>,
    sounds: &[u16],
    weight: f64,
    events: &mut Vec<Event>,
    visit: &mut dyn FnMut(f64, &[Event]),
) {
    let depth = events.len();
    if let [_, rest @ ..] = sounds {
        events.push(Event::Inserts(last));
        ways(words, last, rest, weight * 0.002, events, visit);
        events.truncate(depth);
    }
    let mut phone = |at: [usize; 3], weight: f64, events: &mut Vec<Event>| {
        events.push(Event::Says(at, 0));
        ways(words, Some(at), sounds, weight * 0.08, events, visit);
        events.pop();
        if let [sound, rest @ ..] = sounds {
            events.push(Event::Says(at, *sound));
            let prior = if *sound == words[at[0]][at[1]][at[2]] { 1.0 } else { 0.006 };
            ways(words, Some(at), rest, weight * prior, events, visit);
            events.pop();
        }
    };
    if let Some([word, way, at]) = last.filter(|&[word, way, at]| at + 1 < words[word][way].len()) {
        return phone([word, way, at + 1], weight, events);
    }
    let mut weight = weight;
    for (word, pronunciations) in words.iter().enumerate().skip(last.map_or(0, |last| last[0] + 1))
    {
        (0..pronunciations.len()).for_each(|way| phone([word, way, 0], weight, events));
        events.push(Event::Skips(word));
        weight *= 0.004;
    }
    if sounds.is_empty() {
        visit(weight, events);
    }
    events.truncate(depth);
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
        ways(words, None, &sounds, weight, &mut Vec::new(), &mut |weight, events| {
            total += weight;
            events.iter().for_each(|&event| *counts.entry(event).or_default() += weight);
        });
    }
    counts.values_mut().for_each(|count| *count /= total);
    (counts, (total / any).ln())
}

#[test]
fn posteriors_equal_enumeration() {
    let (rules, random) = (rules::parse(RULES).unwrap(), &mut Random::new(3));
    let accent = Accent::new(rules.rules(), &[], &[]).unwrap();
    for _ in 0..40 {
        let pronunciation = |random: &mut Random| {
            (0..1 + random.below(2)).map(|_| 1 + random.below(3) as u16).collect()
        };
        let word =
            |random: &mut Random| (0..1 + random.below(2)).map(|_| pronunciation(random)).collect();
        let words: Vec<Vec<Vec<u16>>> = (0..1 + random.below(2)).map(|_| word(random)).collect();
        let scores: Vec<f32> =
            (0..4 * (1 + random.below(4))).map(|_| -4.5 * random.uniform()).collect();
        let spelt = |word: &Vec<Vec<u16>>| {
            word.iter().map(|one| rules.spell(one)).collect::<Vec<_>>().join(",")
        };
        let sentence: String = words.iter().map(|word| spelt(word) + "|").collect();

        let (speech, scratch) =
            (Speech::Frames { scores: &scores, width: 4, tokens: &TOKENS }, &mut [0; 4096]);
        let (hearing, (counts, fit)) = (
            accent.hear(sentence.as_bytes(), &speech, scratch).unwrap(),
            enumerate(&words, &scores),
        );
        let count = |event| counts.get(&event).copied().unwrap_or(0.0);
        let close = |found: f32, right: f64| {
            assert!((f64::from(found) - right).abs() < 1e-3, "{sentence}: {found} for {right}")
        };
        close(hearing.fit, fit);
        close(hearing.slots[0].said.inserted, count(Event::Inserts(None)));
        for (word, slots) in hearing.words().enumerate() {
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
                close(slot.said.inserted, count(Event::Inserts(Some([word, way, at]))) / given);
                for sound in (1..4).filter(|&sound| sound != slot.segment) {
                    let own =
                        slot.said.instead.iter().filter(|other| other.sound == u32::from(sound));
                    close(own.map(|other| other.mass / scale as f32).sum(), says(sound));
                }
            }
        }
    }
}

/// Three noisy frames for each sound, over the blank and every segment up to 40.
fn frames(sounds: &[u16], random: &mut Random) -> Vec<f32> {
    let said = sounds.iter().flat_map(|&sound| [sound, 0, 0]);
    said.flat_map(|said| (0..41).map(move |token| token == said))
        .map(|is| if is { 0.0 } else { -4.0 - 12.0 * random.uniform() })
        .collect()
}

#[test]
fn the_longest_attempt_takes_under_a_megabyte_and_gives_the_bits_that_ample_scratch_does() {
    let ((accent, person), random) = (opened(&ENGLISH), &mut Random::new(1));
    let sentence = "red fox ".repeat(MOST_PHONES / 7);
    let sounds: Vec<u16> = "R EH T F AA K S "
        .repeat(MOST_PHONES / 7)
        .split_whitespace()
        .map(|phone| accent.token(phone.as_bytes()))
        .collect();
    assert!(
        accent.needs(&person, sentence.as_bytes(), MOST_FRAMES).unwrap().scratch_words < 250_000
    );
    let (scores, tokens) = (frames(&sounds, random), Vec::from_iter(0..41));
    let speech = Speech::Frames { scores: &scores, width: 41, tokens: &tokens };
    let (least, ample) = (
        accent.needs(&person, sentence.as_bytes(), scores.len() / 41).unwrap().scratch_words,
        1 << 22,
    );
    let hear = |words| {
        accent.hear(sentence.as_bytes(), &speech, &mut vec![0; words]).unwrap().slots.to_vec()
    };
    let slots = hear(least);
    assert_eq!(slots, hear(ample));
    for (index, slot) in slots[1..].iter().enumerate() {
        assert!(
            index % 7 == 2 || slot.said.kept > 0.9 && slot.said.frame == 3 * index as u32,
            "{index}: {slot:?}"
        );
    }
    let longer = sentence + "fox fox";
    assert_eq!(accent.needs(&person, longer.as_bytes(), 0), Err(Error::TooLarge));
}

#[test]
fn the_least_scratch_will_do_at_each_length_where_columns_run_out() {
    let (accent, person) = opened(&ENGLISH);
    for count in [0, 1, 15, 16, 17, 18, 152, 153, 154, 967, 968, 969, 970] {
        let phones = Vec::from_iter(["R", "EH", "T"].into_iter().cycle().take(count)).join(" ");
        let (sentence, speech) = ("red ".repeat(60), crate::recognised(&phones));
        let hear = |words| {
            accent.hear(sentence.as_bytes(), &speech, &mut vec![0; words]).unwrap().slots.to_vec()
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
        (frames(&[-1.0; 4], 2, &[0, 9999]), Error::BadIndex),
        (Speech::Marked { wrong: &[0, 1], heard: None }, Error::BadShape),
    ] {
        assert_eq!(assess(&accent, &mut person, "thin", speech).err(), Some(error));
    }
    assert_eq!(person.progress().data, 0);
}

#[test]
fn a_recognisers_own_tokens_are_understood() {
    let (accent, _) = opened(&ENGLISH);
    let tokens = [
        "<pad>", "|", "ˈ", "\u{303}", "t͡ʃ", "ah0", "sh", "ɚ", "ʁ", "<unk>", "iː", "n̩", "gcl", "el",
    ];
    let names = tokens.map(|token| accent.name(accent.token(token.as_bytes())));
    assert_eq!(names, ["", "", "", "", "CH", "AH", "SH", "ER", "?", "?", "IY", "N", "", "L"]);
}

/// The verdicts on frames in which each of `said` is sure for two frames, among `tokens`.
fn verdicts(sentence: &str, tokens: &str, said: &str) -> String {
    let (accent, mut person) = opened(&ENGLISH);
    let tokens: Vec<&str> = tokens.split(' ').collect();
    let frames = said.split(' ').flat_map(|own| [own, own, "-"]);
    let scores: Vec<f32> = frames
        .flat_map(|own| tokens.iter().map(move |&token| if token == own { 0.0 } else { -7.0 }))
        .collect();
    let tokens = Vec::from_iter(tokens.iter().map(|token| accent.token(token.as_bytes())));
    let speech = Speech::Frames { scores: &scores, width: tokens.len(), tokens: &tokens };
    let (status, verdicts) = assess(&accent, &mut person, sentence, speech).unwrap();
    assert_eq!(status, Match::Matched);
    let errors = verdicts.iter().filter(|own| own.is_flagged() || own.before + own.after > 0);
    errors.map(|own| format!("{}→{}", accent.name(own.phone), accent.name(own.instead))).collect()
}

#[test]
fn a_token_may_be_two_sounds_and_a_sound_two_tokens_or_none() {
    assert_eq!(verdicts("/K AA R | M AO R/", "- k ɑː ɹ m ɔː ɑːɹ ɔːɹ", "k ɑːɹ m ɔːɹ"), "");
    assert_eq!(verdicts("we like my tea", "- w i l a ɪ k m t", "w i l a ɪ k m a ɪ t i"), "");
    assert_eq!(verdicts("/M EH ZH ER/", "- m eh sh s er", "m eh sh er"), "");
}

#[test]
fn an_untrained_accent_flags_the_one_consonant_that_was_clearly_another() {
    assert_eq!(verdicts("I think so", "- aɪ θ s ɪ ŋ k oʊ", "aɪ s ɪ ŋ k s oʊ"), "TH→S");
}
