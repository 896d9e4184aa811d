//! Speakers who differ, in `learn` and `compare`.

use crate::Desk;

/// Six speakers who delete a coda from 5 to 95 times in 100, and somewhat more often from a cluster.
fn desk() -> Desk {
    let (desk, mut text) =
        (Desk::open(), String::from("speaker,input,output,frequency,NoCoda,*Complex,Max\n"));
    for (speaker, (one, two)) in
        [(5, 30), (20, 10), (50, 80), (60, 45), (85, 97), (95, 90)].iter().enumerate()
    {
        text += &format!("s{speaker},at,at,{},1,,\ns{speaker},at,a,{one},,,1\n", 100 - one);
        text += &format!("s{speaker},ast,ast,{},2,1,\ns{speaker},ast,as,{two},1,,1\n", 100 - two);
    }
    desk.write("six.csv", text);
    desk
}

#[test]
fn a_constraint_that_only_pooled_tokens_support_is_not_significant() {
    let desk = desk();
    let p = |more: &str| {
        let found = desk.json(&format!("compare six.csv --without *Complex {more}"));
        found["tests"][0]["p_value"].as_f64().unwrap()
    };
    assert!(p("--random none") < 0.05 && p("") > 0.3 && p("") == p("--random speaker"));
    desk.refuses("compare finnish.tsv --without *Lapse --random speaker", 1, &["`speaker`"]);
}

#[test]
fn every_nested_pair_is_tested() {
    let found = Desk::open().json("compare finnish.tsv --without *Lapse --without *Lapse,*LL");
    let pair = |test: &serde_json::Value| format!("{} {}", test["larger"], test["smaller"]);
    let pairs = Vec::from_iter(found["tests"].as_array().unwrap().iter().map(pair));
    assert_eq!(pairs.len(), 3, "{pairs:?}");
    assert_eq!(pairs[2], r#""without *Lapse" "without *Lapse,*LL""#);
}

#[test]
fn a_fit_by_speaker_gives_each_their_weights() {
    let desk = desk();
    let fitted =
        desk.json("learn six.csv --random speaker --weights-out w.csv --predictions-out p.csv");
    let effect = &fitted["random_effects"][0];
    let deviation = |speaker: usize| effect["members"][speaker]["deviations"][0].as_f64().unwrap();
    assert!(effect["by"] == "speaker" && deviation(0) < -0.5 && deviation(5) > 0.5, "{effect}");
    assert!(fitted["marginal_log_likelihood"].as_f64() > fitted["log_likelihood"].as_f64());
    assert!(desk.read("w.csv").starts_with(b"constraint,value,standard_error,speaker s0,"));
    assert!(
        desk.read("p.csv").starts_with(b"input,output,frequency,observed,predicted,wins,harmony")
    );
    desk.refuses("learn six.csv --random speaker --learner gla", 2, &["--random"]);
}

#[test]
fn a_pack_expects_a_new_speaker_to_differ_as_the_others_did() {
    let desk = desk();
    let fitted = desk.json("learn six.csv --random speaker -o six.snapshot");
    let variance = &fitted["random_effects"][0]["variance"];
    assert_eq!(desk.json("pack six.csv --model six.snapshot -o own.pack")["learner"], "bayes");
    desk.text(&format!("pack six.csv --model six.snapshot --variance {variance} -o same.pack"));
    desk.text("pack six.csv --model six.snapshot --variance 4 -o other.pack");
    assert!(desk.read("own.pack") == desk.read("same.pack"));
    assert!(desk.read("own.pack") != desk.read("other.pack"));
}

#[test]
fn the_errors_of_a_pooled_fit_allow_for_speakers() {
    let desk = Desk::open();
    let rows = [10, 30, 20, 60].iter().enumerate().map(|(speaker, marked)| {
        format!("{speaker},x,a,{},\n{speaker},x,b,{marked},1\n", 100 - marked)
    });
    desk.write(
        "four.csv",
        format!("speaker,input,output,frequency,A\n{}", String::from_iter(rows)),
    );
    let error = |more: &str| {
        desk.json(&format!("learn four.csv --theory maxent {more}"))["standard_errors"][0]
            .as_f64()
            .unwrap()
    };
    // The curvature is 400 × 0.3 × 0.7, and the speakers miss 30 by 20, 0, 10 and 30.
    assert!((error("") - (1400.0 * 4.0 / 3.0_f64).sqrt() / 84.0).abs() < 1e-4);
    assert!((error("--column speaker=ignore") - 84_f64.sqrt().recip()).abs() < 1e-4);
}
