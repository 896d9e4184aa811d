//! The flag follows the evidence, extra speech blames no sound, and the scores follow the verdicts.

use crate::{ENGLISH, IPA, errors_in, heard, judge, judge_frames, opened, recognised, trained};
use rankle::coach::{Match, Speech};
use rankle_host::coach::Lexicon;
use rankle_host::commands::coach::train::Options;

/// A word, said right and with one plain error.
const CASES: [(&str, &str, &str, &str); 6] = [
    ("thin", "θ ɪ n", "f ɪ n", "TH>F"),
    ("fill", "f ɪ l", "f i l", "IH1>IY"),
    ("men", "m ɛ n", "m æ n", "EH1>AE"),
    ("night", "n aɪ t", "n aɪ", "T>"),
    ("spoon", "s p u n", "ɪ s p u n", "+IH"),
    ("milk", "m ɪ l k", "m ɪ l ŋ", "K>NG"),
];

#[test]
fn a_plain_error_is_flagged_and_a_plainly_right_sound_passes_whatever_came_before() {
    // The second pack was stored by the first release.
    let stored = include_bytes!("../samples/1/english.pack");
    for (pack, cases) in [(ENGLISH.as_slice(), &CASES[..]), (stored, &CASES[..1])] {
        for &(word, right, wrong, error) in cases {
            for [habit, then, expected] in [[right, wrong, error], [wrong, right, ""]] {
                let (accent, mut person) = opened(pack);
                for turn in 0..40 {
                    let listener = if turn % 2 == 0 { heard } else { recognised };
                    judge(&accent, &mut person, word, listener(habit)).unwrap();
                }
                assert_eq!(
                    judge(&accent, &mut person.clone(), word, recognised(then)).unwrap().errors,
                    expected
                );
                assert_eq!(judge_frames(&accent, &mut person, word, IPA, then).errors, expected);
            }
        }
    }
}

#[test]
fn a_habit_decides_a_sound_that_is_unclear() {
    let (accent, person) = opened(&ENGLISH);
    let tokens =
        ["-", "θ", "s", "ɪ", "n", "k", "m", "ɑ"].map(|token| accent.token(token.as_bytes()));
    let frame = |sure: usize| {
        (0..8).map(move |token| if token == sure { 0.0 } else { -3.0 - token as f32 })
    };
    let unclear = [-6.0, -1.2, -0.4, -6.0, -7.0, -8.0, -9.0, -9.0];
    let scores: Vec<f32> =
        unclear.into_iter().chain([0, 3, 0, 4].into_iter().flat_map(frame)).collect();
    let errors = ["θ ɪ n", "s ɪ n"].map(|habit| {
        let mut person = person.clone();
        for _ in 0..20 {
            judge(&accent, &mut person, "thin", heard(habit)).unwrap();
        }
        judge(
            &accent,
            &mut person,
            "thin",
            Speech::Frames { scores: &scores, width: 8, tokens: &tokens },
        )
        .unwrap()
        .errors
    });
    assert_eq!(errors, ["", "TH>S"]);
}

#[test]
fn speech_around_the_sentence_is_extra_and_blames_no_sound() {
    let (accent, person) = opened(&ENGLISH);
    let (start, rest) = ("w i l aɪ k", "w ɔ ɹ m m ɪ l k");
    let right = format!("{start} {rest}");
    // Each has the number of sounds before its extra speech, where that cannot be on either side of a word.
    for (said, before) in [
        (format!("oʊ k eɪ {right}"), Some(0)),
        (format!("{right} ɪ z ð æ t ɡ ʊ d"), Some(13)),
        (format!("{start} ʌ n {rest}"), Some(5)),
        (format!("ə - - - - - - - - {right}"), Some(0)),
        (format!("w i l {right}"), None),
        (format!("{start} l aɪ k {rest}"), None),
        (format!("{right} {right}"), None),
    ] {
        let found = judge_frames(&accent, &mut person.clone(), "we like warm milk", IPA, &said);
        assert_eq!((found.errors.as_str(), found.extra.len()), ("", 1), "{said}");
        assert!(
            before.is_none_or(|before| found.extra[0][0] == 3 * before),
            "{said}: {:?}",
            found.extra
        );
    }
    assert_eq!(
        errors_in(&ENGLISH, "we like warm milk", IPA, &format!("oʊ k eɪ w ɪ l aɪ k {rest}")),
        "IY1>IH"
    );
}

#[test]
fn an_insertion_blames_no_sound_beside_it() {
    assert_eq!(errors_in(&ENGLISH, "tea", IPA, "p i z"), "T>P +Z");
}

#[test]
fn stretches_of_extra_speech_do_not_overlap() {
    let (accent, mut person) = opened(&ENGLISH);
    let said = recognised("AY L AY K B L AE K K AA F IY");
    let extra = judge(&accent, &mut person, "I like warm tea", said).unwrap().extra;
    assert!(!extra.is_empty() && extra.windows(2).all(|own| own[0][1] < own[1][0]), "{extra:?}");
}

#[test]
fn another_word_is_refused_and_words_after_an_early_stop_are_left_out() {
    for (word, said) in
        [("a", "t ə m eɪ t oʊ"), ("I", "oʊ k eɪ"), ("men", "s p u n"), ("tea", "w ɔ t ɚ")]
    {
        assert_eq!(errors_in(&ENGLISH, word, IPA, said), "refused", "{said}");
    }
    assert_eq!(errors_in(&ENGLISH, "we like a spoon and a tomato", IPA, "w i l aɪ k ə"), "~ ~ ~ ~");
}

#[test]
fn a_teacher_is_believed_about_a_badly_said_word() {
    let (accent, mut person) = opened(&ENGLISH);
    let found = judge(&accent, &mut person, "thin", heard("S IY NG")).unwrap();
    assert_eq!((found.errors.as_str(), person.progress().data), ("TH>S IH1>IY N>NG", 1));
}

#[test]
fn scores_fall_with_errors_pauses_and_missing_words() {
    let (accent, person) = opened(&ENGLISH);
    let score = |said| judge_frames(&accent, &mut person.clone(), "we like thin men", IPA, said);
    let right = score("w i l aɪ k θ ɪ n m ɛ n");
    let [total, accuracy, fluency] =
        [right.scores.total, right.scores.accuracy, right.scores.fluency.unwrap()];
    assert!(
        total > 95.0
            && accuracy > 95.0
            && fluency > 95.0
            && right.words.iter().all(|word| word.score > 95.0),
        "{right:?}"
    );
    let wrong = score("w i l aɪ k s ɪ n m ɛ n");
    assert!(
        wrong.words[2].score < 70.0 && wrong.words[0].score > 90.0 && wrong.scores.accuracy < 88.0,
        "{wrong:?}"
    );
    let paused = format!("w i {0}l aɪ k {0}θ ɪ n m ɛ n", "- ".repeat(20));
    let slow = score(&paused).scores;
    assert!(slow.fluency.unwrap() < 80.0 && slow.accuracy > 88.0, "{slow:?}");
    let half = score("w i l aɪ k");
    assert!(
        half.scores.completeness == 50.0 && half.scores.total < 55.0 && half.words[3].score == 0.0,
        "{half:?}"
    );
    let other = score("h æ p ə b ɚ d eɪ t u j u d ɪ ɹ f ɹ ɑ ɡ");
    assert!(other.status == Match::OtherSpeech && other.scores.total < 20.0, "{other:?}");
    let phones = judge(&accent, &mut person.clone(), "men", recognised("M EH N")).unwrap();
    assert!(phones.scores.fluency.is_none() && phones.scores.total > 85.0, "{phones:?}");
}

#[test]
fn what_the_recogniser_writes_for_right_speech_passes_but_a_teacher_is_not_excused() {
    let [lexicon, spellings] =
        ["of AH1 V\nlove L AH1 V", "of AO F"].map(|text| Lexicon::parse(text.as_bytes()).unwrap());
    let pack = trained(None, &Options { lexicon, spellings, ..Options::default() }).pack.content;
    assert_eq!(errors_in(&pack, "love of", IPA, "l ʌ f ɔ f"), "V>F");
    let (accent, mut person) = opened(&pack);
    assert_eq!(judge(&accent, &mut person, "of", heard("AH F")).unwrap().errors, "V>F");
}
