//! `rank`, `typology`, `compare`, and the likelihood fits of `learn`.

use crate::Desk;
use serde_json::{Value, json};

/// Voicing survives either of two markedness constraints alone, but not both: a gang effect.
const GANG: &str = "input\toutput\tfrequency\tIdent\t*Two\t*Long
bobu\tbobu\t1\t0\t1\t0\n\tbopu\t0\t1\t0\t0
webbu\twebbu\t1\t0\t0\t1\n\tweppu\t0\t1\t0\t0
doggu\tdoggu\t0\t0\t1\t1\n\tdokku\t1\t1\t0\t0\n";

/// A two-by-two table of counts.
const COUNTS: &str =
    "input,output,frequency,A,\"B(x,y)\"\np,p0,30,0,0\np,p1,10,1,0\nq,q0,45,0,0\nq,q1,5,1,1\n";

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("gang.tsv", GANG);
    desk.write("counts.csv", COUNTS);
    desk
}

fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn rank_gives_strata_and_proves_what_is_required() {
    let desk = desk();
    let ranked = desk.json("rank vcvc.tsv");
    assert_eq!(ranked["strata"], json!([["Onset", "NoCoda", "Fill-Nuc"], ["Parse"], ["Fill-Ons"]]));
    assert_eq!((&ranked["consistent"], &ranked["conflict"]), (&json!(true), &json!([])));
    assert_eq!(ranked["required"][0]["above"], json!(["Fill-Nuc"]));
    assert_eq!(ranked["required"][0]["proof"][0]["loser"], "<V>.CV.Cv.");
    assert!(desk.text("rank vcvc.tsv").contains("Onset or NoCoda >> Parse"));
    assert_eq!(desk.json("rank vcvc.tsv --bias bcd")["strata"][0], json!(["Onset", "NoCoda"]));
    desk.refuses("rank counts.csv --bias lfcd", 2, &["--faithfulness"]);
    desk.refuses("rank vcvc.tsv --bias lfcd --faithfulness Max", 2, &["`Max`", "Onset"]);
}

#[test]
fn a_priori_rankings_bind_rank_and_typology() {
    let desk = desk();
    desk.write("fixed.txt", "Fill-Ons >> Parse\n");
    let ranked = desk.json("rank vcvc.tsv --a-priori fixed.txt");
    assert_eq!(
        (&ranked["consistent"], &ranked["conflict"][0]["a_priori"]),
        (&json!(false), &json!(true))
    );
    let count = |line| desk.json(line)["languages"].as_array().unwrap().len();
    assert_eq!(
        (count("typology vcvc.tsv"), count("typology vcvc.tsv --a-priori fixed.txt")),
        (4, 3)
    );
}

#[test]
fn a_gang_effect_has_weights_but_no_ranking() {
    let desk = desk();
    let ranked = desk.json("rank gang.tsv");
    assert_eq!(
        (&ranked["consistent"], ranked["conflict"].as_array().unwrap().len()),
        (&json!(false), 3)
    );
    assert_eq!(desk.json("rank gang.tsv --weights")["values"], json!([3.0, 2.0, 2.0]));
    assert!(
        desk.text("typology gang.tsv --weights").contains("5 languages under weights, of which 1 ")
    );
    assert_eq!(
        desk.json("typology gang.tsv")["languages"][0]["winners"],
        json!([["bobu"], ["webbu"], ["doggu"]])
    );
    desk.refuses(
        "typology gang.tsv --limit 2",
        1,
        &["gang.tsv", "more than 2 languages", "--limit"],
    );

    desk.write("none.tsv", format!("{GANG}bugg\tbugg\t1\t0\t2\t2\n\tbukk\t0\t2\t0\t0\n"));
    let refuted = desk.json("rank none.tsv --weights");
    assert_eq!((&refuted["values"], &refuted["multipliers"]), (&Value::Null, &json!([2.0, 1.0])));
}

#[test]
fn rank_says_when_it_passes_over_variation() {
    let run = desk().run("rank finnish.tsv");
    assert!(run.status == 0 && run.err.contains("observed less often"), "{run:?}");
}

#[test]
fn maxent_reports_the_likelihood_apart_from_the_objective() {
    let desk = desk();
    let fit = desk.json("learn finnish.tsv --theory maxent --sigma2 100");
    assert_near(&fit["log_likelihood"], -922.963805, 1e-5);
    assert_near(&fit["objective"], 923.379942, 1e-5);
    assert_near(&fit["aic"], 2.0 * 922.963805 + 22.0, 1e-4);
    assert_eq!(
        fit["values"],
        desk.json("learn finnish.tsv --learner lbfgs --loss log --c 0.01")["values"]
    );
    assert_near(
        &desk.json("learn counts.csv --theory maxent")["standard_errors"][0],
        0.36515,
        1e-4,
    );
    let learn = "learn gang.tsv --theory maxent --weights-out w.tex -o gang.snapshot";
    assert!(desk.text(learn).contains("held by the prior"));
    assert!(String::from_utf8(desk.read("w.tex")).unwrap().contains("& held by the prior"));
    desk.refuses("compare gang.tsv gang.snapshot", 1, &["is a snapshot"]);
    desk.refuses("learn finnish.tsv --learner gla --sigma2 1", 2, &["--sigma2"]);
    desk.refuses("learn finnish.tsv --learner gla --cross-validate", 2, &["--cross-validate"]);
}

#[test]
fn priors_come_from_a_file_or_from_cross_validation() {
    let desk = desk();
    desk.write("priors.csv", "Constraint,Mu,Sigma\nA,4,0.0001\n");
    assert_near(
        &desk.json("learn counts.csv --theory maxent --priors priors.csv")["values"][0],
        4.0,
        1e-4,
    );
    let chosen =
        desk.json("learn finnish.tsv --theory maxent --cross-validate=0.001,100 --folds 3");
    assert_eq!(chosen["cross_validation"]["sigma2"], 100.0);
    assert_near(&chosen["log_likelihood"], -922.963805, 1e-5);
}

#[test]
fn a_second_file_is_scored_by_the_names_of_its_constraints() {
    let desk = desk();
    desk.write("new.csv", "input,output,frequency,\"B(x,y)\",A\nr,r0,3,0,0\nr,r1,1,0,1\n");
    let scored = desk.json("learn counts.csv --theory maxent --test new.csv");
    assert_near(&scored["test"]["log_likelihood"], 3.0 * 0.75f64.ln() + 0.25f64.ln(), 1e-5);
    desk.refuses("learn counts.csv --theory maxent --test gang.tsv", 1, &["gang.tsv", "lacks"]);
}

#[test]
fn compare_tests_a_model_against_a_part_of_it() {
    let desk = desk();
    let compared = desk.json("compare counts.csv --without B(x,y)");
    assert_near(&compared["tests"][0]["p_value"], 0.05757, 1e-4);
    assert_near(&compared["models"][0]["aic"], 81.4951, 1e-3);
    desk.refuses("compare counts.csv gang.tsv", 1, &["gang.tsv", "different data"]);
    desk.refuses("compare counts.csv --without A,B(x,y)", 2, &["no constraint"]);
}

#[test]
fn the_exact_fit_beats_the_gla_and_its_snapshot_predicts_alike() {
    let desk = desk();
    let exact = desk.json("learn finnish.tsv --learner stochastic-ml -o exact.snapshot");
    let likelihood = exact["log_likelihood"].as_f64().unwrap();
    for seed in 1..=10 {
        let gla = desk.json(&format!("learn finnish.tsv --learner gla --seed {seed}"));
        assert!(gla["log_likelihood"].as_f64().unwrap() < likelihood);
    }
    assert_eq!(desk.json("eval finnish.tsv --model exact.snapshot")["tableaux"], exact["tableaux"]);
}

#[test]
fn a_tableau_without_a_winner_is_named() {
    let desk = Desk::open();
    desk.write("hands.csv", "input,output,Onset,Dep\nap,☞ tap,,*\n,ap,*,\nik,tik,,*\n,ik,*,\n");
    for command in ["rank", "rank --weights", "rank --min-error", "learn"] {
        let run = desk.run(&format!("{command} hands.csv"));
        assert!(
            run.err.contains("`ik` has no winner") && !run.out.contains("every winner"),
            "{run:?}"
        );
    }
}
