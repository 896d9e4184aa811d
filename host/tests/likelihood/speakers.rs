//! MaxEnt with deviations for speakers and items, on simulated data.

use rankle::Random;
use rankle_host::commands::compare::{Options, compare};
use rankle_host::dataset::{Datum, Parse};
use rankle_host::likelihood::Settings;
use rankle_host::likelihood::mixed::{Grouping, Mixed};
use rankle_host::predict::by_weights;
use rankle_host::{Dataset, files};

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
    let found = Mixed::of(&dataset, &BOTH[..1], &|_, _| ()).unwrap().at(&[0.7], &[1.5]).unwrap();
    assert!((found - counts.iter().map(integral).sum::<f64>()).abs() < 0.03, "{found}");
}

/// Asserts that a step in any weight or variance loses, and that the derivative there is 0.
fn assert_is_maximum(dataset: &Dataset, groupings: &[Grouping]) {
    let mut mixed = Mixed::of(dataset, groupings, &|_, _| ()).unwrap();
    let settings = Settings { allow_negative: true, ..Settings::default() };
    let (optimum, effects) = mixed.maximise(&settings).unwrap();
    assert!(optimum.stop.converged() && effects.iter().all(|effect| effect.variance > 0.05));
    let variances = effects.iter().flat_map(|effect| &effect.variances);
    let best = Vec::from_iter(optimum.weights.iter().copied().chain(variances.map(|v| v + 1e-7)));
    let mut moved = |at: usize, step: f64| {
        let mut point = best.clone();
        point[at] += step;
        mixed.at(&point[..3], &point[3..]).unwrap()
    };
    let top = moved(0, 0.0);
    assert!((top - optimum.log_likelihood).abs() < 1e-4);
    for (at, &own) in best.iter().enumerate() {
        let up = moved(at, 1e-3) - top;
        let down = if at < 3 || own > 1e-3 { moved(at, -1e-3) - top } else { up };
        assert!(up < 0.0 && down < 0.0 && (up - down).abs() < 1e-6, "{at}: {up} {down}");
    }
}

#[test]
fn a_fit_by_speaker_and_item_ends_where_no_parameter_can_gain() {
    // With two speakers the items have more deviations, and with six the speakers have.
    for speakers in [2, 6] {
        assert_is_maximum(&simulated([1.0, 0.5, 1.5], [0.8, 0.8], [speakers, 30], 1), &BOTH);
    }
}

#[test]
fn so_does_one_with_hidden_structure_or_unknown_inputs() {
    let mut dataset = simulated([1.0, 0.5, 1.5], [1.0, 0.0], [6, 30], 2);
    let parse = |tableau, candidate| Parse { tableau, candidate };
    for form in [[parse(0, 0), parse(0, 1)], [parse(1, 0), parse(3, 1)]] {
        for datum in dataset.data.iter_mut().filter(|datum| form.contains(&datum.parses[0])) {
            datum.parses = form.into();
        }
        assert_is_maximum(&dataset, &BOTH[..1]);
    }
}

#[test]
fn intervals_cover_the_populations_weights() {
    let (truth, settings, mut covered, mut variance) =
        ([2.0, 1.0, 1.5], Settings::default(), 0, 0.0);
    for seed in 0..20 {
        let dataset = simulated(truth, [1.0, 0.0], [12, 10], seed);
        let mut mixed = Mixed::of(&dataset, &BOTH[..1], &|_, _| ()).unwrap();
        let (optimum, effects) = mixed.maximise(&settings).unwrap();
        let errors = mixed.uncertainties(&settings, &optimum.weights, &effects).unwrap();
        let holds = |at: usize| {
            errors[at].interval.is_some_and(|[low, high]| (low..high).contains(&truth[at]))
        };
        covered += (0..3).filter(|&at| holds(at)).count();
        variance += effects[0].variance / 20.0;
    }
    assert!(covered >= 54 && (0.7..1.2).contains(&variance), "{covered} of 60, {variance}");
}

/// Speakers who each delete so many times in 1,000, in each context. In the n-th context the
/// constraint `Cn` marks the faithful form, and in all of them `Old` does for every other speaker.
fn deletions(counts: &[Vec<u32>]) -> Dataset {
    let contexts = counts[0].len();
    let mut text = String::from("speaker,input,output,frequency,Max,Old");
    text.extend((1..contexts).map(|context| format!(",C{context}")));
    for (speaker, own) in counts.iter().enumerate() {
        for (context, deleted) in own.iter().enumerate() {
            let marks =
                String::from_iter((1..contexts).map(|at| if at == context { ",1" } else { "," }));
            let (old, kept) = (speaker % 2, 1000 - deleted);
            text += &format!("\n{speaker},x{context}-{old},keep,{kept},,{old}{marks}");
            text += &format!("\n{speaker},x{context}-{old},delete,{deleted},1");
        }
    }
    files::parse(text.as_bytes(), None).unwrap()
}

#[test]
fn with_many_tokens_a_test_between_speakers_is_students() {
    // The old have the logits −1.386, −0.405, 0.405 and 1.386, and the young's are 1.386 lower.
    let counts = [59, 200, 143, 400, 273, 600, 500, 800].map(|count| vec![count]);
    let options =
        Options { without: vec!["Old".into()], allow_negative: true, ..Options::default() };
    let p_value = |options: &Options| {
        compare(&[("all".into(), deletions(&counts))], options, &|_, _| ()).unwrap().tests[0]
            .ratio
            .p_value
    };
    // Student's t is 1.66 on 6 degrees of freedom, where χ² would give p = 0.08.
    let two_sided = p_value(&options);
    assert!((two_sided - 0.148).abs() < 0.015, "{two_sided}");
    let one_sided = p_value(&Options { allow_negative: false, ..options });
    assert!((one_sided - two_sided / 2.0).abs() < 0.02, "{one_sided}");
}

#[test]
fn speakers_who_differ_only_in_rate_have_one_variance() {
    // A small model has its curvature from differences, and a large one from the Fisher information.
    for contexts in [3, 42] {
        let logits = [-1.0, -1.0, 0.0, 0.0, 1.0, 1.0];
        let count = |logit: f64| (1000.0 / (1.0 + (-logit).exp())).round() as u32;
        let own = |logit| (0..contexts).map(|at| count(logit + f64::from(at.min(1)))).collect();
        let dataset = deletions(&logits.map(own));
        let settings = Settings { allow_negative: true, ..Settings::default() };
        let mut mixed = Mixed::of(&dataset, &BOTH[..1], &|_, _| ()).unwrap();
        let (optimum, effects) = mixed.maximise(&settings).unwrap();
        let (rate, others) = effects[0].variances.split_first().unwrap();
        assert!(
            (rate - 2.0 / 3.0).abs() < 0.01 && others.iter().all(|&it| it < 0.01),
            "{effects:?}"
        );
        // Max is the mean of three speakers. Its interval is Student's, on 2 degrees of freedom.
        let max = mixed.uncertainties(&settings, &optimum.weights, &effects).unwrap()[0];
        assert!((max.standard_error.unwrap() - (2.0_f64 / 9.0).sqrt()).abs() < 0.01, "{max:?}");
        assert!((max.interval.unwrap()[1] - 4.303 / 3_f64.sqrt()).abs() < 0.05, "{max:?}");
    }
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
