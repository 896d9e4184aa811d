//! What the releases stored is frozen: each file keeps its hash, and answers as it did then.

use crate::samples::sample;
use rankle::generate::{Edits, Generator, Rules};
use rankle::learn::Sign;
use rankle::learn::linear::{Bayes, PassiveAggressive, Sga};
use rankle::store::{Pack, Snapshot, Unnamed};
use rankle::structure::Structure;
use rankle::structure::chain::{Adapted, Hypotheses, Sentence, Tagger};
use rankle::{Grammar, Learner, Start, Theory};
use rankle_host::online::Typed;
use std::path::Path;

/// The CRC-64/XZ of every sample, as its release wrote it. Never change a line: if a sample no
/// longer opens, mend the reader. A new kind of section or field gets a new file.
const HASHES: &[(&str, u64)] = &[
    // The first release.
    ("adapter.snapshot", 0x700e_ab6f_7b6b_4029),
    ("cd.snapshot", 0x06b2_8450_a257_f55d),
    ("devoicing.pack", 0x563b_a58d_b81d_5137),
    ("edcd.snapshot", 0x3b5e_e877_fabc_853a),
    ("eg.snapshot", 0x7b69_a984_75f1_8228),
    ("gla.slot", 0x137d_50ec_52ef_5a33),
    ("gla.snapshot", 0x8edc_7b73_f735_6129),
    ("halving.snapshot", 0x30b5_e002_1c3d_b105),
    ("inconsistency.snapshot", 0xad9b_6388_3466_6677),
    ("minimal-gla.snapshot", 0x6948_60f4_4b2c_914b),
    ("mira.snapshot", 0x1c44_57e7_0daf_50da),
    ("mrcd.snapshot", 0x94f8_0ad7_f1a6_2a9b),
    ("overt.pack", 0xf96b_2331_5fc6_4167),
    ("pa.snapshot", 0x60b8_51a5_e5cf_7750),
    ("pa1.snapshot", 0x7ba7_ce7c_19fa_79b4),
    ("pa2.snapshot", 0xb903_49e8_5536_21be),
    ("perceptron.snapshot", 0x2777_8e82_e4d5_5059),
    ("pool.snapshot", 0xf60d_ea5d_b1aa_339c),
    ("sampled-majority.snapshot", 0x0167_4b38_1839_e745),
    ("sga.snapshot", 0x953a_ff16_070f_8b1b),
    ("subgradient.snapshot", 0x6040_a5e5_20c9_9747),
    ("tagger.pack", 0x7210_6131_9f4b_db30),
    ("vcvc.pack", 0x7dcb_d9d1_5812_f289),
    ("weighted-majority.snapshot", 0x35a7_cf00_2f54_dc5a),
    // The second, which added the coach, features, the reranker and sparse taggers.
    ("bayes.snapshot", 0x3394_d37b_20e6_3fc0),
    ("english.pack", 0x0a06_1dd6_9174_99a1),
    ("english.snapshot", 0x1002_c341_0d4e_468b),
    ("features.pack", 0x03d0_9913_f773_b619),
    ("phonotactics.pack", 0x1ca9_0ece_f0ee_7e4d),
    ("reranker.snapshot", 0x7f7d_d718_76e6_9c92),
    ("sparse-adapter.snapshot", 0xacfc_9b1d_12d0_7e78),
    ("sparse-tagger.pack", 0x9074_5d82_fb45_4579),
];

#[test]
fn no_sample_was_changed_added_or_removed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/1");
    assert_eq!(folder.read_dir().unwrap().count(), HASHES.len());
    let crc = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
    for &(name, hash) in HASHES {
        assert_eq!(crc.checksum(&sample(&format!("1/{name}"))), hash, "{name}");
    }
}

fn assert_close(found: &[f32], expected: &[f32]) {
    let is_close = |(found, expected): (&f32, &f32)| (found - expected).abs() < 1e-4;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?}");
}

const WORDS: Sentence<'_> =
    Sentence { starts: &[0, 2, 3], names: &["bias", "word=7", "bias"].as_slice(), values: &[] };

/// It has short rows, for attributes and for previous labels. Of its 70 labels, `word=n` has the
/// n-th, and the next follows.
#[test]
fn a_sparse_tagger_gives_the_probabilities_that_it_gave() {
    let pack = sample("1/sparse-tagger.pack");
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    let (mut labels, mut chances) = ([0; 2], [0.0]);
    tagger.n_best(&WORDS, &mut labels, &mut chances, &mut [0; 9999]).unwrap();
    assert_eq!(labels, [7, 8]);
    assert_close(&chances, &[0.3077]);
}

/// Its start records the sparse tagger, and the person has taught it the labels 20 and 30.
#[test]
fn an_adapter_that_is_carried_over_keeps_its_corrections() {
    let pack = sample("1/sparse-tagger.pack");
    let tagger = Tagger::open(&Pack::open(&pack).unwrap()).unwrap();
    let (mut start, words, mut output) = ([0.0; 300], &mut [0; 9999], [0; 3]);
    Adapted::start_from(&tagger, &mut start);
    let method = PassiveAggressive { sign: Sign::Any, ..PassiveAggressive::PA };
    let mut adapter = Learner::new(method, Start::at(&start), [0; 600]).unwrap();
    let example = Adapted::with_start(&tagger, &start, &WORDS, words).unwrap();
    let scratch = &mut vec![0; 99_999];
    let saved = sample("1/sparse-adapter.snapshot");
    let carried = adapter.resume(&saved, &Unnamed, &[], &mut [0; 300]).unwrap();
    assert_eq!((carried.kept, carried.restarted, carried.reset), (300, 0, 0));
    adapter.predict(&example, &mut output, scratch).unwrap();
    assert!(example.trellis().labels_of(&output).eq([20, 30]));
}

/// The person says `five` where the recogniser prefers `nine`.
#[test]
fn a_reranker_gives_the_probabilities_that_it_gave() {
    let names = ["nine", "five", "one"].as_slice();
    let features = Sentence { starts: &[0, 1, 2, 3], names: &names, values: &[] };
    let (words, scratch, mut chances) = (&mut [0; 99], &mut [0; 999], [0.0; 3]);
    let list = Hypotheses { scores: &[-812.0, -815.5, -840.0], features }.list(16, words).unwrap();
    let saved = sample("1/reranker.snapshot");
    let reranker = Typed::<Sga>::from_snapshot(&Snapshot::open(&saved).unwrap(), vec![0; 999]);
    reranker.unwrap().probabilities(&list, &mut chances, scratch).unwrap();
    assert_close(&chances, &[0.1093, 0.8753, 0.0154]);
}

/// They have features, morphemes, a tier, metathesis, coalescence and breaking. The constraints are
/// `Ident(voice)` before a vowel, `Agree(place)`, `Max(Root)`, `Linearity` and one on the tier of
/// consonants.
#[test]
fn rules_with_features_give_the_chances_of_error_that_they_gave() {
    let bytes = sample("1/features.pack");
    let rules = Rules::of(&Pack::open(&bytes).unwrap()).unwrap();
    let grammar = Grammar::new(Theory::Maxent, &[1.0, 3.0, 2.0, 4.0, 0.5]).unwrap();
    let chances = ["atda", "tam+ti", "pai", "mep+an"].map(|word| {
        let (word, mut memory) = (rules.read(word.as_bytes()).unwrap(), vec![0; 1 << 18]);
        let (edits, memory) = (Edits::new(&rules, &word), &mut memory.as_mut_slice());
        let lattice = edits.lattice(memory).unwrap();
        let [mut scores, mut shares] = [(); 2].map(|()| vec![0.0; lattice.arcs().len()]);
        lattice.score(grammar.values(), &mut scores);
        let log_total: f32 = lattice.expect(&scores, &mut shares, memory).unwrap();
        (edits.harmony(grammar.values()).unwrap() - log_total).exp()
    });
    assert_close(&chances, &[0.5, 0.2001, 0.5, 0.4088]);
}

/// The person has said S for TH ten times, under the accent in `english.pack`.
#[test]
fn a_coached_person_keeps_every_weight() {
    let bytes = sample("1/english.pack");
    let pack = Pack::open(&bytes).unwrap();
    let names = pack.constraints();
    let fresh = Learner::<Bayes, _>::from_pack(&pack, 1, vec![0; 4 * 300]).unwrap();
    let (saved, mut person) = (sample("1/english.snapshot"), fresh.clone());
    let carried = person.resume(&saved, &names, &[], &mut vec![0; fresh.constraints()]).unwrap();
    assert_eq!((carried.kept as usize, carried.reset), (fresh.constraints(), 0));
    let snapshot = Snapshot::open(&saved).unwrap();
    let stored: Vec<f32> = (0..fresh.constraints()).map(|at| snapshot.field(0).real(at)).collect();
    assert_eq!(person.state().values(), stored);
    assert_ne!(stored, fresh.state().values());
}
