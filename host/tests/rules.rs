//! Rules files, the candidates that they make, and the coach that reads them.

use rankle::generate::{Coach, Edits, Generator, Rules};
use rankle::learn::linear::Sga;
use rankle::structure::Structure;
use rankle::{Error, Grammar, Learner, Random, Start, Theory};
use rankle_host::dataset::Labelled;
use rankle_host::rules::{self, Compiled, syllables};
use std::collections::BTreeMap;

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
        let coach = Coach::new(rules, Grammar::new(Theory::Maxent, &[1.0; 6]).unwrap()).unwrap();
        if let Ok(diagnosis) = coach.diagnose(b"abs", &mut [0; 99], &mut [0; 1 << 14]) {
            assert!(diagnosis.right + diagnosis.error < 1.001);
            opened += 1;
        }
    }
    assert!(opened > 100);
}

/// Each pronunciation's probability under MaxEnt, by listing the candidates.
fn chances(word: &str, weights: &[f32]) -> BTreeMap<String, f32> {
    let mut chances = BTreeMap::new();
    for (form, marks) in by_hand(word, usize::MAX) {
        let harmony: f32 = marks.iter().zip(weights).map(|(mark, weight)| -mark * weight).sum();
        *chances.entry(form.replace('∅', "")).or_default() += harmony.exp();
    }
    let total: f32 = chances.values().sum();
    chances.into_iter().map(|(form, mass)| (form, mass / total)).collect()
}

#[test]
fn the_coach_gives_the_correct_form_and_then_the_likeliest_distinct_errors() {
    let (compiled, random) = (compiled(), &mut Random::new(3));
    for word in words() {
        let weights: Vec<f32> = (0..6).map(|_| 1.0 + 3.0 * random.uniform()).collect();
        let (rules, k) = (compiled.rules(), 1 + random.below(6));
        let coach = Coach::new(rules, Grammar::new(Theory::Maxent, &weights).unwrap()).unwrap();
        let scratch = &mut vec![0; Coach::size(&rules, word.as_bytes(), k).unwrap().words];
        let (mut text, mut found) =
            (vec![0; Coach::text_bytes(&rules, word.as_bytes(), k).unwrap()], vec![0.0; k]);
        let count = coach.pronunciations(word.as_bytes(), &mut text, &mut found, scratch).unwrap();

        let mut expected = chances(&word, &weights);
        assert_eq!(count, k.min(expected.len()));
        let forms = str::from_utf8(&text).unwrap().split('\0');
        assert_eq!(forms.clone().next(), Some(word.as_str()));
        for (place, (form, found)) in forms.zip(&found).take(count).enumerate() {
            let chance = expected.remove(form).unwrap();
            assert!((chance - found).abs() < 1e-5, "{word} as {form}");
            assert!(
                place == 0 || expected.values().all(|&other| other <= chance + 1e-6),
                "{word} as {form}"
            );
        }
    }
}

#[test]
fn the_coach_names_the_likeliest_error_and_its_cause_and_orders_the_words() {
    let (compiled, text, scratch) = (compiled(), &mut [0; 40], &mut vec![0; 1 << 14]);
    for theory in [Theory::Ot, Theory::Maxent] {
        let grammar = Grammar::new(theory, &[6.0, 5.0, 0.0, 9.0, 4.0, 1.0]).unwrap();
        let coach = Coach::new(compiled.rules(), grammar).unwrap();
        for (word, error, cause) in
            [("sab", "sap\0", Some(1)), ("sta", "sita\0", Some(0)), ("ia", "tia\0", Some(2))]
        {
            let diagnosis = coach.diagnose(word.as_bytes(), text, scratch).unwrap();
            assert!(text.starts_with(error.as_bytes()), "{word}: {text:?}");
            // Onset weighs nothing, so under weights nothing prefers the error.
            assert_eq!(
                diagnosis.constraint,
                cause.filter(|&cause| cause != 2 || theory == Theory::Ot)
            );
            assert_eq!(diagnosis.right, coach.chance(word.as_bytes(), scratch).unwrap());
        }
        let (words, mut order) = (["sa", "sta", "sab"].as_slice(), [9; 3]);
        assert_eq!(coach.practice(&words, &mut order, scratch), Ok(3));
        assert_eq!(order, if theory == Theory::Ot { [1, 2, 0] } else { [2, 1, 0] });
    }
}

#[test]
fn a_speech_models_doubt_teaches_as_it_does_in_a_tableau_at_any_offset() {
    let (compiled, random) = (compiled(), &mut Random::new(8));
    let grammar = Grammar::new(Theory::Maxent, &[1.0; 6]).unwrap();
    let (rules, coach) = (compiled.rules(), Coach::new(compiled.rules(), grammar).unwrap());
    let learnt = |example: &dyn rankle::structure::Example, evidence: rankle::Evidence<'_>| {
        // A constant step shows the gradient. One that sizes itself also depends on the structure.
        let sga = Sga { rate: 1.0, ..Sga::DEFAULT };
        let mut learner = Learner::new(sga, Start::at(&[1.0; 6]), vec![0; 99]).unwrap();
        learner.observe(example, evidence, &mut [0; 9999]).unwrap();
        learner.state().values().to_vec()
    };
    for (word, offset) in [("abs", 0.0), ("ass", -1e6), ("stt", 3.0)] {
        let tableau = compiled.tableau(word, 999).unwrap().tableau;
        let heard: Vec<String> =
            rows(&tableau).into_iter().map(|(form, _)| form.replace('∅', "")).collect();
        let all: Vec<String> = chances(word, &[0.0; 6]).into_keys().collect();
        for forms in all.chunks(1).chain([all.as_slice()]) {
            let scores: Vec<f32> = forms.iter().map(|_| -(random.below(4) as f32)).collect();
            let score = |form| {
                forms.iter().position(|f| f == form).map_or(f32::NEG_INFINITY, |at| scores[at])
            };
            let listed: Vec<f32> = heard.iter().map(score).collect();
            let expected = learnt(&tableau.view(), rankle::Evidence::Likelihoods(&listed));

            let scores: Vec<f32> = scores.iter().map(|score| score + offset).collect();
            let memory =
                &mut vec![0; Coach::size(&rules, word.as_bytes(), forms.len()).unwrap().words];
            let (segments, ample) = (compiled.word(word).unwrap(), &mut vec![0; 1 << 16]);
            for hearing in [
                coach.hear(word.as_bytes(), &forms, &scores, &mut memory.as_mut_slice()),
                Edits::new(&rules, &segments).hear(&forms, &scores, &mut ample.as_mut_slice()),
            ] {
                let found = learnt(&hearing.unwrap().lattice, hearing.unwrap().evidence);
                let is_close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5);
                assert!(is_close, "{word} as {forms:?}: {found:?} {expected:?}");
            }
        }
    }
}

#[test]
fn scores_that_cannot_teach_truly_are_refused() {
    let compiled = compiled();
    let grammar = Grammar::new(Theory::Maxent, &[1.0; 6]).unwrap();
    let (rules, coach) = (compiled.rules(), Coach::new(compiled.rules(), grammar).unwrap());
    let all: Vec<String> = chances("ab", &[0.0; 6]).into_keys().collect();
    let with = |extra: &str| [all.clone(), vec![extra.to_owned()]].concat();
    for (forms, last, others, status) in [
        (with("?"), 1.0, 0.0, Error::NoMatch),
        (with("ssss"), 1.0, 0.0, Error::NoMatch),
        (with("?"), f32::NEG_INFINITY, f32::NEG_INFINITY, Error::NoMatch),
        (with("?"), f32::NAN, 0.0, Error::NotFinite),
        (all[1..].to_vec(), 0.0, 0.0, Error::Unscored),
        (vec!["ab".into(), "?".into()], -9.0, 0.0, Error::Unscored),
    ] {
        let scores = [vec![others; forms.len() - 1], vec![last]].concat();
        let (forms, memory) = (forms.as_slice(), &mut vec![0; 1 << 16]);
        let by_coach = coach.hear(b"ab", &forms, &scores, &mut memory.as_mut_slice()).err();
        let word = compiled.word("ab").unwrap();
        let by_edits = Edits::new(&rules, &word).hear(&forms, &scores, &mut memory.as_mut_slice());
        assert_eq!([by_coach, by_edits.err()], [Some(status); 2], "{forms:?}");
    }
}

#[test]
fn the_coach_asks_for_at_most_twice_the_scratch_that_it_uses() {
    let compiled = compiled();
    // With more than nine repeats, the longest pronunciation has more segments than a word may.
    for (theory, repeats) in [(Theory::Maxent, 1), (Theory::Maxent, 9), (Theory::Ot, 3)] {
        let grammar = Grammar::new(theory, &[6.0, 5.0, 0.0, 9.0, 4.0, 1.0]).unwrap();
        let (coach, word) =
            (Coach::new(compiled.rules(), grammar).unwrap(), "stabs".repeat(repeats));
        let words = Coach::size(&compiled.rules(), word.as_bytes(), 3).unwrap().words;
        // The longest pronunciation takes the most.
        let (rules, segments) = (compiled.rules(), compiled.word(&word).unwrap());
        let lattice = Edits::new(&rules, &segments).lattice(&mut vec![0; 1 << 16].leak()).unwrap();
        let output = |label| Edits::segments(label)[1];
        let lengths: Vec<f32> =
            lattice.arcs().iter().map(|arc| output(arc.label).min(1).into()).collect();
        let path = &mut [0; 999];
        let len = lattice.best(&lengths, path, &mut [0; 9999]).unwrap();
        let heard = lattice.labels(&path[..len]).map(output).filter(|&segment| segment != 0);
        let text = &mut [0; 999];
        let mut writer = rankle::bytes::Writer::new(text);
        rules.write(&heard.collect::<Vec<_>>(), &mut writer);
        let longest = str::from_utf8(writer.written().unwrap()).unwrap();
        let run = |words: usize| {
            let scratch = &mut vec![0; words];
            coach.pronunciations(word.as_bytes(), &mut [0; 999], &mut [0.0; 3], scratch)?;
            coach.diagnose(word.as_bytes(), &mut [0; 999], scratch)?;
            let forms = [longest];
            coach.hear(word.as_bytes(), &forms.as_slice(), &[0.0], &mut &mut scratch[..]).map(drop)
        };
        assert_eq!((run(words), run(words / 2)), (Ok(()), Err(Error::ShortScratch)), "{word}");
    }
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
