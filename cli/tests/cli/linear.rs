//! `rankle learn` with the online learners of weights.

use super::Desk;
use serde_json::Value;

const LEARNERS: [&str; 9] =
    ["perceptron", "pa", "pa1", "pa2", "mira", "sga", "subgradient", "eg", "bayes"];

/// Two weak constraints gang up on a strong one, which no ranking can do.
const GANG: &str = "input\toutput\tfrequency\tA\tB\tC\n\
    b\tkeep\t10\t0\t1\t0\n\tmend\t0\t1\t0\t0\n\
    c\tkeep\t10\t0\t0\t1\n\tmend\t0\t1\t0\t0\n\
    bc\tkeep\t0\t0\t1\t1\n\tmend\t10\t1\t0\t0\n";

fn values(answer: &Value) -> Vec<f64> {
    answer["values"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn each_learns_a_gang_effect_and_saves_it() {
    let desk = Desk::open();
    desk.write("gang.tsv", GANG);
    for learner in LEARNERS {
        let learnt = values(
            &desk.json(&format!("learn gang.tsv --learner {learner} --data 2000 -o {learner}")),
        );
        let [a, b, c] = learnt[..] else { panic!("{learnt:?}") };
        assert!(a > b && a > c && b + c > a, "{learner}: {learnt:?}");
        assert_eq!(values(&desk.json(&format!("eval gang.tsv --model {learner}"))), learnt);
    }
}

#[test]
fn weights_fall_below_zero_only_when_allowed() {
    let desk = Desk::open();
    desk.write("reward.tsv", "input\toutput\tfrequency\tA\nx\tclean\t0\t0\n\tmarked\t5\t1\n");
    for learner in LEARNERS {
        let line = format!("learn reward.tsv --learner {learner} --data 100");
        assert_eq!(values(&desk.json(&line)), [0.0], "{learner}");
        assert!(values(&desk.json(&format!("{line} --allow-negative")))[0] < 0.0, "{learner}");
    }
}

#[test]
fn the_regularised_learners_reach_the_optimum_of_the_frequencies() {
    let desk = Desk::open();
    desk.write("gang.tsv", GANG);
    let maxent = values(&desk.json("learn gang.tsv --learner lbfgs --c 2"));
    for learner in ["subgradient", "eg"] {
        let line = format!("learn gang.tsv --learner {learner} --data 30000");
        assert_close(&values(&desk.json(&format!("{line} --loss log --c 2"))), &maxent, 0.05);
        // The least weights that give every winner a margin of 1.
        assert_close(&values(&desk.json(&line)), &[3.0, 2.0, 2.0], 0.05);
    }
}

#[test]
fn mira_with_one_rival_is_pa1() {
    let desk = Desk::open();
    let learnt = |learner| {
        values(&desk.json(&format!("learn finnish.tsv --data 300 --c 4 --learner {learner}")))
    };
    assert_close(&learnt("mira --k 1"), &learnt("pa1"), 1e-4);
}

#[test]
fn a_setting_that_would_be_ignored_is_refused() {
    let desk = Desk::open();
    for (learner, setting) in
        [("pa", "--c 2"), ("perceptron", "--k 2"), ("mira", "--loss log"), ("eg", "--plasticity 1")]
    {
        desk.refuses(
            &format!("learn vcvc.tsv --learner {learner} {setting}"),
            2,
            &[learner, "ignore"],
        );
    }
    desk.refuses("learn vcvc.tsv --learner subgradient --loss exp", 2, &["subgradient"]);
    desk.text("learn vcvc.tsv --learner subgradient --theory maxent --loss log --data 10");
}

#[test]
fn the_objective_is_reported_and_the_gap_is_never_too_small() {
    let desk = Desk::open();
    desk.write("gang.tsv", GANG);
    // Weights of 3, 2 and 2 leave no loss.
    let least = 8.5;
    for data in [2, 30, 3000] {
        let answer = desk.json(&format!("learn gang.tsv --learner eg --data {data}"));
        let [objective, gap] = ["objective", "gap"].map(|field| answer[field].as_f64().unwrap());
        assert!(objective > least - 1e-9 && objective - gap < least + 1e-9, "{objective} {gap}");
        assert!(data < 3000 || gap < 0.01 * least);
    }
    let answer = desk.json("learn gang.tsv --learner subgradient --data 60000");
    assert!((least..1.01 * least).contains(&answer["objective"].as_f64().unwrap()));
}
