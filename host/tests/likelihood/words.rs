use crate::{assert_all_near, assert_near};
use rankle::{Grammar, Theory};
use rankle_host::analysis::typology::{self, typology};
use rankle_host::dataset::{Datum, Parse};
use rankle_host::files::Observation;
use rankle_host::fit::{self, Fit};
use rankle_host::likelihood::validation::cross_validate;
use rankle_host::likelihood::{self, Likelihood, Settings};
use rankle_host::rules::{self, Compiled, Generated, syllables};
use rankle_host::{Dataset, predict};
use std::collections::{BTreeMap, BTreeSet};

const RULES: &str = "segments = 'p t s a i'
[classes]
C = 'p t s'
V = 'a i'
[gen]
edits = ['C → ∅', 'i → ∅', '∅ → i']
[constraints]
'*CC' = 'C C'
NoCoda = 'C #'
Max = '{C V} → ∅'
Dep = '∅ → i'";

/// The first two words have 4,096 candidates each. Most forms have several parses.
const HEARD: [(&str, &str, f64); 8] = [
    ("spatti", "sipati", 7.0),
    ("spatti", "patti", 2.0),
    ("spatti", "spatti", 3.0),
    ("tistap", "tisita", 4.0),
    ("tistap", "tistapi", 1.0),
    ("pat", "pa", 5.0),
    ("pat", "pati", 6.0),
    ("pat", "pat", 1.0),
];

fn compiled() -> Compiled {
    rules::parse(RULES).unwrap()
}

fn rows(heard: &[(&str, &str, f64)]) -> Vec<Observation> {
    let row = |&(word, form, frequency): &(&str, &str, f64)| Observation {
        input: (!word.is_empty()).then(|| word.into()),
        form: form.into(),
        frequency,
        ..Observation::default()
    };
    heard.iter().map(row).collect()
}

fn dataset(heard: &[(&str, &str, f64)]) -> Dataset {
    let (dataset, left_out) = compiled().with_data(&rows(heard)).unwrap();
    assert_eq!(left_out, None);
    dataset
}

/// The same inputs and data, with every candidate listed.
fn enumerated(short: &Dataset, generate: impl Fn(&str) -> Generated) -> Dataset {
    assert!(short.tableaux.iter().any(|tableau| tableau.unlisted() > 0.0));
    let mut all = Dataset { constraints: short.constraints.clone(), ..Dataset::default() };
    for own in &short.tableaux {
        let Generated { mut tableau, left_out } = generate(&own.input);
        assert_eq!(tableau.candidates.len() as f64, own.candidates.len() as f64 + own.unlisted());
        assert_eq!(left_out, None);
        tableau.is_supposed = own.is_supposed;
        all.tableaux.push(tableau);
    }
    for datum in &short.data {
        let mut parses = Vec::new();
        for (tableau, labelled) in all.tableaux.iter().enumerate() {
            let is_parse = |&parse: &Parse| {
                (labelled.is_supposed || tableau == datum.parses[0].tableau)
                    && all.candidate(parse).heard() == short.candidate(datum.parses[0]).heard()
            };
            let each = (0..labelled.candidates.len()).map(|candidate| Parse { tableau, candidate });
            parses.extend(each.filter(is_parse));
        }
        all.data.push(Datum { parses, ..datum.clone() });
    }
    all
}

fn both(heard: &[(&str, &str, f64)]) -> [Dataset; 2] {
    let short = dataset(heard);
    let all = enumerated(&short, |word| compiled().tableau(word, 100_000).unwrap());
    [short, all]
}

/// The probability of each form of each input.
fn forms(dataset: &Dataset, probabilities: &[Vec<f64>]) -> BTreeMap<(usize, String), f64> {
    let mut forms = BTreeMap::new();
    for (index, (tableau, own)) in dataset.tableaux.iter().zip(probabilities).enumerate() {
        for (candidate, probability) in tableau.candidates.iter().zip(own) {
            *forms.entry((index, candidate.heard().to_owned())).or_default() += probability;
        }
    }
    forms
}

fn assert_one_fit(datasets: &[Dataset; 2]) {
    let [short, all] = datasets.each_ref().map(|dataset| {
        let settings = Settings::default().with_variance(dataset, 10.0);
        let mut likelihood = Likelihood::of(dataset).unwrap();
        let optimum = likelihood.maximise(&settings, &|_, _| ()).unwrap();
        let predicted = predict::by_weights(dataset, &optimum.weights).unwrap().probabilities;
        assert_near(Fit::new(dataset, &predicted).log_likelihood, optimum.log_likelihood, 1e-9);
        assert!(optimum.stop.converged() && optimum.log_likelihood <= fit::ceiling(dataset));
        let errors = likelihood.uncertainties(&settings, &optimum.weights).unwrap();
        let errors = errors.iter().map(|each| each.standard_error.unwrap_or(-1.0));
        [optimum.objective].into_iter().chain(optimum.weights).chain(errors).collect::<Vec<_>>()
    });
    assert_all_near(&short, &all, 1e-5);
}

#[test]
fn a_fit_on_lattices_is_the_fit_on_all_the_candidates() {
    let datasets = both(&HEARD);
    assert!(datasets[0].has_hidden_structure() && datasets[0].tableaux[2].unlisted() == 0.0);
    assert_one_fit(&datasets);
    assert_one_fit(&datasets.each_ref().map(|dataset| dataset.restricted(&[3, 0, 2]).unwrap()));
    let [short, all] = datasets.map(|dataset| {
        let settings = Settings { start: vec![1.0; 4], ..Settings::default() };
        let validation = cross_validate(&dataset, &settings, &[0.5, 20.0], 2, &|_, _| ()).unwrap();
        validation.scores.iter().map(|trial| trial.log_likelihood).collect::<Vec<_>>()
    });
    assert_all_near(&short, &all, 1e-4);
}

#[test]
fn so_it_is_when_the_inputs_are_unknown() {
    let datasets = both(&[("", "spatti", 2.0), ("", "pati", 9.0), ("", "pat", 3.0)]);
    assert!(datasets[0].has_shared_forms());
    assert_one_fit(&datasets);
}

#[test]
fn so_it_is_when_a_form_has_more_parses_than_are_listed() {
    let datasets = both(&[("iiiti", "iiti", 3.0), ("iiiti", "iiiti", 4.0), ("iiiti", "∅", 1.0)]);
    assert!(datasets[0].data[0].parses.len() < datasets[1].data[0].parses.len());
    assert_one_fit(&datasets);
}

#[test]
fn so_it_is_under_the_syllable_theory() {
    let heard = [("pastri", "pas.ri", 3.0), ("pastri", "pas.t□.ri", 1.0)];
    let short = syllables::with_data(&rows(&heard)).unwrap();
    let all = enumerated(&short, |word| syllables::tableau(word, &[], 100_000).unwrap());
    assert_one_fit(&[short, all]);
}

#[test]
fn each_listed_form_has_its_probability_among_all_candidates_under_every_theory() {
    let [short, all] = both(&HEARD[..1]);
    for (theory, values, noise, tolerance) in [
        (Theory::Maxent, [2.0, 0.5, 1.0, -0.5], 0.0, 1e-12),
        (Theory::Ot, [3.0, 2.0, 2.0, 2.0], 0.0, 1e-6),
        (Theory::Ot, [3.0, 2.0, 4.0, 1.0], 2.0, 1e-6),
        // Under a weight of 0 or less, harmonically bounded candidates tie or win.
        (Theory::Hg, [2.0, 1.0, 1.0, 0.0], 0.0, 1e-6),
        (Theory::Hg, [2.0, 1.0, 3.0, -1.0], 0.0, 1e-6),
        (Theory::Hg, [2.0, 1.0, 1.5, 1.0], 1.0, 0.06),
    ] {
        let grammar = Grammar::new(theory, &values).unwrap().with_noise(noise).unwrap();
        let mut short = short.clone();
        short.list_likeliest(&grammar).unwrap();
        let [found, expected] = [&short, &all].map(|dataset| {
            let samples = (tolerance > 0.01).then_some(2000);
            let prediction =
                predict::by_grammar(dataset, &grammar, samples, 1, &|_, _| ()).unwrap();
            forms(dataset, &prediction.probabilities)
        });
        found.iter().for_each(|(form, &found)| assert_near(found, expected[form], tolerance));
        assert!(found.values().sum::<f64>() > 0.0, "{grammar:?}");
    }
}

#[test]
fn the_typology_is_that_of_all_the_candidates() {
    let datasets = both(&HEARD);
    for weights in [false, true] {
        let [short, all] = datasets.each_ref().map(|dataset| {
            let settings = typology::Settings { weights, ..typology::Settings::default() };
            let found = typology(dataset, &settings, &|_, _| ()).unwrap();
            let language = |language| {
                let winners = dataset.tableaux.iter().zip(found.winners(language));
                let heard = winners.map(|(tableau, winners)| {
                    Vec::from_iter(winners.iter().map(|&one| tableau.candidates[one].heard()))
                });
                heard.collect::<Vec<_>>()
            };
            found.languages.iter().map(language).collect::<BTreeSet<_>>()
        });
        assert!(short.len() > 4 && short == all);
    }
}

#[test]
fn a_word_with_too_many_contenders_is_fitted_but_proves_nothing() {
    // Either consonant of each of the eleven clusters may go.
    let word = "aspastapsatsaptatpaspastapsatsapta";
    let dataset = dataset(&[(word, word, 1.0)]);
    assert!(dataset.require_contenders().unwrap_err().cause.contains("too many candidates"));
    assert!(typology(&dataset, &typology::Settings::default(), &|_, _| ()).is_err());
    let settings = Settings { start: vec![1.0; 4], ..Settings::default() };
    assert!(likelihood::fit(&dataset, &settings).unwrap().log_likelihood > -0.01);
    let grammar = Grammar::new(Theory::Ot, &[1.0, 2.0, 3.0, 4.0]).unwrap();
    let prediction = predict::by_grammar(&dataset, &grammar, None, 1, &|_, _| ()).unwrap();
    assert_eq!(Fit::new(&dataset, &prediction.probabilities).log_likelihood, 0.0);
}

#[test]
fn forms_without_inputs_have_probabilities_that_sum_to_1_in_any_order() {
    let heard = [("", "spa", 10.0), ("", "pa", 60.0), ("", "sa", 30.0)];
    let fit = |heard: &[_]| {
        let dataset = dataset(heard);
        let optimum = likelihood::fit(&dataset, &Settings::default()).unwrap();
        Fit::new(&dataset, &predict::by_weights(&dataset, &optimum.weights).unwrap().probabilities)
    };
    let (found, reordered) = (fit(&heard), fit(&[heard[2], heard[0], heard[1]]));
    assert_near(found.forms.iter().map(|form| form.predicted).sum(), 1.0, 1e-12);
    let heard = found.forms.iter().filter(|form| form.frequency > 0.0);
    let expected = heard.map(|form| form.frequency * form.predicted.ln()).sum();
    assert_near(found.log_likelihood, expected, 1e-9);
    for (one, other) in found.forms.iter().zip(&reordered.forms) {
        assert_eq!((&one.name, one.frequency), (&other.name, other.frequency));
        assert_near(one.predicted, other.predicted, 1e-6);
    }
    // Forms that only one input can yield share the probability all the same.
    assert_near(fit(&[("", "pa", 1.0), ("", "ta", 1.0)]).log_likelihood, 0.25f64.ln(), 0.01);
}
