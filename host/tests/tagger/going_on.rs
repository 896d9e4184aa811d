//! Further training, on the desk or on a device, keeps what a tagger knew and adds to it.

use super::*;
use rankle::structure::chain::Source;

/// The points of accuracy by which chance moves a tagger here, where a tenth of the labels are random
/// and one common word is several percent of the text.
const CHANCE: f64 = 0.5;

/// Simulated sentences, in which a tenth of the labels are random.
fn sentences(count: usize, seed: u64) -> String {
    labelled(count, seed, 1)
}

/// Simulated sentences with this many `tenths` of random labels. Words follow Zipf's law, and most words'
/// suffixes give their label away.
fn labelled(count: usize, seed: u64, tenths: usize) -> String {
    let (mut random, mut text) = (Random::new(seed), String::new());
    for _ in 0..count {
        let words = [(); 6].map(|()| 500f32.powf(random.uniform()) as usize);
        for &[before, word] in words.array_windows() {
            let label = if random.below(10) < tenths { random.below(4) } else { word % 4 };
            let suffix = if word % 3 == 0 { word / 12 % 8 } else { word % 8 };
            text += &format!("L{label}\tbias\tword={word}\tsuffix={suffix}\tbefore={before}\n");
        }
        text += "\n";
    }
    text
}

fn percent_right(pack: &[u8], test: &Document) -> f64 {
    100.0 * token_accuracy(&opened(pack), test).unwrap()
}

fn gone_on(saved: &[u8], text: &str, learner: &str) -> Trained {
    let mut corpus = corpus(text);
    corpus.go_on_from(&opened(saved)).unwrap();
    let epochs = match learner {
        "boosting" => 1,
        "eg" | "extragradient" => 100,
        _ => 10,
    };
    fit(&corpus, learner, None, Some(epochs))
}

/// The pack as the second release wrote it.
fn without_counts(pack: &[u8]) -> Vec<u8> {
    let section = Pack::open(pack).unwrap().section(Tagger::SECTION).unwrap();
    of_sections(&[(Tagger::SECTION, section.to_vec())]).unwrap()
}

/// Their weights are on three scales.
fn saved_taggers() -> [(&'static str, Vec<u8>); 3] {
    let old = corpus(sentences(150, 1));
    ["lbfgs", "perceptron", "pa"].map(|learner| (learner, fit(&old, learner, None, None).pack))
}

/// The points of accuracy that 20 sentences win, as the mean of three draws, and that 120 win.
fn gains(saved: &[u8], learner: &str) -> (f64, f64) {
    let test = document(sentences(400, 4));
    let gain = |count, seed| {
        let further = gone_on(saved, &sentences(count, seed), learner);
        percent_right(&further.pack, &test) - percent_right(saved, &test)
    };
    ((5..8).map(|seed| gain(20, seed)).sum::<f64>() / 3.0, gain(120, 3))
}

#[test]
fn with_any_learner_a_few_sentences_lose_nothing_and_many_win() {
    let taggers = saved_taggers();
    let learners = Algorithm::all().filter(|learner| learner.is_linear()).map(Algorithm::name);
    for (turn, second) in learners.enumerate() {
        let (first, saved) = &taggers[turn % taggers.len()];
        let (few, many) = gains(saved, second);
        assert!(few > -CHANCE && many > CHANCE, "{first}, then {second}: {few} and {many}");
    }
}

#[test]
fn a_pack_without_counts_goes_on_too() {
    for (first, saved) in saved_taggers() {
        for second in ["lbfgs", "perceptron"] {
            let (few, many) = gains(&without_counts(&saved), second);
            assert!(few > -CHANCE && many > CHANCE, "{first}, then {second}: {few} and {many}");
        }
    }
}

/// Every attribute is in every file, so only the counts show that the new file is not the old one.
#[test]
fn a_small_file_with_all_the_attributes_does_not_replace_a_large_one() {
    let points = |count: usize, seed| -> String {
        let random = &mut Random::new(seed);
        let point = |index: usize| {
            let mean = |axis: usize| f32::from(axis % 3 == index % 3) * 0.7;
            let values = (0..12).map(|axis| format!("\tx{axis}:{}", mean(axis) + random.normal()));
            format!("L{}{}\n\n", index % 3, values.collect::<String>())
        };
        (0..count).map(point).collect()
    };
    let (saved, few, test) = (packed(points(400, 1)), points(9, 2), document(points(1500, 3)));
    let [before, alone, after] = [&saved, &packed(&few), &gone_on(&saved, &few, "lbfgs").pack]
        .map(|pack| percent_right(pack, &test));
    assert!(alone < before - 5.0 && after > before - 0.3, "{before} {alone} {after}");
}

/// Each trainer's proven bound lies below the objective that any other reaches on the same loss.
#[test]
fn the_batch_trainers_agree_on_the_minimum_around_a_saved_tagger() {
    let (saved, mut corpus) = (packed(sentences(40, 1)), corpus(sentences(6, 2)));
    corpus.go_on_from(&opened(&saved)).unwrap();
    for &(name, loss) in Loss::NAMES {
        let able = Trainer::NAMES.iter().filter(|(_, trainer)| trainer.losses().contains(&loss));
        let mut fits: Vec<_> =
            able.map(|(learner, _)| fit(&corpus, learner, Some(loss), None)).collect();
        if Trainer::Eg.losses().contains(&loss) {
            let online =
                Recipe { learner: Algorithm::Online("eg"), ..recipe("eg", &[("loss", name)]) };
            fits.push(train(&corpus, &online, &|_, _| {}).unwrap());
        }
        let least = fits.iter().filter_map(|fit| fit.objective).fold(f64::INFINITY, f64::min);
        for Trained { objective, gap, stopped_short, .. } in fits {
            let (objective, gap) = (objective.unwrap(), gap.unwrap());
            let is_close = objective - gap <= least * 1.000_001 && objective < least * 1.01;
            assert!(is_close && stopped_short.is_none(), "{name}: {objective} {gap} {least}");
        }
    }
}

#[test]
fn a_pack_records_its_counts_and_going_on_adds_to_them() {
    let text = "A\tx\ty:3\nB\tx\n\n".repeat(10) + "A\trare\n";
    let counts = |pack: &[u8]| {
        let counts = opened(pack).counts().unwrap();
        let attributes = ["x", "y", "rare", "A"].map(|name| Source::Attribute(name.as_bytes()));
        let labels = ["A", "B"].map(|name| Source::PreviousLabel(name.as_bytes()));
        (attributes.map(|source| counts.of(source)), labels.map(|source| counts.of(source)))
    };
    // The count of `y` is 90, rounded down.
    let saved = packed(text);
    assert_eq!(counts(&saved), ([20.0, 80.0, 0.0, 0.0], [10.0, 0.0]));
    let further = gone_on(&saved, &"B\tx\n".repeat(8), "pa").pack;
    assert_eq!(counts(&further), ([28.0, 80.0, 0.0, 0.0], [10.0, 7.0]));

    let tagger = Pack::open(&saved).unwrap().section(Tagger::SECTION).unwrap();
    for damaged in [&[0; 4][..], &f32::NAN.to_le_bytes(), &[0, 0, 0x80, 0x3f, 1]] {
        let sections = [(Tagger::SECTION, tagger.to_vec()), (Counts::SECTION, damaged.to_vec())];
        let pack = of_sections(&sections).unwrap();
        assert_eq!(Tagger::open(&Pack::open(&pack).unwrap()).err(), Some(rankle::Error::Corrupt));
    }
}

#[test]
fn the_probabilities_of_any_learner_are_within_ten_points_of_its_accuracy() {
    let test = document(sentences(300, 4));
    for (learner, pack) in saved_taggers() {
        let (tagger, mut confidence) = (opened(&pack), 0.0);
        let accuracy = Accuracy::measure(&tagger, &test, &|_, _| (), &mut |sequence, best| {
            let mut shares = [[0.0; 4]; 5];
            tagger.marginals(&sequence.sentence(), shares.as_flattened_mut(), &mut [0; 999])?;
            confidence += shares.iter().zip(best).map(|(row, &at)| row[at as usize]).sum::<f32>();
            Ok(())
        });
        let (confidence, accuracy) =
            (f64::from(confidence) / 1500.0, accuracy.unwrap().of_tokens());
        assert!((confidence - accuracy).abs() < 0.1, "{learner}: {confidence} for {accuracy}");
    }
}

/// Predicts each sentence of `text` as the wrappers' `AdaptedTagger` does, and if it `learns`, is then
/// taught its labels. Returns the percentage of tokens that were right.
fn adapt(
    tagger: &Tagger<'_>,
    learner: &mut Learner<PassiveAggressive, Vec<u32>>,
    text: &str,
    learns: bool,
) -> f64 {
    let (text, start) = (document(text), learner.state().start.to_vec());
    let (mut sequences, mut sequence) = (text.sequences(), Sequence::default());
    let (mut words, mut scratch, mut output) = ([0; 200], vec![0; 20_000], [0; 9]);
    let (mut right, mut tokens) = (0, 0);
    while sequences.read(&mut sequence, &|_| true).unwrap() {
        let example =
            Adapted::with_start(tagger, &start, &sequence.sentence(), &mut words).unwrap();
        let index = |label: &Cow<'_, str>| tagger.labels().find(label.as_bytes()).unwrap() as u32;
        let gold: Vec<u32> = sequence.labels.iter().map(index).collect();
        learner.predict(&example, &mut output, &mut scratch).unwrap();
        right += example.trellis().labels_of(&output).zip(&gold).filter(|(a, b)| a == *b).count();
        tokens += gold.len();
        if learns {
            example.trellis().output(&gold, &mut output).unwrap();
            learner.observe(&example, Evidence::Output(&output), &mut scratch).unwrap();
        }
    }
    100.0 * right as f64 / tokens as f64
}

#[test]
fn an_adapter_that_is_taught_right_labels_ends_no_worse() {
    let test = sentences(500, 4);
    for (first, saved) in saved_taggers() {
        let (tagger, mut start) = (opened(&saved), vec![0.0; 16_384]);
        Adapted::start_from(&tagger, &mut start);
        let method = PassiveAggressive { sign: Sign::Any, ..PassiveAggressive::PA };
        let fresh = Learner::new(method, Start::at(&start), vec![0; 2 * 16_384]).unwrap();
        let before = adapt(&tagger, &mut fresh.clone(), &test, false);
        assert!((before - percent_right(&saved, &document(&test))).abs() < 0.1, "{first}");
        let gain = |count, seed, tenths| {
            let mut learner = fresh.clone();
            adapt(&tagger, &mut learner, &labelled(count, seed, tenths), true);
            adapt(&tagger, &mut learner, &test, false) - before
        };
        // `pa` obeys every label at once, so a few wrong ones cost something until more are heard.
        for (tenths, least) in [(0, 0.0), (1, -1.0)] {
            let few = (5..8).map(|seed| gain(20, seed, tenths)).sum::<f64>() / 3.0;
            let many = gain(500, 3, tenths);
            assert!(few > least && many > CHANCE, "{first}, {tenths}: {few} and {many}");
        }
    }
}
