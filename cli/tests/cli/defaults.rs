//! What `learn` and `pack` do by default: the best fit, going on from it, and a device's learner.

use crate::Desk;
use rankle::Theory;
use rankle::learn::Choice;
use rankle::store::Pack;
use serde_json::Value;

/// One slip in 81 tokens. It is a form that the other input rules out, so the GLA drifts for ever.
const SLIP: &str = "input,output,frequency,A,B,C\n\
    one,right,40,,1,\n,wrong,0,1,,1\n\
    two,right,39,,,1\n,wrong,1,,1,\n";

/// Two candidates, heard this often.
fn pair(first: u32, second: u32) -> String {
    format!("input,output,frequency,A,B\nx,a,{first},,1\n,b,{second},1,\n")
}

fn log_likelihood(result: &Value) -> f64 {
    result["log_likelihood"].as_f64().unwrap()
}

/// The probability of a candidate of the first tableau.
fn chance(result: &Value, candidate: usize) -> f64 {
    result["tableaux"][0]["candidates"][candidate]["probability"].as_f64().unwrap()
}

#[test]
fn outputs_that_vary_are_matched_under_every_theory() {
    let desk = Desk::open();
    desk.write("slip.csv", SLIP);
    let ceiling = 39.0 * (39f64 / 40.0).ln() + (1f64 / 40.0).ln();
    for (theory, _) in Theory::NAMES {
        let run = desk.run(&format!("learn slip.csv --theory {theory} --json"));
        let found = log_likelihood(&serde_json::from_str(&run.out).unwrap());
        assert!(found > ceiling - 0.3, "{theory}: {found} against {ceiling}");
        let is_exact = matches!(*theory, "ot" | "maxent" | "exponential-maxent");
        assert_eq!(run.err.contains("by simulation"), !is_exact, "{theory}: {}", run.err);
    }
    assert_eq!(desk.json("learn slip.csv")["learner"], "stochastic-ml");
    assert_eq!(desk.json("learn slip.csv --noise 5")["noise"], 5.0);
    assert_eq!(desk.json("learn slip.csv --data 100")["learner"], "gla");
}

#[test]
fn two_exponential_weights_can_tie_with_a_third() {
    let desk = Desk::open();
    desk.write("gang.csv", "input,output,A,B,C\nx,a,1,,\n,b,,1,1\n");
    let values = format!("{},0,0", std::f32::consts::LN_2);
    let tie = desk.json(&format!("eval gang.csv --theory exponential-maxent --values {values}"));
    assert_eq!(chance(&tie, 0), 0.5);
}

#[test]
fn the_best_fit_keeps_fixed_rankings() {
    let desk = Desk::open();
    let constraints = r#"2 "A" 100 100 1 "B" 100 100 1"#;
    let tableaux = r#"1 "x" 2 "a" 0 1 "b" 1 0"#;
    let header = "File type = \"ooTextFile\"\nObject class = \"OTGrammar 2\"\n<OptimalityTheory> 0";
    desk.write("fixed.OTGrammar", format!("{header} {constraints} 1 1 2 {tableaux}"));
    desk.write("heard.csv", "input,output,frequency\nx,a,10\nx,b,30\n");
    let fit = desk.json("learn fixed.OTGrammar --observed heard.csv");
    assert_eq!(fit["learner"], "stochastic-ml");
    assert!((0.5..0.51).contains(&chance(&fit, 0)), "{fit}");
}

#[test]
fn going_on_with_the_same_data_never_fits_worse() {
    let desk = Desk::open();
    desk.write("slip.csv", SLIP);
    for first in ["", "--theory maxent", "--learner sga", "--learner gla --theory hg"] {
        let before = log_likelihood(&desk.json(&format!("learn slip.csv {first} -o fitted")));
        for then in ["", "--in-order", "--epochs 3 --plasticity 2"] {
            let after =
                log_likelihood(&desk.json(&format!("learn slip.csv --model fitted {then}")));
            assert!(after > before - 1e-4, "{first}, then {then}: from {before} to {after}");
        }
    }
}

#[test]
fn going_on_with_new_data_learns_them() {
    let desk = Desk::open();
    desk.write("old.csv", pair(90, 2));
    desk.write("new.csv", pair(20, 100));
    for first in ["", "--theory maxent", "--learner gla", "--learner sga"] {
        desk.text(&format!("learn old.csv {first} -o fitted"));
        for then in ["", "--in-order", "--data 300"] {
            let found = chance(&desk.json(&format!("learn new.csv --model fitted {then}")), 1);
            assert!(found > 0.6, "{first}, then {then}: {found}");
        }
    }
    desk.write("only-old.csv", pair(1, 0));
    desk.write("only-new.csv", pair(0, 1));
    desk.text("learn only-old.csv -o strict");
    assert_eq!(chance(&desk.json("learn only-new.csv --model strict"), 1), 1.0);
}

#[test]
fn going_on_keeps_what_the_new_data_say_nothing_about() {
    let desk = Desk::open();
    let header = "input,output,frequency,A,B,C,D";
    desk.write("old.csv", format!("{header}\nx,a,90,,1,,\n,b,10,1,,,\n"));
    desk.write("new.csv", format!("{header}\ny,c,30,,,,1\n,d,70,,,1,\n"));
    for theory in ["ot", "maxent"] {
        desk.text(&format!("learn old.csv --theory {theory} -o fitted"));
        let new = chance(&desk.json("learn new.csv --model fitted -o fitted"), 0);
        let old = chance(&desk.json("eval old.csv --model fitted"), 0);
        assert!((old - 0.9).abs() < 0.001 && (new - 0.3).abs() < 0.001, "{theory}: {old} {new}");
    }
}

#[test]
fn a_seed_changes_how_a_snapshot_goes_on() {
    let desk = Desk::open();
    desk.text("learn finnish.tsv --data 100 -o begun");
    let values = |seed: &str| {
        desk.json(&format!("learn finnish.tsv --model begun --data 100 {seed}"))["values"].take()
    };
    assert_eq!(values("--seed 2"), values("--seed 2"));
    assert_ne!(values("--seed 2"), values("--seed 3"));
}

#[test]
fn sga_pool_and_eg_end_at_the_fit() {
    let desk = Desk::open();
    desk.write("many.csv", "input,output,frequency,A,B,C\nx,a,3000000,,1,\n,b,1000000,1,,\n,c,9000,,,1\ny,a,20,,1,1\n,b,700000,1,,\n");
    let best = log_likelihood(&desk.json("learn finnish.tsv --theory maxent"));
    for learner in ["sga", "pool"] {
        let found = log_likelihood(&desk.json(&format!("learn finnish.tsv --learner {learner}")));
        assert!(found > 1.01 * best, "{learner}: {found} against {best}");
    }
    let eg = desk.json("learn many.csv --learner eg");
    assert!(
        eg["gap"].as_f64().unwrap() < 0.05 * eg["objective"].as_f64().unwrap(),
        "{}",
        eg["gap"]
    );
}

#[test]
fn the_best_fit_to_single_tokens_raises_no_alarm() {
    let desk = Desk::open();
    let trial = |trial: u32| {
        let first = u32::from(trial % 5 < 3);
        format!("w{trial},a,{first},,1\n,b,{},1,\n", 1 - first)
    };
    let trials: String = (0..50).map(trial).collect();
    desk.write("trials.csv", format!("input,output,frequency,A,B\n{trials}"));
    assert!(!desk.run("learn trials.csv --theory maxent").err.contains("poor"));
    desk.write(
        "opposed.csv",
        "input,output,frequency,A,B\nx,a,50,,1\n,b,0,1,\ny,a,0,,1\n,b,50,1,\n",
    );
    assert!(desk.run("learn opposed.csv --theory maxent").err.contains("the fit is poor"));
}

#[test]
fn rare_words_that_go_their_own_way_raise_no_alarm() {
    let desk = Desk::open();
    let word = |word: u32| format!("w{word},a,{},,1\n,b,{},1,\n", word % 2 * 9, 9 - word % 2 * 9);
    let rare: String = (0..20).map(word).collect();
    desk.write(
        "words.csv",
        format!("input,output,frequency,A,B\nthe,a,7000,,1\n,b,3000,1,\n{rare}"),
    );
    let run = desk.run("learn words.csv --theory maxent");
    assert!(run.status == 0 && !run.err.contains("poor"), "{run:?}");
}

#[test]
fn speakers_are_fitted_by_maxent_when_weights_may_be_negative() {
    let desk = Desk::open();
    let rows = "x,a,8,Ann,,1\nx,b,2,Ann,1,\nx,a,3,Bo,,1\nx,b,7,Bo,1,\n";
    desk.write("speakers.csv", format!("input,output,frequency,speaker,A,B\n{rows}"));
    let fit = desk.json("learn speakers.csv --by speaker --allow-negative");
    assert_eq!([&fit["theory"], &fit["adaptation"]["learner"]], ["maxent", "sga"]);
}

#[test]
fn a_packs_learner_starts_at_the_fit_forgives_a_slip_and_follows_a_person() {
    use rankle::{Evidence, Tableau};
    let desk = Desk::open();
    desk.write("one.csv", pair(1, 0));
    desk.write("varied.csv", pair(97, 3));
    desk.write("overt.csv", "input,output,overt,frequency,A,B\nx,a,a,1,,1\n,b,b,0,1,\n,c,a,,1,1\n");
    let tableau = Tableau::new(2, [0u8, 1, 1, 0].as_slice()).unwrap();
    for learning in [
        "one.csv",
        "overt.csv",
        "varied.csv",
        "one.csv --theory hg",
        "one.csv --theory exponential-hg",
        "one.csv --theory maxent",
        "varied.csv --theory maxent",
        "varied.csv --theory hg",
        "one.csv --loss margin",
        "one.csv --learner eg",
    ] {
        let fitted = chance(&desk.json(&format!("learn {learning} -o fitted")), 0);
        desk.text("pack one.csv --model fitted -o x.pack");
        let pack = desk.read("x.pack");
        let model = Pack::open(&pack).unwrap().model().unwrap();
        let resumed = rankle_host::online::resume(model.as_bytes(), &["A", "B"], &[], &[]);
        let mut learner = resumed.unwrap().learner;
        let scratch = &mut [0; 1000];
        let mut hear = |candidate: u32, times: usize| {
            for _ in 0..times {
                learner.observe(&tableau, Evidence::Candidate(candidate).into(), scratch).unwrap();
            }
            let mut shares = [0.0; 2];
            learner.probabilities(&tableau, &mut shares, scratch).unwrap();
            f64::from(shares[candidate as usize])
        };
        assert!((hear(0, 0) - fitted).abs() < 0.02, "{learning}");
        hear(1, 1);
        assert!(hear(0, 1000) > 0.95, "{learning}");
        assert!(hear(1, 1000) > 0.95, "{learning}");
    }
}

#[test]
fn a_pack_as_a_rust_module_has_its_bytes_sizes_and_learner() {
    let desk = Desk::open();
    desk.text("learn vcvc.tsv -o fitted");
    let packed = desk.json("pack vcvc.tsv --model fitted -o '\"; x.rs'");
    let module = String::from_utf8(desk.read("\"; x.rs")).unwrap();
    for item in [
        format!("pub static PACK: [u8; {}] = [", packed["bytes"]),
        format!("pub const SNAPSHOT_BYTES: usize = {};", packed["snapshot_bytes"]),
        "pub const CONSTRAINTS: usize = 5;".into(),
        "pub type Method = rankle::learn::ranking::Gla;".into(),
    ] {
        assert!(module.contains(&item), "{item} is not in {module}");
    }
    assert!(!module.contains('"') && !module.contains("Onset"));
}

#[test]
fn a_bad_setting_is_named_with_its_range() {
    let desk = Desk::open();
    for (options, words) in [
        ("--learner weighted-majority --beta 2", "beta must be above 0 and below 1"),
        ("--learner pool --members 0", "members must be a whole number from 1 to 1024"),
        ("--learner mira --set k=many", "k must be a whole number"),
        ("--learner smo --c -1", "c must be above 0"),
        ("--noise nan", "noise must be at least 0"),
    ] {
        desk.refuses(&format!("learn finnish.tsv {options}"), 2, &[words]);
    }
    assert!(desk.text("learn --help").contains("(a whole number from 1 to 1024) [default: 4]"));
}

#[test]
fn short_help_fits_a_screen_and_long_help_has_everything() {
    let desk = Desk::open();
    let (short, long) = (desk.text("learn -h"), desk.text("learn --help"));
    assert!(short.lines().count() <= 30 && short.contains("--theory"), "{short}");
    assert!(
        ["--fixed-rankings", "--encoding", "extragradient"].iter().all(|word| long.contains(word))
    );
}
