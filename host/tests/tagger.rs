//! CRFsuite's format, taggers in packs, and the batch trainers against one another.

use rankle::learn::linear::PassiveAggressive;
use rankle::learn::{Choice, Evidence, Sign};
use rankle::store::{Names, Pack};
use rankle::structure::chain::{Adapted, Sentence, Tagger};
use rankle::structure::{Cost, Loss};
use rankle::{Learner, Random, Start, Tableau};
use rankle_host::batch::{Case, Problem, Stopping, Trainer};
use rankle_host::pack::of_sections;
use rankle_host::tagger::{Accuracy, Corpus, Document, Recipe, Sequence, Trained, train};

/// Simulated sequences whose label is their word's number modulo 3, plus `shift` for word 0.
fn simulated(sequences: usize, shift: usize) -> String {
    let (mut random, mut text) = (Random::new(7), String::new());
    for _ in 0..sequences {
        for _ in 0..1 + random.below(6) {
            let (word, size) = (random.below(20), random.normal());
            let label = (word + if word == 0 { shift } else { 0 }) % 3;
            text +=
                &format!("L{label}\tbias\tword={word}\tnoise={}\tsize:{size}\n", random.below(9));
        }
        text += "\n";
    }
    text
}

fn fit(corpus: &Corpus, learner: &str, loss: Option<Loss>, epochs: Option<u64>) -> Trained {
    let (trainer, stopping) = (Trainer::named(learner), Stopping { epochs, tolerance: None });
    let recipe =
        Recipe { learner, trainer, loss, c: None, costs: None, stopping, settings: &[], seed: 1 };
    train(corpus, &recipe, &|_, _| {}).unwrap()
}

fn document(text: impl AsRef<[u8]>) -> Document {
    Document::parse(text.as_ref(), &Default::default()).unwrap()
}

fn corpus(text: impl AsRef<[u8]>) -> Corpus {
    Corpus::new(&document(text)).unwrap()
}

fn packed(text: impl AsRef<[u8]>) -> Vec<u8> {
    let corpus = corpus(text);
    corpus.pack(&fit(&corpus, "lbfgs", None, None).weights).unwrap()
}

#[test]
fn names_escapes_and_values_are_read_as_crfsuite_defines_them() {
    let pack = packed("A\tw=\\:\tback\\\\\tstray\\x\t\t# a b:\nB:9\tw=\\::2e-1\n");
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    let is_known = |name: &str| {
        let (mut shares, names) = ([0.0; 2], [name]);
        let sentence = Sentence { starts: &[0, 1], names: &names.as_slice(), values: &[] };
        tagger.marginals(&sentence, &mut shares, &mut [0; 200]).unwrap();
        shares != [0.5; 2]
    };
    assert!(["# a b:", "back\\", "stray\\x", "w=:"].into_iter().all(is_known));
    assert!(!["", "# a b", "back\\\\", "strayx", "w=", "w=;"].into_iter().any(is_known));
    assert_eq!(tagger.labels().find(b"B:9"), Some(1));

    let objective = |text: &str| fit(&corpus(text), "lbfgs", None, None).objective.unwrap();
    let twice = objective("A\tx:2\n\nA\tx:2\n\nB\ty\n");
    assert!((objective("A\tx\tx\n\nA\tx:3\tx:-1\n\nB\ty:1\n") - twice).abs() < 1e-3);
    assert!((objective("@weight:2\nA\tx:2\n\nB\ty\n") - twice).abs() < 1e-3);
}

#[test]
fn a_file_gives_the_same_tagger_however_it_was_saved() {
    let text = simulated(20, 0).replace("word", "wörd");
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let padded = text.replace('\n', "\t\t\n");
    let saved = [text.replace('\n', "\r\n"), format!("\u{feff}\n\n{}", text.trim_end()), padded];
    for variant in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(packed(variant), packed(&text));
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    let labels: String = (0..1001).map(|label| format!("{label}\tx\n\n")).collect();
    let weights: String = (0..31_000).map(|name| format!("{}\tx{name}\n\n", name % 1000)).collect();
    for (text, words) in [
        ("A\tx\nB\ty\tz:1,5\n", "line 2, column 3: `1,5` follows a colon"),
        ("A\tx:nan\n", "line 1, column 2: `nan` is not finite"),
        ("A\tx\nB\ty\tat:3e16\n", "line 2, column 3: `3e16` is past the limit"),
        ("@weight:1e15\nA\tx\n", "past the limit"),
        ("A\tx\n@wieght:2\n", "line 2, column 1: `@wieght:2`"),
        ("@weight:-1\nA\tx\n", "negative"),
        ("A\tx\n\ty\n", "token 2 of this sequence has no label"),
        ("A x y\nB z\n", "no line has a tab"),
        ("A x y\t\nB z\t\n", "no line has a tab"),
        ("A\tx\nB y\nB y\n", "line 2: `B y` has no attributes"),
        (" \n\n", "empty"),
        ("\"A\"\t\"x\"\n", "in quotes"),
        (&format!("\nMy words\n{}", simulated(20, 0)), "line 2: `My words` has no attributes"),
        ("My words\t\t\n\t\t\nA\tx\nB\ty\n", "line 1: `My words` has no attributes"),
        ("Label\tphone\nA\tx\nB\ty\n", "line 1: this looks like a row of headings"),
        (&labels, "more than 1000 labels"),
        (&weights, "past the limit of 30000000 weights"),
    ] {
        let error = Document::parse(text.as_bytes(), &Default::default())
            .and_then(|read| Corpus::new(&read));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_tagger_tags_from_any_alignment_and_survives_damage() {
    let text = simulated(60, 0);
    let pack = packed(&text);
    for offset in 0..4 {
        let moved = [&vec![0; offset], pack.as_slice()].concat();
        let tagger = Tagger::open(&Pack::open(&moved[offset..]).unwrap()).unwrap();
        let unknown = text.replace("bias", "bias\tunseen:9");
        assert_eq!(
            Accuracy::measure(&tagger, &document(unknown), &mut |_, _| Ok(())).unwrap().of_tokens(),
            1.0
        );
    }
    let section = Pack::open(&pack).unwrap().section(Tagger::SECTION).unwrap();
    let (short, mut refused) = (document(simulated(3, 0)), 0);
    for at in 0..section.len() {
        let mut damaged = section.to_vec();
        damaged[at] ^= 0xff;
        let pack = of_sections(&[(Tagger::SECTION, damaged)]).unwrap();
        match Tagger::open(&Pack::open(&pack).unwrap()) {
            Ok(tagger) => drop(Accuracy::measure(&tagger, &short, &mut |_, _| Ok(()))),
            Err(error) => refused += usize::from(error == rankle::Error::Corrupt),
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn an_adapter_starts_as_the_tagger_and_learns_what_differs() {
    let pack = packed(simulated(60, 0));
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    let mut start = vec![1.0; 200];
    Adapted::start(&mut start);
    let method = PassiveAggressive { sign: Sign::Any, ..PassiveAggressive::PA1 };
    let fresh = Learner::new(method, Start::at(&start), vec![0; 1000]).unwrap();
    let (mut learner, mut wrong) = (fresh.clone(), 0);

    let text = document(simulated(400, 1));
    let (mut sequences, mut sequence) = (text.sequences(), Sequence::default());
    let (mut words, mut scratch) = ([0; 200], [0; 2000]);
    while sequences.read(&mut sequence, &|_| true).unwrap() {
        let example = Adapted::new(&tagger, 200, &sequence.sentence(), &mut words).unwrap();
        let trellis = example.trellis();
        let (mut labels, mut output) = (vec![0; trellis.length], vec![0; trellis.longest()]);
        tagger.tag(&sequence.sentence(), &mut labels, &mut scratch).unwrap();
        fresh.predict(&example, &mut output, &mut scratch).unwrap();
        assert!(trellis.labels_of(&output).eq(labels.iter().copied()));

        let index = |label: &std::borrow::Cow<'_, str>| {
            tagger.labels().find(label.as_bytes()).unwrap() as u32
        };
        let gold: Vec<u32> = sequence.labels.iter().map(index).collect();
        wrong += u64::from(gold != labels);
        trellis.output(&gold, &mut output).unwrap();
        learner.observe(&example, Evidence::Output(&output), &mut scratch).unwrap();
    }
    assert!(3 * learner.progress().mistakes < wrong, "{:?} {wrong}", learner.progress());
}

#[test]
fn what_an_adapter_learnt_holds_for_a_tagger_with_other_labels() {
    let names = ["x"].as_slice();
    let sentence = Sentence { starts: &[0, 1], names: &names, values: &[] };
    let (mut start, mut words, mut scratch) = ([0.0; 100], [0; 99], [0; 999]);
    Adapted::start(&mut start);
    let method = PassiveAggressive { sign: Sign::Any, ..PassiveAggressive::PA };
    let mut learner = Learner::new(method, Start::at(&start), [0; 200]).unwrap();
    let retrained =
        ["X\tx\n\nY\ty\n\nZ\tz\n", "Z\tz\n\nX\tx\n\nY\ty\n", "Y\ty\n\nW\tw\n\nZ\tz\n\nX\tx\n"];
    for (update, pack) in retrained.map(packed).iter().enumerate() {
        let tagger = Tagger::open(&Pack::open(pack).unwrap()).unwrap();
        let example = Adapted::new(&tagger, start.len(), &sentence, &mut words).unwrap();
        let (taught, mut output) = ([tagger.labels().find(b"Y").unwrap() as u32], [0]);
        if update == 0 {
            learner.observe(&example, Evidence::Output(&taught), &mut scratch).unwrap();
        }
        learner.predict(&example, &mut output, &mut scratch).unwrap();
        assert_eq!(output, taught, "update {update}");
    }
}

#[test]
fn any_number_of_cores_gives_the_same_bits() {
    let corpus = corpus(simulated(2500, 0));
    for &(name, _) in Trainer::NAMES.iter().filter(|(name, _)| *name != "boosting") {
        let [one, three] = [1, 3].map(|cores| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
            pool.install(|| fit(&corpus, name, None, Some(3)))
        });
        assert_eq!(one, three, "{name}");
        assert!(one.stopped_short.unwrap().contains("its epochs ran out"), "{name}");
    }
}

#[test]
fn the_exp_loss_is_minimised_on_a_chain_whose_outputs_outnumber_any_float() {
    let corpus = corpus(simulated(300, 0).replace("\n\n", "\n"));
    assert_eq!(fit(&corpus, "lbfgs", Some(Loss::Exp), None).stopped_short, None);
}

/// Two weights, so a fine grid finds the minimum too. Under most losses the bound on the second binds.
#[test]
fn each_trainer_brackets_the_minimum_that_a_grid_finds() {
    let marks: [&[u8]; 2] = [&[0, 1, 1, 0, 2, 2], &[0, 2, 1, 1, 3, 0]];
    let tableaux = marks.map(|marks| Tableau::new(2, marks).unwrap());
    let data = [
        (0, &[0], 7.0, [0.0, 2.0, 0.5]),
        (0, &[1], 1.5, [1.0, 0.0, 3.0]),
        (1, &[0], 4.0, [0.0, 1.0, 1.0]),
    ];
    let cases = data.each_ref().map(|(tableau, gold, frequency, costs)| Case {
        structure: &tableaux[*tableau],
        gold: *gold,
        cost: Cost::Parts(costs),
        frequency: *frequency,
    });
    for (&(name, loss), sign) in
        Loss::NAMES.iter().flat_map(|loss| [(loss, Sign::Any), (loss, Sign::NonNegative)])
    {
        let problem = Problem::new(cases.to_vec(), loss, 2.0, sign).unwrap();
        let (mut least, mut at) = (f64::INFINITY, [0.0; 2]);
        for width in [0.2, 0.02, 0.002, 0.0002] {
            let centre = at;
            for step in 0..31 * 31 {
                let moved = |axis: usize, by: i32| {
                    (centre[axis] + width * f64::from(by - 15)).max(sign.floor().into())
                };
                let point = [moved(0, step / 31), moved(1, step % 31)];
                let objective = problem.objective(&point).unwrap();
                if objective < least {
                    (least, at) = (objective, point);
                }
            }
        }
        assert_eq!(at[1] < 0.0, sign == Sign::Any && loss != Loss::Exp, "{name} {at:?}");
        for (_, trainer) in
            Trainer::NAMES.iter().filter(|(_, trainer)| trainer.losses().contains(&loss))
        {
            let fit = trainer.train(&problem, Stopping::default(), &|_, _| {}).unwrap();
            let case = format!("{trainer:?} {name} {sign:?} {least} {fit:?}");
            assert!(fit.objective - fit.gap <= least && fit.objective > least * 0.999, "{case}");
            assert!(fit.objective <= least * (1.0 + trainer.tolerance()), "{case}");
            assert!(
                (problem.objective(&fit.weights).unwrap() - fit.objective).abs() < 1e-9,
                "{case}"
            );
            assert!(fit.weights.iter().all(|&weight| weight >= sign.floor().into()), "{case}");
        }
    }
}
