//! The coach's rules and learner on 19 speakers of Persian (Khaloo and Mayer 2025).

use crate::{rows, shared};
use rankle::coach::{Accent, Attempt, Speech};
use rankle::learn::linear::Sga;
use rankle::{Grammar, Learner, Random, Start, Theory};
use rankle_host::files::{self, Observation};
use rankle_host::likelihood;
use rankle_host::rules::{self, Compiled};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The study's words, in model-labelled transcriptions.
const WORDS: &str = "beautiful bjutəfəl, breeze bɹiz, bring bɹɪŋ, brings bɹɪŋz, brother bɹʌðɚ, \
    bugle bjuɡəl, clean klin, creek kɹik, cute kjut, dreaming dɹimɪŋ, drink dɹɪŋk, dwarf dwɔɹf, \
    dwayne dweɪn, flickering flɪkɚɪŋ, flock flɑk, floor flɔɹ, fly flaɪ, flying flaɪɪŋ, \
    freaks fɹiks, gloves ɡlʌvz, grabs ɡɹæbz, ground ɡɹaʊnd, place pleɪs, please pliz, \
    plethora plɛθɚə, quacks kwæks, queen kwin, quickly kwɪkli, scarlett skɑɹlət, scoop skup, \
    skeptical skɛptɪkəl, skin skɪn, skip skɪp, sleep slip, slips slɪps, sloth slɑθ, \
    slouched slaʊtʃt, slow sloʊ, slugs slʌɡz, smacked smækt, small smɔl, smelling smɛlɪŋ, \
    smiles smaɪlz, smith smɪθ, smog smɑɡ, snag snæɡ, snaps snæps, snatch snætʃ, sniffs snɪfs, \
    snips snɪps, snoops snups, snow snoʊ, spark spɑɹk, speed spid, start stɑɹt, starts stɑɹts, \
    steps stɛps, stop stɑp, swats swɑts, sweeping swipɪŋ, sweeps swips, swim swɪm, swoon swun, \
    thrashing θɹæʃɪŋ, thread θɹɛd, three θɹi, throttle θɹɑtəl, trot tɹɑt, tweaking twikɪŋ, \
    twin twɪn, twitches twɪtʃɪz";

const SHUFFLES: usize = 20;

fn example(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/coach").join(file)
}

/// The numbers that the manual gives an option of `pack`.
fn made_with(option: &str) -> Vec<f32> {
    let manual = include_str!("../../../docs/accents.md");
    let after = manual.split_once(&format!(" --{option} ")).unwrap().1;
    after
        .split([' ', '\n'])
        .next()
        .unwrap()
        .split(',')
        .map(|number| number.parse().unwrap())
        .collect()
}

/// The word and the form that a label such as `stop-prothesis` stands for.
fn transcribed(label: &str) -> (String, String) {
    let (spelling, repair) = label.split_once('-').unwrap();
    let word =
        WORDS.split(", ").find_map(|pair| pair.strip_prefix(&format!("{spelling} "))).unwrap();
    let (first, rest) = word.split_at(word.chars().next().unwrap().len_utf8());
    let form = match repair {
        "none" => word.to_owned(),
        "prothesis" => format!("ə{word}"),
        _ => format!("{first}ə{rest}"),
    };
    (word.to_owned(), form)
}

fn observations() -> Vec<Observation> {
    let rows = rows("corpus/persian-speakers.tsv");
    let observations = rows.iter().map(|row| {
        let (word, form) = transcribed(&row["output"]);
        let (frequency, speaker) =
            (row["frequency"].parse().unwrap(), Some(row["speaker"].clone()));
        Observation { input: Some(word), form, frequency, speaker, ..Observation::default() }
    });
    observations.collect()
}

fn population(rules: &Compiled, observations: &[Observation]) -> Vec<f32> {
    let (dataset, left_out) = rules.with_data(observations).unwrap();
    assert_eq!(left_out, None);
    let fit =
        likelihood::fit(&dataset, &likelihood::Settings::default().with_variance(&dataset, 100.0))
            .unwrap();
    fit.weights.iter().map(|&weight| weight as f32).collect()
}

#[test]
fn the_coachs_rules_give_the_studys_candidates_and_marks() {
    let rules = rules::read(&example("persian.toml").into()).unwrap();
    let study =
        files::read(&shared("corpus/files/persian/fleischhacker_global_split.csv"), None).unwrap();
    assert_eq!((rules.dataset().names(), study.tableaux.len()), (study.names(), 71));
    for tableau in &study.tableaux {
        let forms = tableau.candidates.iter().map(|candidate| transcribed(&candidate.output));
        let (words, forms): (Vec<_>, Vec<_>) = forms.unzip();
        let own = rules.tableau(&words[0], 1000).unwrap().tableau;
        assert!(own.candidates.iter().map(|candidate| &candidate.output).eq(&forms), "{forms:?}");
        assert_eq!(own.view(), tableau.view(), "{forms:?}");
    }
}

#[test]
fn the_coach_starts_from_the_grammar_of_all_the_speakers() {
    let fitted =
        population(&rules::read(&example("persian.toml").into()).unwrap(), &observations());
    let packed = made_with("values");
    assert!(
        packed.len() == 10 && packed.iter().zip(&fitted).all(|(a, b)| (a - b).abs() < 0.006),
        "{fitted:?}"
    );
}

/// The log loss and the error of the calls that a device makes, at a rate.
fn protocol(compiled: &Compiled, rate: f32, shuffles: usize) -> [f64; 2] {
    let (accent, all, random) =
        (Accent::new(compiled.rules(), &[], &[]).unwrap(), observations(), &mut Random::new(1));
    let (scratch, mut totals, mut count) = (&mut vec![0; 1 << 14], [0.0; 2], 0);
    let speakers: BTreeSet<_> = all.iter().map(|row| &row.speaker).collect();
    assert_eq!(speakers.len(), 19);
    let mut tableaux = BTreeMap::new();
    for speaker in speakers {
        let (own, others): (Vec<_>, Vec<_>) =
            all.iter().cloned().partition(|row| &row.speaker == speaker);
        let start = population(compiled, &others);
        let mut attempts: Vec<_> =
            own.iter().flat_map(|row| std::iter::repeat_n(row, row.frequency as usize)).collect();
        for _ in 0..shuffles {
            attempts.sort_by_cached_key(|_| random.bits());
            let mut learner =
                Learner::new(Sga { rate, ..Sga::DEFAULT }, Start::at(&start), vec![0; 99]).unwrap();
            for Observation { input, form, .. } in &attempts {
                let word = input.as_deref().unwrap();
                let tableau = tableaux
                    .entry(word.to_owned())
                    .or_insert_with(|| compiled.tableau(word, 9).unwrap().tableau);
                let (grammar, mut chances) = (
                    Grammar::new(Theory::Maxent, learner.state().values()).unwrap(),
                    vec![0.0; tableau.candidates.len()],
                );
                grammar
                    .probabilities(&tableau.view(), 0, &mut Random::new(1), &mut chances, scratch)
                    .unwrap();
                let chance =
                    chances[tableau.candidates.iter().position(|own| own.output == *form).unwrap()];
                totals[0] -= f64::from(chance).ln();
                totals[1] += f64::from(u8::from(chances.iter().any(|&other| other > chance)));
                count += 1;

                let attempt = Attempt {
                    sentence: word.as_bytes(),
                    speech: Speech::Heard(form.as_bytes()),
                    teaches: true,
                };
                accent.assess(&mut learner, &attempt, scratch).unwrap();
            }
        }
    }
    assert_eq!(count, 2147 * shuffles);
    totals.map(|total| total / count as f64)
}

#[test]
fn the_coachs_learner_predicts_each_speaker_better_than_the_population_does() {
    let rules = rules::read(&example("persian.toml").into()).unwrap();
    let [loss, error] = protocol(&rules, 0.0, 1);
    println!("unchanged: log loss {loss:.4}, error {:.2}%", 100.0 * error);
    assert!((loss - 0.489).abs() < 0.001 && (error - 0.167).abs() < 0.001);
    let [loss, error] = protocol(&rules, made_with("plasticity")[0], SHUFFLES);
    println!("adapting: log loss {loss:.4}, error {:.2}%", 100.0 * error);
    assert!(loss <= 0.26 && error <= 0.095);
}
