//! MaxEnt with deviations for speakers and items, on simulated data.

use rankle::Random;
use rankle_host::Dataset;
use rankle_host::commands::compare::{Options, compare};
use rankle_host::dataset::Datum;
use rankle_host::files;
use rankle_host::likelihood::Settings;
use rankle_host::likelihood::mixed::{Grouping, Mixed};
use rankle_host::predict::by_weights;

const BOTH: [Grouping; 2] = [Grouping::Speaker, Grouping::Item];
const TABLEAUX: &str = "input,output,A,B,C
u,a,1,,\n,b,,1,\n,c,,,\nv,a,,,1\n,b,,1,\nw,a,1,,1\n,b,,,\nx,a,,,\n,b,,,1\n,c,,2,\n";

/// Data of `speakers` who say each input `tokens` times, with these deviations by speaker and item.
fn simulated(
    weights: [f64; 3],
    spreads: [f64; 2],
    [speakers, tokens]: [usize; 2],
    seed: u64,
) -> Dataset {
    let (mut dataset, random) =
        (files::parse(TABLEAUX.as_bytes(), None).unwrap(), &mut Random::new(seed));
    let mut deviate = |spread: f64| [(); 3].map(|()| spread * f64::from(random.normal()));
    let items = Vec::from_iter((0..4).map(|_| deviate(spreads[1])));
    for (speaker, own) in
        Vec::from_iter((0..speakers).map(|_| deviate(spreads[0]))).iter().enumerate()
    {
        for (tableau, item) in items.iter().enumerate() {
            let weights = [0, 1, 2].map(|at| weights[at] + own[at] + item[at]);
            let chances = by_weights(&dataset, &weights).unwrap().probabilities.remove(tableau);
            for _ in 0..tokens {
                let mut left = f64::from(random.uniform());
                let drawn = chances.iter().position(|chance| {
                    left -= chance;
                    left < 0.0
                });
                let datum = Datum::of(tableau, drawn.unwrap_or(0), 1.0);
                dataset.data.push(Datum { speaker: Some(speaker.to_string()), ..datum });
            }
        }
    }
    dataset
}

#[test]
fn the_likelihood_is_near_the_integral_over_the_deviations() {
    let counts = [(30.0, 10.0), (12.0, 28.0), (35.0, 5.0)];
    let rows =
        counts.iter().enumerate().map(|(at, (a, b))| format!("{at},x,a,{a},\n{at},x,b,{b},1\n"));
    let text = format!("speaker,input,output,frequency,A\n{}", String::from_iter(rows));
    let dataset = files::parse(text.as_bytes(), None).unwrap();
    let integral = |&(unmarked, marked): &(f64, f64)| {
        let density = |deviation: f64| {
            let chance = 1.0 / (1.0 + (0.7 + deviation).exp());
            let prior = (-deviation * deviation / 3.0).exp() / (3.0 * std::f64::consts::PI).sqrt();
            prior * chance.powf(marked) * (1.0 - chance).powf(unmarked)
        };
        (-1000..1000).map(|step| 0.01 * density(0.01 * f64::from(step))).sum::<f64>().ln()
    };
    let found = Mixed::of(&dataset, &BOTH[..1]).unwrap().at(&[0.7], &[1.5]).unwrap();
    assert!((found - counts.iter().map(integral).sum::<f64>()).abs() < 0.03, "{found}");
}

#[test]
fn a_fit_by_speaker_and_item_ends_where_no_parameter_can_gain() {
    // With three speakers the items are the larger grouping, and with six the speakers are.
    for speakers in [3, 6] {
        let dataset = simulated([1.0, 0.5, 1.5], [0.8, 0.8], [speakers, 30], 1);
        let mut mixed = Mixed::of(&dataset, &BOTH).unwrap();
        let settings = Settings { allow_negative: true, ..Settings::default() };
        let (optimum, effects) = mixed.maximise(&settings, &|_, _| ()).unwrap();
        assert!(optimum.stop.converged() && effects.iter().all(|effect| effect.variance > 0.05));
        let best = [&optimum.weights[..], &[effects[0].variance, effects[1].variance]].concat();
        let mut moved = |at: usize, step: f64| {
            let mut point = best.clone();
            point[at] += step;
            mixed.at(&point[..3], &point[3..]).unwrap() - optimum.log_likelihood
        };
        for at in 0..5 {
            let [up, down] = [moved(at, 1e-3), moved(at, -1e-3)];
            assert!(up < 0.0 && down < 0.0 && (up - down).abs() < 2e-7, "{at}: {up} {down}");
        }
    }
}

#[test]
fn intervals_cover_the_populations_weights() {
    let (truth, settings, mut covered, mut variance) =
        ([2.0, 1.0, 1.5], Settings::default(), 0, 0.0);
    for seed in 0..20 {
        let dataset = simulated(truth, [1.0, 0.0], [12, 10], seed);
        let mut mixed = Mixed::of(&dataset, &BOTH[..1]).unwrap();
        let (optimum, effects) = mixed.maximise(&settings, &|_, _| ()).unwrap();
        let errors = mixed.uncertainties(&settings, &optimum.weights, &effects).unwrap();
        let reach = |at: usize| 1.96 * errors[at].standard_error.unwrap();
        covered += (0..3).filter(|&at| (optimum.weights[at] - truth[at]).abs() < reach(at)).count();
        variance += effects[0].variance / 20.0;
    }
    assert!(covered >= 52 && (0.7..1.2).contains(&variance), "{covered} of 60, {variance}");
}

#[test]
fn speakers_who_merely_differ_do_not_pass_for_a_constraint() {
    let rejections = |random: Option<Vec<Grouping>>| {
        let options = Options {
            without: vec!["C".into()],
            allow_negative: true,
            random,
            ..Options::default()
        };
        let p_value = |seed| {
            let models = [("all".into(), simulated([1.0, 1.0, 0.0], [1.0, 0.0], [8, 40], seed))];
            compare(&models, &options, &|_, _| ()).unwrap().tests[0].ratio.p_value
        };
        (0..12).filter(|&seed| p_value(seed) < 0.05).count()
    };
    let [by_speaker, pooled] = [None, Some(Vec::new())].map(rejections);
    assert!(by_speaker <= 2 && pooled >= 6, "{by_speaker} and {pooled} of 12");
}
