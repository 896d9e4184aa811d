//! Rules files, the candidates that they make, and the coach that reads them.

use rankle::coach::Accent;
use rankle::generate::Rules;
use rankle::learn::linear::Sga;
use rankle::{Error, Learner, Random, Start};
use rankle_host::dataset::Labelled;
use rankle_host::rules::{self, Compiled, syllables};

const RULES: &str = r##"segments = "p t b d s a i"

[classes]
V = "a i"
C = "[-V]"
Voiced = "b d V"

[gen]
edits = ["∅ → i / C _", "0 -> t / # _ V", "C → ∅ / _ (s) #", "{b d} > {p t}", "d → t"]
most-insertions = 2

[constraints]
"*CC" = "*CC"
"*VoicedCoda" = "[+C +Voiced] {C #}"
Onset = ["# V", "V V"]
Max = "C → ∅"
Dep = "∅ → {C V}"
"Ident/V_" = ["Voiced → C / V _", "b → p / a _"]
"##;

fn compiled() -> Compiled {
    rules::parse(RULES).unwrap()
}

fn words() -> Vec<String> {
    let mut words = vec![String::new()];
    for start in 0..1 + 4 + 16 {
        let longer: Vec<_> =
            "bdsa".chars().map(|letter| format!("{}{letter}", words[start])).collect();
        words.extend(longer);
    }
    words.into_iter().skip(1).chain(["abtis".into()]).collect()
}

/// The candidates of `RULES`, worked out on letters with no automaton.
fn by_hand(word: &str, most_edits: usize) -> Vec<(String, Vec<f32>)> {
    let vowel = |letter: char| "ai".contains(letter);
    let mut candidates = vec![(String::new(), [0usize; 4])];
    let mut extend = |options: &[(String, [usize; 4])]| {
        let joined = |(text, counts): &(String, [usize; 4])| -> Vec<_> {
            let sum = |more: &[usize; 4]| std::array::from_fn(|c| counts[c] + more[c]);
            options.iter().map(|(more, added)| (format!("{text}{more}"), sum(added))).collect()
        };
        candidates = candidates.iter().flat_map(joined).collect();
    };
    for at in 0..=word.len() {
        let (before, next) = (word[..at].chars().last(), word[at..].chars().next());
        let inserted = match before {
            Some(before) if !vowel(before) => "i",
            None if next.is_some_and(vowel) => "t",
            _ => "",
        };
        let counts = 0..=2 * inserted.len();
        extend(&counts.map(|n| (inserted.repeat(n), [0, n, 0, n])).collect::<Vec<_>>());
        let Some(next) = next else { break };
        let mut options = vec![(next.to_string(), [0; 4])];
        if !vowel(next) && ["", "s"].contains(&&word[at + 1..]) {
            options.push((String::new(), [1, 0, 0, 1]));
        }
        if let Some(voiced) = "bd".find(next) {
            options.push((["p", "t"][voiced].into(), [0, 0, before.is_some_and(vowel).into(), 1]));
        }
        extend(&options);
    }
    candidates.retain(|(_, [.., edits])| *edits <= most_edits);
    let marked = |(text, [max, dep, ident, _]): (String, [usize; 4])| {
        let edged: Vec<char> = format!("#{text}#").chars().collect();
        let count = |test: &dyn Fn(char, char) -> bool| {
            edged.windows(2).filter(|w| test(w[0], w[1])).count()
        };
        let consonant = |letter| letter != '#' && !vowel(letter);
        let marks = [
            count(&|a, b| consonant(a) && consonant(b)),
            count(&|a, b| "bd".contains(a) && !vowel(b)),
            count(&|a, b| !consonant(a) && vowel(b)),
            max,
            dep,
            ident,
        ];
        (if text.is_empty() { "∅".into() } else { text }, marks.map(|mark| mark as f32).to_vec())
    };
    candidates.into_iter().map(marked).collect()
}

fn rows(tableau: &Labelled) -> Vec<(String, Vec<f32>)> {
    let rows = tableau.candidates.iter().enumerate();
    rows.map(|(index, labels)| (labels.heard().into(), tableau.view().row(index).iter().collect()))
        .collect()
}

fn sorted(mut rows: Vec<(String, Vec<f32>)>) -> Vec<(String, Vec<f32>)> {
    rows.sort_by(|a, b| a.partial_cmp(b).unwrap());
    rows
}

#[test]
fn the_candidates_and_their_marks_are_those_worked_out_by_hand() {
    let limited = rules::parse(&RULES.replace("[gen]", "[gen]\nmost-edits = 2")).unwrap();
    for (rules, most_edits) in [(compiled(), usize::MAX), (limited, 2)] {
        for word in words() {
            let generated = rules.tableau(&word, 5000).unwrap();
            assert_eq!(
                sorted(rows(&generated.tableau)),
                sorted(by_hand(&word, most_edits)),
                "{word}"
            );
            let outputs = generated.tableau.candidates.iter().map(|candidate| &candidate.output);
            assert_eq!(
                outputs.collect::<std::collections::HashSet<_>>().len(),
                generated.tableau.candidates.len()
            );
        }
    }
}

#[test]
fn a_tableau_that_is_cut_short_keeps_all_that_can_win() {
    let (all, cut) = (by_hand("abdsbds", usize::MAX), compiled().tableau("abdsbds", 150).unwrap());
    let (kept, left_out) = (rows(&cut.tableau), cut.left_out.unwrap());
    assert_eq!(
        (kept.len(), left_out.candidates, left_out.is_bounded),
        (150, all.len() as f64, true)
    );
    let bounds = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| a <= b);
    assert!(all.iter().all(|(_, marks)| kept.iter().any(|(_, kept)| bounds(kept, marks))));
    assert!(!compiled().tableau("abdsbds", 3).unwrap().left_out.unwrap().is_bounded);
}

fn with_segments(segments: &str) -> Compiled {
    let rest = "[gen]\nedits = 'a → ∅'\n[constraints]\nMax = 'a → ∅'";
    rules::parse(&format!("segments = 'a {segments}'\nignore = 'ˈ'\n{rest}")).unwrap()
}

#[test]
fn spellings_that_unicode_deems_equivalent_are_one_segment() {
    let spellings: [&[&str]; 4] = [
        &["\u{e3}", "a\u{303}"],
        &["\u{1ead}", "\u{1ea1}\u{302}", "\u{e2}\u{323}", "a\u{323}\u{302}", "a\u{302}\u{323}"],
        &["\u{c5}", "\u{212b}", "A\u{30a}"],
        &["t\u{32a}\u{2b0}"],
    ];
    for pick in [0, 1] {
        let rules = with_segments(&spellings.map(|same| same[pick % same.len()]).join(" "));
        for (segment, same) in (2..).zip(spellings) {
            for spelling in same {
                assert_eq!(
                    rules.rules().read(format!("/ˈa{spelling}a/").as_bytes()).unwrap(),
                    [1, segment, 1]
                );
            }
        }
        // Two marks above the letter keep their order.
        assert_eq!(rules.rules().read("a\u{303}\u{302}".as_bytes()), Err(Error::UnknownSegment));
    }
}

#[test]
fn segments_that_would_run_together_are_written_apart() {
    let rules = with_segments("t ʃ tʃ");
    assert_eq!(rules.word("tʃat ʃ").unwrap(), [4, 1, 2, 3]);
    assert_eq!(rules.spell(&[4, 1, 2, 3]), "tʃat ʃ");
    let outputs: Vec<_> =
        rows(&rules.tableau("taʃ", 9).unwrap().tableau).into_iter().map(|row| row.0).collect();
    assert_eq!(outputs, ["taʃ", "t ʃ"]);
}

#[test]
fn a_mistake_in_the_rules_is_named_with_its_place() {
    for (right, wrong, line, column, cause) in [
        ("\"a i\"", "\"a j\"", 4, 8, "`j` is neither a segment nor a class"),
        ("\"a i\"", "“a i”", 4, 5, "this is not TOML"),
        ("\"a i\"", "3", 4, 1, "`V` must be text"),
        ("s a i", "s a i#", 1, 25, "which the notation needs"),
        ("s a i", "s a i t", 1, 27, "`t` is listed twice"),
        ("s a i", "s a i \u{303}", 1, 27, "does not begin with a letter"),
        ("Voiced = ", "s = ", 6, 1, "already names"),
        ("[gen]", "[gem]", 8, 2, "`gem` means nothing here"),
        ("i / C _", "i / C", 9, 20, "`_` is missing"),
        ("∅ → i", "∅ i", 9, 13, "`→` is missing"),
        ("∅ → i", "# → i", 9, 11, "`#` cannot stand here"),
        ("# _ V", "V # _", 9, 26, "beyond `#`"),
        ("{p t}", "{p t s}", 9, 63, "cannot be paired"),
        ("d → t", "d → d", 9, 80, "changes nothing"),
        ("= 2", "= 99", 10, 1, "from 1 to 8"),
        ("= \"*CC\"", "= \"*Cons\"", 13, 11, "`Cons` is neither"),
        ("= \"*CC\"", "= \"(C)\"", 13, 10, "would mark every word"),
        ("+Voiced]", "+V]", 14, 18, "no segment has all"),
        ("{C #}", "{C #", 14, 35, "`}` is missing"),
        ("\"V V\"", "\"V → ∅\"", 15, 18, "has both"),
        ("Dep =", "Max =", 17, 1, "duplicate"),
    ] {
        let error = rules::parse(&RULES.replacen(right, wrong, 1)).unwrap_err();
        let is_named = error.cause.contains(cause) && !error.mend.is_empty();
        assert!(
            is_named && (error.place.line, error.place.column) == (Some(line), Some(column)),
            "{wrong}: {error}"
        );
    }
}

#[test]
fn an_unknown_segment_is_named_with_its_place() {
    assert!(compiled().word("abʃa").unwrap_err().cause.contains("character 3: `ʃ` (U+0283)"));
    assert_eq!(compiled().rules().unknown("abʃa".as_bytes()), Some(2));
    assert!(compiled().word(&"a".repeat(129)).unwrap_err().cause.contains("more than 128"));
    assert!(syllables::tableau("in.um", &[], 9).unwrap_err().cause.contains("character 3"));
}

#[test]
fn damaged_rules_are_refused_or_do_no_harm() {
    let (rules, mut opened) = (compiled(), 0);
    for (at, flip) in (0..rules.bytes().len()).flat_map(|at| [(at, 1), (at, 0x84)]) {
        let mut bytes = [&[0], rules.bytes()].concat();
        bytes[at + 1] ^= flip;
        assert!(Rules::open(&rules.bytes()[..at]).is_err());
        let Ok(rules) = Rules::open(&bytes[1..]) else { continue };
        let (accent, scratch) = (Accent::new(rules, &[], &[]).unwrap(), &mut [0; 1 << 14]);
        if let Ok(verdicts) = accent.forecast(&person(&[1.0; 6]), b"abs", scratch) {
            assert!(verdicts.iter().all(|own| (0.0..1.001).contains(&own.expected)));
            opened += 1;
        }
    }
    assert!(opened > 100);
}

fn person(weights: &[f32]) -> Learner<Sga, Vec<u32>> {
    Learner::new(Sga::DEFAULT, Start::at(weights), vec![0; 99]).unwrap()
}

#[test]
fn the_coach_forecasts_the_likeliest_error_under_written_rules_and_orders_the_words() {
    let (compiled, scratch) = (compiled(), &mut vec![0; 1 << 14]);
    let (accent, person) =
        (Accent::new(compiled.rules(), &[], &[]).unwrap(), person(&[6.0, 5.0, 0.0, 9.0, 4.0, 1.0]));
    let devoiced = accent.forecast(&person, b"sab", scratch).unwrap()[2];
    assert!(devoiced.expected > 0.9 && accent.name(devoiced.instead) == "p", "{devoiced:?}");
    assert_eq!(accent.name(accent.forecast(&person, b"sta", scratch).unwrap()[0].after), "i");
    let (words, mut order) = (["sa", "sta", "sab"].as_slice(), [9; 3]);
    assert_eq!((accent.practice(&person, &words, &mut order, scratch), order), (Ok(3), [2, 1, 0]));
}

#[test]
fn real_words_are_parsed_segment_by_segment() {
    let outputs = |word: &str, vowels: &[String]| -> Vec<String> {
        let tableau = syllables::tableau(word, vowels, 9999).unwrap().tableau;
        tableau.candidates.into_iter().map(|candidate| candidate.output).collect()
    };
    for parse in [".i.num.", ".i.nu.<m>", "<i>.nu.<m>", "<i>.nu.m□.", ".□i.nu.<m>"] {
        assert!(outputs("/inum/", &[]).contains(&parse.into()), "{parse}");
    }
    assert_eq!(outputs("inum", &[]).len(), outputs("VCVC", &[]).len());
    assert!(outputs("t͡ʃa\u{303}ːkʰ", &[]).contains(&".t͡ʃa\u{303}ːkʰ.".into()));
    assert!(outputs("ng ai", &[]).contains(&"<ng>.ai.".into()));
    assert!(outputs("krk", &["r".into()]).contains(&".krk.".into()));
}

#[test]
fn rules_with_any_one_character_lost_or_changed_compile_or_get_a_place() {
    let random = &mut Random::new(5);
    let marks: Vec<char> = "[]{}()#_/*→>-+∅\"'\\\n \u{303}".chars().collect();
    for (at, lost) in RULES.char_indices() {
        let other = marks.get(random.below(marks.len() + 8)).map(char::to_string);
        let text =
            [&RULES[..at], &other.unwrap_or_default(), &RULES[at + lost.len_utf8()..]].concat();
        match rules::parse(&text) {
            Ok(rules) => assert!(!rules.tableau("", 9).unwrap().tableau.candidates.is_empty()),
            Err(error) => assert!(error.place.line.is_some(), "{error}"),
        }
    }
}
