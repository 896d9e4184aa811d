//! Features in rules, and the contexts and edits that textbooks need.

use rankle::generate::{Edits, Generator, Rules};
use rankle::{Grammar, Random, Theory};
use rankle_host::features::Table;
use rankle_host::rules::{self, Compiled};

type Rows = Vec<(String, Vec<f32>)>;

fn rows(rules: &Compiled, word: &str) -> Rows {
    let tableau = rules.tableau(word, 99_999).unwrap().tableau;
    let rows = tableau.candidates.iter().enumerate();
    sorted(
        rows.map(|(at, labels)| (labels.heard().into(), tableau.view().row(at).iter().collect()))
            .collect(),
    )
}

fn sorted(mut rows: Rows) -> Rows {
    rows.sort_by(|a, b| a.partial_cmp(b).unwrap());
    rows
}

fn outputs(top: &str, edit: &str, word: &str) -> String {
    let text = format!("constraints = ['Max']\ngen.edits = '{edit}'\n{top}");
    let forms = rows(&rules::parse(&text).unwrap(), word).into_iter().map(|(form, _)| form);
    forms.collect::<Vec<_>>().join(" ")
}

const SOUNDS: &str = "segments = 'p t k b d ɡ f s z ʃ β ɸ v m n ŋ j i y u e ø o æ ɑ ɑ̃ é'";

#[test]
fn a_change_of_features_changes_only_those() {
    for (edit, word, expected) in [
        ("[-son] → [-voice] / _ #", "dɑd", "dɑd dɑt"),
        ("[-son]→[−voi]", "zβ", "sɸ sβ zɸ zβ"),
        ("[+nasal] → [αplace] / _ [-syl αplace]", "nk", "nk ŋk"),
        ("[+nasal] → [αplace] / _ [-syl αplace]", "ŋf", "mf ŋf"),
        ("[-son] → [α voice] / _ [-son α voice]", "tbdk", "dbdk dbtk tbdk tbtk"),
        ("[-son] → [-αvoice] / _ [-son αvoice]", "tk", "dk tk"),
        ("V → [αback] / [+syl αback] C₀ _", "uktæ", "uktæ uktɑ"),
        ("V → [αback βround] / [αback βround] _ on tier V", "okti", "okti oktu"),
        ("V → [+high]", "eé", "eé ié"),
        ("[-cont] → [+nasal]", "k", "k ŋ"),
        ("s → [-ant]", "s", "s ʃ"),
        ("i → [-syllabic] / _ V", "iu", "iu ju"),
        ("V [+nasal] → [+nasal]", "ɑn", "ɑn ɑ̃"),
        ("[+syl +nasal] → [-nasal] n", "ɑ̃", "ɑn ɑ̃"),
        ("[^+son] → ∅", "tn", "n tn"),
        ("C V → 2 1 / # _", "titi", "itti titi"),
        ("ɑ + i → e", "ɑi-ɑ-i", "ɑiɑi ɑie"),
        ("{e o} → ɑ {i u}", "o", "o ɑu"),
    ] {
        let mut expected: Vec<&str> = expected.split(' ').collect();
        expected.sort_unstable();
        assert_eq!(outputs(SOUNDS, edit, word), expected.join(" "), "{edit}");
    }
}

#[test]
fn a_sound_with_no_counterpart_is_left_alone_and_named() {
    let text =
        "segments = 'p t d v'\ngen.edits = '[-son] → [-voice]'\nconstraints = ['Ident(voice)']";
    let rules = rules::parse(text).unwrap();
    assert_eq!(rows(&rules, "vd"), [("vd".into(), vec![0.0]), ("vt".into(), vec![1.0])]);
    assert!(rules.notes[0].text.contains("from `v` in just these features"));
    assert!(rules::parse(&text.replace(" v'", " v sh'")).unwrap().notes[0].is_doubt);
}

/// The rules with these segments, edits and one constraint.
fn grammar(segments: &str, edits: &[&str], constraint: &str) -> Compiled {
    let text =
        format!("segments = '{segments}'\ngen.edits = {edits:?}\nconstraints = ['{constraint}']");
    rules::parse(&text).unwrap()
}

fn forms(rules: &Compiled, word: &str) -> String {
    Vec::from_iter(rows(rules, word).into_iter().map(|(form, _)| form)).join(" ")
}

#[test]
fn a_variable_that_has_no_result_is_named_with_its_value() {
    let rules = grammar("p b t d s", &["C → [αvoice]"], "Max");
    assert!(rules.notes[0].text.contains("from `s` in just these features where α is +"));
    let rules = grammar("p t k m n a", &["[+nasal] → [αplace] / _ [αplace]"], "Max");
    let [note] = &rules.notes[..] else { panic!("{:?}", rules.notes) };
    assert!(note.text.contains("`m` or `n` in just these features where α is as in `k`, so"));
    assert_eq!(
        grammar("p t k m n a", &["[+nasal] → [αplace] / _ {[αplace -dors]}"], "Max").notes,
        []
    );
}

#[test]
fn vowels_with_no_other_partner_pair_up_across_heights() {
    let kyrgyz = grammar("t i y ɯ u e ø a o", &["V → [αback]", "V → [αround]"], "Max");
    assert_eq!((forms(&kyrgyz, "te"), kyrgyz.notes.len()), ("ta te to tø".into(), 0));
    assert_eq!(forms(&kyrgyz, "a"), "a e o ø");
    let finnish = grammar("i y u e ø o æ ɑ", &["V → [αback]"], "Max");
    assert_eq!([forms(&finnish, "e"), forms(&finnish, "ɑ")], ["e", "æ ɑ"]);
    assert!(finnish.notes[0].text.contains("from `i` or `e` in just these features where α is +"));
}

#[test]
fn changes_of_features_combine_where_all_their_contexts_hold() {
    let edits = ["C → [+voice] / V _", "C → [+cont] / _ V", "C → [+round] / _ C₀ u"];
    let rules = grammar("k ɡ x ɣ kʷ ɡʷ xʷ ɣʷ a u", &edits, "Ident(voice)");
    assert_eq!(forms(&rules, "ka"), "ka xa");
    assert_eq!(forms(&rules, "ak"), "ak aɡ");
    assert_eq!(forms(&rules, "aka"), "aka axa aɡa aɣa");
    let all = rows(&rules, "aku");
    assert!(all.len() == 8 && all.contains(&("aɣʷu".into(), vec![1.0])), "{all:?}");

    // Neither change has a result alone.
    assert_eq!(forms(&grammar("i u", &["V → [+back]", "V → [+round]"], "Max"), "i"), "i u");
    let rules = grammar("t d s", &["t → [+voice]", "t → [+cont]"], "Max");
    assert!(rules.notes[0].text.contains("of both `t → [+voice]` and `t → [+cont]`"));
}

#[test]
fn two_contexts_combine_exactly_where_each_applies_alone() {
    let contexts =
        ["_ C₀ i", "_ u on tier V", "u _", "# C₀ _", "_ (t) #", "i [] _ t", "+ _", "_ V₀ t V₀ #"];
    let random = &mut Random::new(5);
    let mut letters =
        |most| String::from_iter((0..random.below(most)).map(|_| ["t", "i", "u"][random.below(3)]));
    for (one, other) in contexts.iter().flat_map(|one| contexts.map(|other| (one, other))) {
        let edits = [format!("e → [+back] / {one}"), format!("e → [+round] / {other}")];
        let rules = grammar("t i u e ø ɤ o", &[&edits[0], &edits[1]], "Max");
        for _ in 0..20 {
            let word = format!("{}{}e{}", letters(3), letters(2).replace('t', "t-"), letters(5));
            let [back, round, both] = ['ɤ', 'ø', 'o'].map(|it| forms(&rules, &word).contains(it));
            assert_eq!(both, back && round, "{edits:?} in {word}");
        }
    }
}

#[test]
fn ident_of_a_position_marks_any_change_in_it() {
    let marks = |constraint| {
        let all = rows(&grammar("t d e o", &["t → d", "e → o"], constraint), "te-tete");
        all.into_iter().find(|(form, _)| form == "dododo").unwrap().1[0]
    };
    assert_eq!(["Ident(Root)", "Ident(Affix)", "Ident(V)"].map(marks), [2.0, 4.0, 3.0]);
}

#[test]
fn a_low_vowel_is_minus_atr_and_has_no_value_of_tense() {
    let rules = |constraint| grammar("k e ɛ a", &["V → [αatr]"], constraint);
    let expected = [("eka", 1.0), ("ɛka", 0.0)].map(|(it, mark)| (it.into(), vec![mark]));
    assert_eq!(rows(&rules("Agree(atr)"), "eka"), expected);
    assert!(rules("Agree(tense)").notes.iter().any(|note| note.text.contains("never marks `a`")));
}

#[test]
fn other_ways_to_write_a_sound_give_its_features() {
    let same = "k' kʼ, ts’ tsʼ, kw kʷ, tj tʲ, ny nʲ, ph pʰ, mb ᵐb, ndz ⁿdz, tl tˡ, ʔm ˀm, AH1 ʌ, AH0 ə, \
                ER0 ɚ, m̪ ɱ, s̠ ʃ, t̠ʃ tʃ, k̟ c";
    for pair in same.split(", ") {
        let table = Table::built_in(&Vec::from_iter(pair.split(' '))).unwrap();
        assert_eq!(table.rows[0], table.rows[1], "{pair}");
    }
    let table = Table::built_in(&["p̪", "β̞", "á", "k*"]).unwrap();
    let value = |row: usize, name| table.rows[row][table.find(name).unwrap()[0]];
    assert_eq!([value(0, "labiodental"), value(1, "sonorant")], [Some(true); 2]);
    let doubts = rankle_host::features::doubts(&table);
    assert!(matches!(&doubts[..], [doubt] if doubt.text.contains("a mark in `k*`;")), "{doubts:?}");
}

#[test]
fn features_of_ones_own_may_be_listed_or_read_from_a_table() {
    let listed = "segments = 'P T B D'\n[features]\nvoice = 'B D'\n'+lab' = 'P B'";
    assert_eq!(outputs(listed, "[-labial] → [-voi]", "BD"), "BD BT");
    let folder = tempfile::tempdir().unwrap();
    let table = "Made up\r\n;voice;delayed release\r\nP;-;-\r\n\r\nB;+;-\r\nk_>;–;+\r\n";
    std::fs::write(folder.path().join("own.csv"), table).unwrap();
    let text = "features = 'own.csv'\nconstraints = ['[+delayed_release] #', '[+voice] []']";
    std::fs::write(folder.path().join("rules.toml"), text).unwrap();
    let rules = rules::read(&folder.path().join("rules.toml").into()).unwrap();
    assert_eq!(rows(&rules, "B B k_>")[0].1, [1.0, 2.0]);

    let built_in = Table::built_in(&["t͡ʃʰ", "ãː", "AA1"]).unwrap();
    assert_eq!(Table::parse(built_in.text().as_bytes()).unwrap().rows, built_in.rows);
    assert_eq!(Table::parse(b"a\tb\nx\t+\t0").unwrap().rows, [[Some(true), None]]);
    assert_eq!(Table::parse(b"a,,note\n+,x,rare\n-,y").unwrap().segments, ["x", "y"]);
    for (table, line, column, cause) in [
        ("\ta\tb\nx\t+\t-\ny\t+\t?", 3, 3, "`y` has `?` for `b`"),
        ("\ta\tb\nx\t+\t-\ny\t+", 3, 3, "`y` has no value for `b`"),
        ("\ta\tb\nx\t+\t-\nx\t+\t+", 3, 1, "listed twice"),
        ("\ta\ta\nx\t+\t-", 1, 3, "listed twice"),
        ("\ta\tb\nx\t+\t-\t+", 2, 4, "under no feature"),
        ("x\t+\t-\ny\t+\t+", 1, 1, "no names"),
    ] {
        let error = Table::parse(table.as_bytes()).unwrap_err();
        let place = (error.place.line, error.place.column);
        assert!(error.cause.contains(cause) && place == (Some(line), Some(column)), "{error}");
    }
}

const RULES: &str = r##"segments = "t d a i e"
constraints = [
    "Ident(voice)",
    "Ident(high)",
    "Ident(low, Root)",
    "Ident(voice) / _ V in output",
    "Ident(high) / t _ C* {i #} in output",
    "Dep / _ (C) + in output",
    "Ident(voice) / + V* _",
    "Max / a _ on tier V",
    "Dep / _ {+ #}",
    "Linearity",
    "Uniformity",
    "e → a i / C _",
    "Agree(voice)",
    "Agree(high)",
    "C + C",
    "V +",
    "d V₀ #",
]
[gen]
edits = ["C → [αvoice]", "∅ → i / d _", "C → ∅ / _ +", "t V → V t", "a i → e", "e → a i", "e → i a"]
"##;

/// A segment of an input.
#[derive(Clone, Copy)]
struct Input {
    sound: char,
    is_initial: bool,
    is_root: bool,
}

/// A candidate: each output segment or boundary with the indices of its inputs, and the edits that those do
/// not show.
#[derive(Clone, Default)]
struct Candidate {
    outputs: Vec<(char, Vec<usize>)>,
    /// (Kind, input index) of each edit: `-` deletes, `i` inserts, `x` swaps, `c` coalesces, `a` and `b`
    /// break.
    edits: Vec<(char, usize)>,
}

fn is_vowel(sound: char) -> bool {
    "aie".contains(sound)
}

/// The candidates of `RULES` from `at` on, with no automaton.
fn candidates(word: &[Input], at: usize) -> Vec<Candidate> {
    let step = |outputs: &[(char, &[usize])], edit: Option<char>| Candidate {
        outputs: outputs.iter().map(|&(sound, inputs)| (sound, inputs.to_vec())).collect(),
        edits: Vec::from_iter(edit.map(|edit| (edit, at))),
    };
    let joined = |a: &Candidate, b: &Candidate| Candidate {
        outputs: [a.outputs.clone(), b.outputs.clone()].concat(),
        edits: [a.edits.clone(), b.edits.clone()].concat(),
    };
    let boundary = |at: usize| step(if word[at].is_initial { &[('+', &[])] } else { &[] }, None);
    let mut gaps = vec![Candidate::default()];
    gaps.extend((at > 0 && word[at - 1].sound == 'd').then(|| step(&[('i', &[])], Some('i'))));
    let Some(&Input { sound, .. }) = word.get(at) else { return gaps };
    let next = word.get(at + 1);
    let mut steps = vec![(1, step(&[(sound, &[at])], None))];
    match sound {
        't' | 'd' => {
            steps.push((1, step(&[(if sound == 't' { 'd' } else { 't' }, &[at])], Some('v'))));
            steps.extend(next.filter(|next| next.is_initial).map(|_| (1, step(&[], Some('-')))));
        }
        'e' => steps.extend(
            [('a', 'i', 'a'), ('i', 'a', 'b')]
                .map(|(one, two, edit)| (1, step(&[(one, &[at]), (two, &[at])], Some(edit)))),
        ),
        _ => {}
    }
    match (sound, next.map(|next| next.sound)) {
        ('a', Some('i')) => {
            steps.push((2, joined(&step(&[('e', &[at, at + 1])], Some('c')), &boundary(at + 1))))
        }
        ('t', Some(vowel)) if is_vowel(vowel) => {
            let first = joined(&step(&[(vowel, &[at + 1])], Some('x')), &boundary(at + 1));
            steps.push((2, joined(&first, &step(&[('t', &[at])], None))));
        }
        _ => {}
    }
    let mut all = Vec::new();
    for (gap, (len, step)) in gaps.iter().flat_map(|gap| steps.iter().map(move |step| (gap, step)))
    {
        let begun = joined(&joined(gap, &boundary(at)), step);
        all.extend(candidates(word, at + len).iter().map(|rest| joined(&begun, rest)));
    }
    all
}

fn marks(word: &[Input], Candidate { outputs, edits }: &Candidate) -> (String, Vec<f32>) {
    let text =
        |outputs: &[(char, Vec<usize>)]| outputs.iter().map(|output| output.0).collect::<String>();
    let bare = |outputs: &[(char, Vec<usize>)]| text(outputs).replace('+', "");
    let (form, written) = (bare(outputs), text(outputs));
    // For each output, the inputs that differ from it in having one of some sounds.
    let changes = |sounds: &'static str| {
        outputs.iter().enumerate().map(move |(at, (sound, inputs))| {
            let differs =
                |&input: &usize| sounds.contains(word[input].sound) != sounds.contains(*sound);
            (at, Vec::from_iter(inputs.iter().copied().filter(differs)))
        })
    };
    let in_input = |sounds, holds: &dyn Fn(usize) -> bool| {
        changes(sounds).flat_map(|(_, inputs)| inputs).filter(|&at| holds(at)).count()
    };
    let in_output = |sounds, holds: &dyn Fn(String, String) -> bool| {
        let changed = changes(sounds).filter(|(_, inputs)| !inputs.is_empty());
        changed.filter(|&(at, _)| holds(bare(&outputs[..at]), bare(&outputs[at + 1..]))).count()
    };
    let edited = |kind: char, holds: &dyn Fn(usize) -> bool| {
        edits.iter().filter(|&&(own, at)| own == kind && holds(at)).count()
    };
    let pairs = |text: &str, holds: &dyn Fn(char, char) -> bool| {
        text.chars().zip(text.chars().skip(1)).filter(|&(a, b)| holds(a, b)).count()
    };
    let is_before_boundary = |at: &usize| {
        let rest = text(&outputs[at + 1..]);
        rest.strip_prefix(['t', 'd']).unwrap_or(&rest).starts_with('+')
    };
    let morphemes: Vec<&str> = written.split('+').collect();
    let filled: Vec<&str> = morphemes.iter().copied().filter(|part| !part.is_empty()).collect();
    let marks = [
        in_input("d", &|_| true),
        in_input("i", &|_| true),
        in_input("a", &|at| word[at].is_root),
        in_output("d", &|_, after| after.starts_with(is_vowel)),
        in_output("i", &|before, after| {
            before.ends_with('t') && !after.trim_start_matches(['t', 'd']).starts_with(['a', 'e'])
        }),
        (0..outputs.len())
            .filter(|&at| outputs[at] == ('i', vec![]))
            .filter(is_before_boundary)
            .count(),
        in_input("d", &|at| {
            (0..=at).any(|start| {
                word[start].is_initial && word[start..at].iter().all(|own| is_vowel(own.sound))
            })
        }),
        edited('-', &|at| {
            word[..at].iter().map(|own| own.sound).rfind(|&sound| is_vowel(sound)) == Some('a')
        }),
        edited('i', &|at| word.get(at).is_none_or(|own| own.is_initial)),
        edited('x', &|_| true),
        edited('c', &|_| true),
        edited('a', &|at| at > 0 && !is_vowel(word[at - 1].sound)),
        pairs(&form, &|a, b| a != b && !is_vowel(a) && !is_vowel(b)),
        pairs(&form.replace(['t', 'd'], ""), &|a, b| (a == 'i') != (b == 'i')),
        filled
            .windows(2)
            .filter(|pair| pair[0].ends_with(['t', 'd']) && pair[1].starts_with(['t', 'd']))
            .count(),
        (1..morphemes.len()).filter(|&at| morphemes[..at].concat().ends_with(is_vowel)).count(),
        form.trim_end_matches(is_vowel).ends_with('d').into(),
    ];
    (form, marks.map(|mark| mark as f32).to_vec())
}

/// A random word, as text and as inputs.
fn word(random: &mut Random) -> (String, Vec<Input>) {
    let (mut text, mut word, root) = (String::new(), Vec::new(), random.below(2));
    for morpheme in 0..1 + root + random.below(2) {
        text += match (morpheme, morpheme == root) {
            (0, _) => "",
            (_, true) => "√",
            _ => ["+", "-"][random.below(2)],
        };
        for at in 0..1 + random.below(3) {
            let sound = b"tdaiaie"[random.below(7)].into();
            word.push(Input {
                sound,
                is_initial: at == 0 && morpheme > 0,
                is_root: morpheme == root,
            });
            text.push(sound);
        }
    }
    (text, word)
}

#[test]
fn every_kind_of_edit_and_context_equals_enumeration() {
    let limited = rules::parse(&format!("{RULES}most-edits = 2")).unwrap();
    for (rules, most_edits) in [(rules::parse(RULES).unwrap(), usize::MAX), (limited, 2)] {
        let (random, mut totals) = (&mut Random::new(2), [0.0; 17]);
        for (text, word) in (0..150).map(|_| word(random)) {
            let all = candidates(&word, 0).into_iter().filter(|own| own.edits.len() <= most_edits);
            let all: Vec<Candidate> = all.collect();
            let expected = sorted(all.iter().map(|candidate| marks(&word, candidate)).collect());
            assert_eq!(rows(&rules, &text), expected, "{text}");
            expected.iter().for_each(|(_, marks)| {
                totals.iter_mut().zip(marks).for_each(|(sum, mark)| *sum += mark)
            });

            let (view, segments, mut faithful) =
                (rules.rules(), rules.word(&text).unwrap(), vec![0.0; 17]);
            let edits = Edits::new(&view, &segments);
            edits.each_faithful_mark(|constraint| faithful[constraint] += 1.0);
            assert_eq!(faithful, marks(&word, &all[0]).1, "{text}");
            assert!(edits.lattice(&mut vec![0; edits.size().words].as_mut_slice()).is_ok());
        }
        assert!(!totals.contains(&0.0), "{totals:?}");
    }
}

#[test]
fn without_gen_a_word_has_the_marks_that_the_automaton_gives() {
    let text = "segments = 't d a i e'\nconstraints = ['Agree(high)', '# C* d', '[] [] #', 'a (t) {i #} on tier [^+voice -syl]']\n[variants]\na = 'A'";
    let (alone, with_gen) =
        (rules::parse(text).unwrap(), rules::parse(&format!("gen.edits = []\n{text}")).unwrap());
    assert!(alone.bytes().len() < with_gen.bytes().len());
    let random = &mut Random::new(4);
    for text in (0..100).map(|_| word(random).0.replacen('a', "A", 1)) {
        let expected = rows(&with_gen, &text);
        assert_eq!(rows(&alone, &text), expected, "{text}");
        let harmony = Edits::new(&alone.rules(), &alone.word(&text).unwrap()).harmony(&[1.0; 4]);
        assert_eq!(harmony, Ok(-expected[0].1.iter().sum::<f32>()));
    }
}

#[test]
fn a_device_names_a_double_edit_and_survives_damage() {
    let text = "segments = 's k a e i'\nconstraints = ['Linearity', 's k', 'Ident(low) / _ + in output', 'e']\n\
                gen.edits = ['s k → k s / V C* _', 'e → a i']";
    let (rules, values) = (rules::parse(text).unwrap(), [1.0, 5.0, 1.0, 4.0]);
    let grammar = Grammar::new(Theory::Maxent, &values).unwrap();
    let winner = |rules: Rules<'_>| {
        let (word, mut memory, path) = (rules.read(b"ask+e")?, vec![0; 1 << 13], &mut [0; 99]);
        let memory = &mut memory.as_mut_slice();
        let lattice = Edits::new(&rules, &word).lattice(memory)?;
        let len = grammar.best(&lattice, path, memory)?;
        let outputs = lattice.labels(&path[..len]).map(|label| Edits::segments(label)[1]);
        Ok::<_, rankle::Error>(
            outputs.filter_map(|own| rules.names().get(own.into())).collect::<String>(),
        )
    };
    assert_eq!(winner(rules.rules()).unwrap(), "aksai");
    for (at, flip) in (0..rules.bytes().len()).flat_map(|at| [(at, 1), (at, 0x84)]) {
        let mut bytes = rules.bytes().to_vec();
        bytes[at] ^= flip;
        assert!(Rules::open(&bytes).and_then(winner).map_or(true, |form| form.len() < 99));
    }
}

#[test]
fn a_mistake_is_named_with_its_place_and_a_look_alike() {
    for (pattern, column, said) in [
        ("g #", 6, "write `ɡ` (U+0261), which looks like it"),
        ("[+vioce]", 8, "write `voice`"),
        ("voice #", 6, "between brackets"),
        ("[+place]", 8, "write αplace"),
        ("[αplace] [αvoice]", 6, "α stands for a group"),
        ("[+Root] #", 6, "only segments of the input"),
        ("Max / _ V in output", 6, "changing or inserting one segment"),
        ("p t → ∅", 6, "∅ cannot be paired"),
        ("C₀ → ∅", 6, "only one segment"),
        ("p t on tier V", 6, "no segments fit"),
        ("Ident(voice C V)", 20, "`)` is missing"),
    ] {
        let error =
            rules::parse(&format!("{SOUNDS}\ngen.edits = 'p → b'\n[constraints]\nX = '{pattern}'"))
                .unwrap_err();
        let place = (error.place.line, error.place.column);
        assert!(
            error.to_string().contains(said) && place == (Some(4), Some(column)),
            "{pattern}: {error}"
        );
    }
    let rules = rules::parse("segments = 'ɡ aː'\nconstraints = ['ɡ #']").unwrap();
    assert!(rules.word("aːg").unwrap_err().mend.contains("`ɡ`"));
    assert!(rules.word("ɡa:").unwrap_err().mend.contains("`aː`"));
    let error = rules::parse("segments = 'p Q'\nconstraints = ['[+voice]']").unwrap_err();
    assert!(error.cause.contains("`Q` has no built-in features"));
}
