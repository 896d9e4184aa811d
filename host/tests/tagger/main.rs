//! CRFsuite's format, taggers in packs, and the batch trainers against one another.

mod going_on;

use rankle::learn::linear::PassiveAggressive;
use rankle::learn::{Choice, Evidence, Sign};
use rankle::store::{Names, Pack};
use rankle::structure::chain::{Adapted, Counts, Sentence, Tagger, Weights};
use rankle::structure::{Cost, Loss};
use rankle::{Learner, Random, Start, Tableau};
use rankle_host::algorithm::Algorithm;
use rankle_host::batch::{Case, Problem, Stopping, Trainer};
use rankle_host::online::Setting;
use rankle_host::pack::of_sections;
use rankle_host::tagger::{Accuracy, Corpus, Document, Pairs, Recipe, Sequence, Trained, train};
use std::borrow::Cow;
use std::collections::BTreeMap;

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

/// `eg` is the batch trainer.
fn recipe(learner: &str, settings: &[(&str, &str)]) -> Recipe<'static> {
    let mut recipe = Recipe::new(Algorithm::named(learner).unwrap().in_batch(true));
    settings.iter().for_each(|(name, value)| recipe.settings.set(name, Setting::parse(value)));
    recipe
}

fn fit(corpus: &Corpus, learner: &str, loss: Option<Loss>, epochs: Option<u64>) -> Trained {
    let mut recipe = recipe(learner, loss.map(|loss| ("loss", loss.name())).as_slice());
    recipe.stopping.epochs = epochs;
    train(corpus, &recipe, &|_, _| {}).unwrap()
}

fn token_accuracy(tagger: &Tagger<'_>, test: &Document) -> rankle_host::Result<f64> {
    Ok(Accuracy::measure(tagger, test, &|_, _| (), &mut |_, _| Ok(()))?.of_tokens())
}

fn document(text: impl AsRef<[u8]>) -> Document {
    Document::parse(text.as_ref(), &Default::default()).unwrap()
}

fn corpus(text: impl AsRef<[u8]>) -> Corpus {
    Corpus::new(&document(text), &|_, _| {}).unwrap()
}

fn packed(text: impl AsRef<[u8]>) -> Vec<u8> {
    fit(&corpus(text), "lbfgs", None, None).pack
}

/// Simulated sequences in which each label has a few words and a few labels to follow it. Some count
/// more than once, and one is far longer than the others.
fn many_labels(sequences: usize, labels: usize, seed: u64) -> String {
    let (mut random, mut text) = (Random::new(seed), String::new());
    for sequence in 0..sequences {
        let mut label = random.below(labels);
        text += if sequence % 7 == 3 { "@weight:2.5\n" } else { "" };
        for _ in 0..if sequence == 20 { 60 } else { 1 + random.below(4) } {
            let (word, size) = (label + random.below(3), random.normal());
            text += &format!("L{label}\tbias\tword={word}\tsize{}:{size}\n", label % 2);
            label = if label == 0 {
                random.below(labels)
            } else {
                (2 * label + random.below(3)) % labels
            };
        }
        text += "\n";
    }
    text
}

/// A tagger's weights in log odds, as full tables: by the name of the attribute, and by the previous label.
struct Tables {
    attributes: BTreeMap<Vec<u8>, Vec<f64>>,
    pairs: Vec<Vec<f64>>,
}

impl Tables {
    fn of(tagger: &Tagger<'_>) -> Self {
        let (labels, unit) = (tagger.labels().count(), tagger.counts().unwrap().unit);
        let full = |weights: Weights<'_>| {
            let mut row = vec![0.0; labels];
            weights.iter().for_each(|(label, weight)| row[label] = (weight / unit).into());
            row
        };
        Self {
            attributes: tagger.attributes().map(|(name, row)| (name.to_vec(), full(row))).collect(),
            pairs: (0..labels).map(|previous| full(tagger.after(previous))).collect(),
        }
    }

    /// The score of each label at each token.
    fn scores(&self, sentence: &Sentence<'_>) -> Vec<Vec<f64>> {
        let at = |&[start, end]: &[u32; 2]| {
            let term = |name: usize, label: usize| {
                let row = self.attributes.get(sentence.names.name(name));
                row.map_or(0.0, |row| {
                    row[label] * f64::from(*sentence.values.get(name).unwrap_or(&1.0))
                })
            };
            let sum = |label| (start..end).map(|name| term(name as usize, label)).sum();
            (0..self.pairs.len()).map(sum).collect()
        };
        sentence.starts.array_windows().map(at).collect()
    }

    fn score(&self, scores: &[Vec<f64>], path: &[u32]) -> f64 {
        let pairs = path.array_windows().map(|&[a, b]| self.pairs[a as usize][b as usize]);
        scores.iter().zip(path).map(|(row, &label)| row[label as usize]).chain(pairs).sum()
    }

    /// The log loss of a file, by the textbook's forward algorithm.
    fn loss(&self, tagger: &Tagger<'_>, document: &Document) -> f64 {
        let (mut sequences, mut sequence, mut loss) =
            (document.sequences(), Sequence::default(), 0.0);
        while sequences.read(&mut sequence, &|_| true).unwrap() {
            let scores = self.scores(&sequence.sentence());
            let mut masses: Vec<f64> = scores[0].iter().map(|score| score.exp()).collect();
            for row in &scores[1..] {
                let into = |label: usize| -> f64 {
                    masses
                        .iter()
                        .zip(&self.pairs)
                        .map(|(mass, pairs)| mass * (pairs[label] + row[label]).exp())
                        .sum()
                };
                masses = (0..row.len()).map(into).collect();
            }
            let index =
                |label: &Cow<'_, str>| tagger.labels().find(label.as_bytes()).unwrap() as u32;
            let gold: Vec<u32> = sequence.labels.iter().map(index).collect();
            loss +=
                sequence.weight * (masses.iter().sum::<f64>().ln() - self.score(&scores, &gold));
        }
        loss
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        self.attributes.values().chain(&self.pairs).flatten().copied()
    }
}

fn opened(pack: &[u8]) -> Tagger<'_> {
    Tagger::open(&Pack::open(pack).unwrap()).unwrap()
}

#[test]
fn a_sparse_tagger_gives_what_the_enumeration_of_its_labellings_gives() {
    let corpus = corpus(many_labels(300, 70, 1));
    for learner in ["lbfgs", "perceptron"] {
        let pack = fit(&corpus, learner, None, Some(8)).pack;
        let (tagger, test) = (opened(&pack), document(many_labels(12, 70, 2)));
        let (tables, count) = (Tables::of(&tagger), tagger.labels().count());
        let (mut sequences, mut sequence) = (test.sequences(), Sequence::default());
        while sequences.read(&mut sequence, &|_| true).unwrap() {
            let whole = sequence.sentence();
            let length = sequence.labels.len().min(2);
            let sentence = Sentence { starts: &whole.starts[..=length], ..whole };
            let scores = tables.scores(&sentence);
            let path = |code: usize| -> Vec<u32> {
                (0..length as u32).map(|place| (code / count.pow(place) % count) as u32).collect()
            };
            let mut all: Vec<_> = (0..count.pow(length as u32))
                .map(path)
                .map(|path| (tables.score(&scores, &path), path))
                .collect();
            all.sort_by(|a, b| b.0.total_cmp(&a.0));
            let total: f64 = all.iter().map(|(score, _)| score.exp()).sum();
            let mut expected = vec![0.0; length * count];
            for (score, path) in &all {
                (0..length)
                    .for_each(|at| expected[at * count + path[at] as usize] += score.exp() / total);
            }

            let (mut labels, mut chances) = (vec![0; 5 * length], [0.0; 5]);
            tagger
                .tag(&sentence, &mut labels[..length], &mut vec![0; tagger.tag_words(length)])
                .unwrap();
            assert!((tables.score(&scores, &labels[..length]) - all[0].0).abs() < 1e-4);
            let (mut shares, scratch) =
                (vec![0.0; length * count], &mut vec![0; tagger.scratch_words(length, 1)]);
            tagger.marginals(&sentence, &mut shares, scratch).unwrap();
            for (&share, expected) in shares.iter().zip(expected) {
                assert!(
                    (f64::from(share) - expected).abs() < 1e-4,
                    "{learner}: {share} {expected}"
                );
            }
            let scratch = &mut vec![0; tagger.scratch_words(length, 5)];
            assert_eq!(tagger.n_best(&sentence, &mut labels, &mut chances, scratch), Ok(5));
            for ((path, chance), (score, _)) in labels.chunks(length).zip(chances).zip(&all) {
                assert!((tables.score(&scores, path) - score).abs() < 1e-4);
                assert!((f64::from(chance) - score.exp() / total).abs() < 1e-4);
            }
        }
    }
}

/// `eg` finds its gradients through the core's `Structure`, and so shares no sum with the CRF's own path.
#[test]
fn a_crf_reaches_the_minimum_that_another_trainer_proves() {
    for (pairs, text) in
        [(Pairs::Seen, many_labels(120, 70, 1)), (Pairs::All, many_labels(30, 14, 1))]
    {
        let (document, corpus) = (document(&text), corpus(&text));
        let [crf, eg] = ["lbfgs", "eg"].map(|learner| {
            let recipe = Recipe { pairs, ..recipe(learner, &[("loss", "log"), ("c", "10")]) };
            train(&corpus, &recipe, &|_, _| {}).unwrap()
        });
        let (tagger, objective) = (opened(&crf.pack), crf.objective.unwrap());
        let tables = Tables::of(&tagger);
        let penalty: f64 = tables.weights().map(|weight| 5.0 * weight * weight).sum();
        assert!((tables.loss(&tagger, &document) + penalty - objective).abs() < 1e-5 * objective);
        assert!(eg.objective.unwrap() - eg.gap.unwrap() <= objective, "{pairs:?}");
        assert!(objective - crf.gap.unwrap() <= eg.objective.unwrap(), "{pairs:?}");
        assert_eq!((crf.stopped_short, crf.kept, eg.kept), (None, crf.weights, crf.weights));
    }
}

#[test]
fn an_l1_penalty_zeroes_just_the_weights_that_do_not_pay_for_themselves() {
    let text = many_labels(25, 6, 1);
    let (document, corpus, l1) = (document(&text), corpus(&text), 0.7);
    let stopping = Stopping { tolerance: Some(1e-8), epochs: None };
    let recipe =
        Recipe { pairs: Pairs::All, l1: Some(l1), stopping, ..recipe("lbfgs", &[("c", "0.1")]) };
    let trained = train(&corpus, &recipe, &|_, _| {}).unwrap();
    assert!(
        trained.stopped_short.is_none() && 3 * trained.kept < 2 * trained.weights,
        "{}",
        trained.kept
    );
    let tagger = opened(&trained.pack);
    let objective = |tables: &Tables| {
        let penalty: f64 =
            tables.weights().map(|weight| 0.05 * weight * weight + l1 * weight.abs()).sum();
        tables.loss(&tagger, &document) + penalty
    };
    let least = objective(&Tables::of(&tagger));
    assert!((least - trained.objective.unwrap()).abs() < 1e-4);
    for (row, label, step) in (0..12 * 6 * 2).map(|at| (at / 12, at / 2 % 6, [-0.01, 0.01][at % 2]))
    {
        let mut moved = Tables::of(&tagger);
        moved.pairs.iter_mut().chain(moved.attributes.values_mut()).nth(row).unwrap()[label] +=
            step;
        assert!(objective(&moved) > least, "{row} {label} {step}");
    }
}

/// A saved tagger may have a pair of labels so unlikely that its mass is lost beside an unseen pair's.
#[test]
fn a_crf_goes_on_from_very_large_weights() {
    let text = many_labels(120, 70, 1);
    let steps = recipe("perceptron", &[("plasticity", "12")]);
    let pack = train(&corpus(&text), &steps, &|_, _| {}).unwrap().pack;
    // With a unit of 1, they pass for a CRF's.
    let weights = Pack::open(&pack).unwrap().section(Tagger::SECTION).unwrap().to_vec();
    let sections = [(Tagger::SECTION, weights), (Counts::SECTION, 1f32.to_le_bytes().to_vec())];
    let (pack, mut going_on) = (of_sections(&sections).unwrap(), corpus(&text));
    assert!(Tables::of(&opened(&pack)).pairs.concat().iter().any(|&weight| weight < -10.0));
    going_on.go_on_from(&opened(&pack)).unwrap();
    let [fresh, resumed] =
        [corpus(&text), going_on].map(|corpus| fit(&corpus, "lbfgs", None, None));
    assert!((resumed.objective.unwrap() / fresh.objective.unwrap() - 1.0).abs() < 1e-4);
}

#[test]
fn names_escapes_and_values_are_read_as_crfsuite_defines_them() {
    let pack = packed("A\tw=\\:\tback\\\\\tstray\\x\t\t# a b:\nB:9\tw=\\::2e-1\n");
    let tagger = opened(&pack);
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
            .and_then(|read| Corpus::new(&read, &|_, _| {}))
            .and_then(|corpus| {
                train(&corpus, &Recipe { pairs: Pairs::All, ..recipe("lbfgs", &[]) }, &|_, _| {})
            });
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
        let tagger = opened(&moved[offset..]);
        let unknown = text.replace("bias", "bias\tunseen:9");
        assert_eq!(token_accuracy(&tagger, &document(unknown)), Ok(1.0));
    }
    let pack = packed(many_labels(60, 80, 1));
    let section = Pack::open(&pack).unwrap().section(Tagger::SECTION).unwrap();
    let (short, mut refused) = (document(many_labels(3, 80, 1)), 0);
    for at in (0..section.len()).step_by(3) {
        let mut damaged = section.to_vec();
        damaged[at] ^= 0xff;
        let pack = of_sections(&[(Tagger::SECTION, damaged)]).unwrap();
        match Tagger::open(&Pack::open(&pack).unwrap()) {
            Ok(tagger) => drop(token_accuracy(&tagger, &short)),
            Err(error) => refused += usize::from(error == rankle::Error::Corrupt),
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn an_adapter_starts_as_the_tagger_and_learns_what_differs() {
    let pack = packed(simulated(60, 0));
    let tagger = opened(&pack);
    let mut start = vec![1.0; 200];
    Adapted::start_from(&tagger, &mut start);
    let method = PassiveAggressive { sign: Sign::Any, ..PassiveAggressive::PA1 };
    let fresh = Learner::new(method, Start::at(&start), vec![0; 1000]).unwrap();
    let (mut learner, mut wrong) = (fresh.clone(), 0);

    let text = document(simulated(400, 1));
    let (mut sequences, mut sequence) = (text.sequences(), Sequence::default());
    let (mut words, mut scratch) = ([0; 200], [0; 2000]);
    while sequences.read(&mut sequence, &|_| true).unwrap() {
        let example =
            Adapted::with_start(&tagger, &start, &sequence.sentence(), &mut words).unwrap();
        let trellis = example.trellis();
        let (mut labels, mut output) = (vec![0; trellis.length], vec![0; trellis.longest()]);
        tagger.tag(&sequence.sentence(), &mut labels, &mut scratch).unwrap();
        fresh.predict(&example, &mut output, &mut scratch).unwrap();
        assert!(trellis.labels_of(&output).eq(labels.iter().copied()));

        let index = |label: &Cow<'_, str>| tagger.labels().find(label.as_bytes()).unwrap() as u32;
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
    let retrained =
        ["X\tx\n\nY\ty\n\nZ\tz\n", "Z\tz\n\nX\tx\n\nY\ty\n", "Y\ty\n\nW\tw\n\nZ\tz\n\nX\tx\n"];
    let packs = retrained.map(packed);
    Adapted::start_from(&opened(&packs[0]), &mut start);
    let method = PassiveAggressive { sign: Sign::Any, ..PassiveAggressive::PA };
    let mut learner = Learner::new(method, Start::at(&start), [0; 200]).unwrap();
    for (update, pack) in packs.iter().enumerate() {
        let tagger = opened(pack);
        let example = Adapted::with_start(&tagger, &start, &sentence, &mut words).unwrap();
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
