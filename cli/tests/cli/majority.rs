//! The majority learners, `rank --min-error`, and the learners for hidden structure.

use crate::Desk;
use serde_json::json;

/// A ≫ B ≫ C, and one form in eleven that wants C ≫ A.
const NOISY: &str = "input\toutput\tfrequency\tA\tB\tC
ab\tright\t5\t\t1\n\twrong\t0\t1
bc\tright\t5\t\t\t1\n\twrong\t0\t\t1
ca\tslip\t1\t1\n\tusual\t0\t\t\t1
";

/// Stress on the middle of three syllables is an iamb at the left or a trochee at the right, and
/// only the shorter word tells which.
const HIDDEN: &str = "input\toutput\tovert\tfrequency\tIamb\tTrochee\tLeft\tRight
three\t(s 's) s\ts 's s\t1\t\t1\t\t1
\ts ('s s)\ts 's s\t\t1\t\t1
\t('s s) s\t's s s\t\t1\t\t\t1
\ts (s 's)\ts s 's\t\t\t1\t1
two\t('s s)\t's s\t1\t1
\t(s 's)\ts 's\t\t\t1
";

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("noisy.tsv", NOISY);
    desk.write("hidden.tsv", HIDDEN);
    desk
}

#[test]
fn min_error_names_the_ranking_and_what_it_gets_wrong() {
    let desk = desk();
    let answer = desk.json("rank noisy.tsv --min-error");
    assert_eq!(answer["strata"], json!([["A"], ["B"], ["C"]]));
    assert_eq!([&answer["errors"], &answer["lower_bound"]], [1, 1]);
    assert_eq!([&answer["exact"], &answer["consistent"]], [true, false]);
    assert_eq!(answer["wrong"], json!([{"input": "ca", "output": "slip", "frequency": 1.0}]));
    assert!(desk.text("rank noisy.tsv --min-error").contains("errs on 1 of 11 observations"));
    assert_eq!(desk.json("rank hidden.tsv --min-error")["errors"], 0);
}

#[test]
fn majority_learners_report_their_votes_their_best_ranking_and_dominance() {
    let desk = desk();
    // The rankings ABC, ACB, BAC, BCA, CAB and CBA make these errors.
    let weights = [1.0f64, 6.0, 6.0, 5.0, 5.0, 10.0].map(|errors| (-errors).exp());
    let a_over_c = weights[..3].iter().sum::<f64>() / weights.iter().sum::<f64>();
    let answer = desk.json("learn noisy.tsv --learner weighted-majority --in-order -o saved");
    for share in
        [&answer["dominance"][0][2], &answer["tableaux"][2]["candidates"][1]["probability"]]
    {
        assert!((share.as_f64().unwrap() - a_over_c).abs() < 1e-6);
    }
    assert_eq!(desk.json("eval noisy.tsv --model saved")["tableaux"], answer["tableaux"]);

    for learner in ["halving", "weighted-majority --beta 0.2", "sampled-majority --decay 0.001"] {
        let line = format!("learn noisy.tsv --in-order --learner {learner}");
        assert_eq!(desk.json(&line)["strata"], json!([["A"], ["B"], ["C"]]), "{learner}");
        assert!(desk.text(&line).contains("Percent of the vote"));
    }
}

#[test]
fn a_sample_of_rankings_is_no_surer_of_a_small_file_than_the_exact_vote() {
    let desk = Desk::open();
    desk.write("few.csv", "input,output,frequency,A,B\nx,a,2,1,\n,b,1,,1\n");
    let answer = desk.json("learn few.csv --learner sampled-majority --beta 0.5");
    // One more error halves a ranking's weight, so B dominates A with a probability of 2/3.
    assert!((0.45..0.85).contains(&answer["dominance"][1][0].as_f64().unwrap()), "{answer}");
}

#[test]
fn halving_says_when_no_ranking_is_left() {
    assert!(desk().run("learn noisy.tsv --learner halving").err.contains("no ranking fits"));
}

#[test]
fn too_many_constraints_for_an_exact_vote_are_refused_with_the_memory_and_another_learner() {
    let desk = Desk::open();
    let names: String = (0..30).map(|constraint| format!("\tC{constraint}")).collect();
    desk.write("wide.tsv", format!("input\toutput\tfrequency{names}\nx\ta\t1\t1\n\tb\t0\t\t1\n"));
    for learner in ["halving", "weighted-majority"] {
        desk.refuses(
            &format!("learn wide.tsv --learner {learner}"),
            1,
            &["68.7 GB", "sampled-majority"],
        );
    }
    assert!(desk.text("learn wide.tsv --learner sampled-majority --data 20").contains("each step"));
}

#[test]
fn a_sample_of_rankings_votes_for_the_commoner_form_however_many_rivals_it_has() {
    let desk = desk();
    desk.write("codas.csv", "input,output,frequency,*Voiced,*Complex,Ident,Max\nbad,bad,0,1\n,bat,40,,,1\n,ba,0,,,,1\nband,band,0,1,1\n,bant,28,,1,1\n,ban,12,,,,1\n");
    for seed in 1..=5 {
        let answer =
            desk.json(&format!("learn codas.csv --learner sampled-majority --seed {seed}"));
        assert!(answer["tableaux"][1]["candidates"][1]["probability"].as_f64().unwrap() > 0.9);
    }
}

#[test]
fn inconsistency_prefers_a_parse_that_wins_outright() {
    let desk = desk();
    desk.write(
        "twin.csv",
        "input,output,overt,frequency,A,B\nx,(a)b,ab,1,1\n,a(b),ab,,,1\n,ba,ba,,1\n",
    );
    assert_eq!(desk.json("learn twin.csv")["mean_absolute_error"], 0.0);
}

#[test]
fn overt_forms_are_learnt_with_or_without_naming_a_learner() {
    let desk = desk();
    desk.refuses("learn hidden.tsv --learner weighted-majority", 1, &["parses", "inconsistency"]);
    for options in ["", "--learner inconsistency", "--learner pool --data 2000"] {
        let answer = desk.json(&format!("learn hidden.tsv {options}"));
        let trochee = &answer["tableaux"][0]["candidates"][1];
        assert!(trochee["probability"].as_f64().unwrap() > 0.9, "{options}: {answer}");
    }
}
