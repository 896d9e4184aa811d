//! The GLA as studies of acquisition use it.

use crate::Desk;
use serde_json::json;

/// Codas are heard far more often than clusters.
const SYLLABLES: &str = "input,output,frequency,NoCoda,*Complex,Keep
at,at,80,1,,\n,a,0,,,1\ntra,tra,20,,1,\n,ta,0,,,1\n";

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("heard.csv", SYLLABLES);
    desk.write("kinds.csv", "Keep,F\n");
    desk
}

#[test]
fn markedness_starts_above_faithfulness_on_request() {
    let desk = desk();
    let start = |line: &str| desk.json(&format!("learn {line} --data 0"))["values"].clone();
    assert_eq!(start("vcvc.tsv --markedness-first"), json!([100.0, 100.0, 50.0, 50.0, 50.0]));
    assert_eq!(start("heard.csv --kinds kinds.csv --theory hg"), json!([10.0, 10.0, 1.0]));
    assert_eq!(
        start("heard.csv --faithfulness Keep --markedness-first=100,0"),
        json!([100.0, 100.0, 0.0])
    );
    desk.refuses("learn heard.csv --markedness-first", 2, &["--kinds"]);
    desk.refuses("learn vcvc.tsv --markedness-first=3", 2, &["two values"]);
    desk.refuses("learn vcvc.tsv --markedness-first --learner lbfgs", 2, &["--markedness-first"]);
    desk.refuses("learn heard.csv --kinds kinds.csv --values 1,2,3", 2, &["--values"]);
}

#[test]
fn a_priori_rankings_are_kept_or_refused() {
    let desk = desk();
    desk.write("fixed.txt", "NoCoda >> *Complex\n");
    let line = "learn heard.csv --kinds kinds.csv --plasticity 0.1 --data 5000";
    let [free, fixed] =
        ["", "--a-priori fixed.txt"].map(|more| desk.json(&format!("{line} {more}")));
    let lead =
        |result: &serde_json::Value| result["values"][0].as_f64() > result["values"][1].as_f64();
    assert!(!lead(&free) && lead(&fixed), "{} {}", free["values"], fixed["values"]);
    assert!(fixed["notes"].to_string().contains("NoCoda >> *Complex is reversed in"));
    assert!(lead(&desk.json("learn heard.csv --a-priori fixed.txt --learner stochastic-ml")));
    desk.refuses("learn heard.csv --a-priori fixed.txt --learner edcd", 2, &["--a-priori"]);
}

#[test]
fn runs_are_those_of_their_seeds_and_show_the_order_of_acquisition() {
    let desk = desk();
    let line = "learn heard.csv --kinds kinds.csv --plasticity 0.1 --data 3000";
    let runs = desk
        .json(&format!("{line} --runs 5 --seed 7 --curves-out c.csv --weights-out w.csv"))["runs"]
        .clone();
    let alone = Vec::from_iter((7..12).map(|seed| desk.json(&format!("{line} --seed {seed}"))));
    assert!((0..5).all(|run| runs["each"][run]["values"] == alone[run]["values"]));
    let values = Vec::from_iter(alone.iter().map(|run| run["values"][2].as_f64().unwrap()));
    let mean = values.iter().sum::<f64>() / 5.0;
    let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 4.0).sqrt();
    assert!((runs["values"][2]["mean"].as_f64().unwrap() - mean).abs() < 1e-9);
    assert!((runs["values"][2]["sd"].as_f64().unwrap() - sd).abs() < 1e-6);
    // Each example closes the gap of 50 by 0.18 for codas, and at first by 0.12 for clusters.
    let after = |input: usize| runs["inputs"][input]["after"].as_u64().unwrap();
    assert!((270..=330).contains(&after(0)) && after(1) > after(0) + 100, "{}", runs["inputs"]);
    assert_eq!(runs["inputs"][1]["runs"], 5);
    let curves = String::from_utf8(desk.read("c.csv")).unwrap();
    assert!(curves.starts_with("run,examples,mistakes,NoCoda,*Complex,Keep\n1,0,0,100,100,50\n"));
    assert!(curves.lines().last().unwrap().starts_with("5,3000,"));
    assert!(desk.read("w.csv").starts_with(b"constraint,value,mean,sd\nNoCoda,"));
    desk.refuses("learn heard.csv --runs 5 --learner lbfgs", 2, &["--runs"]);
    desk.refuses("learn heard.csv --theory maxent --curves-out c.csv", 2, &["--curves-out"]);
}

#[test]
fn noisy_harmonic_grammar_is_fitted_by_likelihood() {
    let desk = Desk::open();
    desk.write("two.csv", "input,output,frequency,A,B\nx,a,8413,,1\n,b,1587,1,\n");
    let fitted = desk.json("learn two.csv --theory hg --allow-negative");
    // The first form wins within one standard deviation of the difference of two noisy weights.
    let lead = fitted["values"][0].as_f64().unwrap() - fitted["values"][1].as_f64().unwrap();
    assert!(fitted["learner"] == "stochastic-ml" && (lead - 8f64.sqrt()).abs() < 0.05, "{lead}");
}

#[test]
fn a_trace_has_the_values_of_each_shorter_run_and_changes_nothing() {
    let desk = Desk::open();
    let learn = |options: &str| desk.json(&format!("learn finnish.tsv --learner gla {options}"));
    let traced = learn("--data 300 --trace 40");
    assert_eq!(traced["values"], learn("--data 300")["values"]);
    let steps = traced["trace"]["steps"].as_array().unwrap();
    assert_eq!(steps.len(), 40);
    for count in [1, 17, 40] {
        let shorter = learn(&format!("--data {count}"));
        assert_eq!(steps[count - 1]["values"], shorter["values"]);
        assert_eq!(
            steps[..count].iter().filter(|step| step["is_mistake"] == true).count(),
            shorter["mistakes"]
        );
    }
    let first = &desk.json("learn vcvc.tsv --learner cd --trace 1")["trace"]["steps"][0];
    assert_eq!([&first["input"], &first["heard"]], ["VCVC", ".cV.CV.<C>"]);
    desk.refuses("learn finnish.tsv --learner lbfgs --trace 5", 2, &["--trace"]);
}
