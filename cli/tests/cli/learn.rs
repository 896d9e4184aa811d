//! `show`, `eval`, `learn` and `pack`.

use crate::Desk;
use serde_json::{Value, json};

fn probabilities(result: &Value) -> Vec<f64> {
    let candidates = result["tableaux"][0]["candidates"].as_array().unwrap();
    candidates.iter().map(|candidate| candidate["probability"].as_f64().unwrap()).collect()
}

#[test]
fn show_gives_the_file_as_read() {
    let shown = Desk::open().json("show vcvc.tsv");
    assert_eq!(shown["constraints"], json!(["Onset", "NoCoda", "Fill-Nuc", "Parse", "Fill-Ons"]));
    assert_eq!(
        shown["tableaux"][0]["candidates"][3],
        json!({"output": ".cV.CV.<C>", "frequency": 1, "marks": [0, 0, 0, 1, 1]})
    );
}

#[test]
fn a_tableau_looks_as_in_a_paper() {
    let text = Desk::open()
        .text("eval vcvc.tsv --ranking 'Onset >> Fill-Ons >> NoCoda, Fill-Nuc >> Parse'");
    let expected = "\
VCVC         ║ Onset │ Fill-Ons │ NoCoda ┊ Fill-Nuc │ Parse ║ frequency  probability
─────────────╫───────┼──────────┼────────┼──────────┼───────╫───────────────────────
  .V.CVC.    ║  *!   │          │   *    ┊          │       ║         0        0.000
☞ <V>.CV.<C> ║       │          │        ┊          │  **   ║         0        1.000
  <V>.CV.Cv. ║       │          │        ┊    *!    │   *   ║         0        0.000
☹ .cV.CV.<C> ║       │    *!    │        ┊          │   *   ║         1        0.000
";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn eval_takes_rankings_values_noise_and_samples() {
    let desk = Desk::open();
    let shares = |options: &str| probabilities(&desk.json(&format!("eval vcvc.tsv {options}")));
    assert_eq!(
        shares("--ranking '{onset, NoCoda, Fill-Nuc} >> Parse, Fill-Ons'"),
        [0.0, 0.5, 0.0, 0.5]
    );
    assert_eq!(shares("--theory hg --ranking 'Parse >> Onset'"), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(shares("--theory maxent --values 9000,9000,9000,4000,4000"), [0.0, 0.5, 0.0, 0.5]);
    for grammar in ["--values 3,2,2,1,0 --noise 2", "--values -1,2,2,1,0 --theory maxent"] {
        let sampled = shares(&format!("{grammar} --samples 100000"));
        assert!(
            shares(grammar)
                .iter()
                .zip(sampled)
                .all(|(exact, sampled)| (exact - sampled).abs() < 0.007)
        );
    }
    desk.write(
        "commas.tsv",
        "input\toutput\t*Replace (n, m)\t*Replace (t, p)\nx\ta\t1\n\tb\t\t1\n",
    );
    assert_eq!(
        probabilities(&desk.json("eval commas.tsv --ranking '*Replace (t, p) >> *Replace (n, m)'")),
        [1.0, 0.0]
    );
}

#[test]
fn learn_picks_a_learner_that_suits_the_data() {
    let desk = Desk::open();
    let categorical = desk.json("learn vcvc.tsv");
    assert_eq!(
        (&categorical["learner"], probabilities(&categorical)),
        (&json!("mrcd"), vec![0.0, 0.0, 0.0, 1.0])
    );
    assert_eq!(
        categorical["strata"],
        json!([["Onset", "NoCoda", "Fill-Nuc"], ["Parse"], ["Fill-Ons"]])
    );
    let variable = desk.json("learn finnish.tsv");
    assert_eq!(variable["learner"], "stochastic-ml");
    assert!(variable["mean_absolute_error"].as_f64().unwrap() < 0.055);
    // The corpus of Anttila (1997) with the marks that the rules give, as SciPy fits it.
    let maxent = desk.json("learn finnish.tsv --theory maxent --sigma2 100");
    assert!(
        (maxent["log_likelihood"].as_f64().unwrap() + 922.964).abs() < 0.01,
        "{}",
        maxent["log_likelihood"]
    );
}

#[test]
fn the_gla_fits_under_every_theory_with_its_defaults() {
    let desk = Desk::open();
    for (theory, _) in <rankle::Theory as rankle::learn::Choice>::NAMES {
        let options = format!("--learner gla --theory {theory} --data 30000 --samples 1000");
        let fit = desk.json(&format!("learn finnish.tsv {options}"));
        assert!(fit["mean_absolute_error"].as_f64().unwrap() < 0.07, "{theory}");
    }
}

#[test]
fn a_parse_that_wins_outright_is_preferred_to_one_that_ties() {
    let desk = Desk::open();
    let rows = "x,(A)b,Ab,1,,1, ,(Ab),Ab,1,1,, ,(aB),aB,0,,1, y,(cD),cD,1,,1, ,(Cd),Cd,0,1,,1";
    desk.write(
        "feet.csv",
        format!("input,output,overt,frequency,Iamb,Trochee,*Hi {rows}").replace(' ', "\n"),
    );
    let fit = desk.json("learn feet.csv");
    assert_eq!(
        (&fit["learner"], &fit["mean_absolute_error"]),
        (&json!("inconsistency"), &json!(0.0))
    );

    // Each ranking needs a tie for one of these forms, and the learner must still settle.
    let rows =
        "x,a,X,1,,1, ,b,X,1,1,, ,c,c,0,,1, ,d,d,0,,,1 y,a,Y,1,,1, ,b,Y,1,1,, ,c,c,0,1,, ,d,d,0,,,1";
    desk.write("ties.csv", format!("input,output,overt,frequency,A,B,C {rows}").replace(' ', "\n"));
    assert!(desk.json("learn ties.csv --epochs 100")["mistakes"].as_u64().unwrap() < 6);
}

#[test]
fn overt_forms_that_vary_are_fitted_closely_by_default() {
    let desk = Desk::open();
    desk.write(
        "varied.csv",
        "input,output,overt,frequency,A,B\nx,a,v,30,1,\n,b,v,,2,\n,c,w,70,,1\n",
    );
    assert!(desk.json("learn varied.csv")["mean_absolute_error"].as_f64().unwrap() < 0.001);
}

#[test]
fn a_result_that_may_mislead_comes_with_a_note() {
    let desk = Desk::open();
    desk.write("minus.csv", "input,output,frequency,NoCoda,Max\ntat,tat,1,-1,0\n,ta,0,0,-1\n");
    for (line, words) in [
        ("rank minus.csv", "is read as a violation"),
        ("learn finnish.tsv --learner eg --data 50", "far from its minimum"),
        ("learn finnish.tsv --learner sga --data 1", "the fit is poor"),
        ("learn finnish.tsv --noise 0 --data 1", "the fit is poor"),
    ] {
        let run = desk.run(line);
        assert!(run.status == 0 && run.err.contains(words), "{line}: {run:?}");
    }
    desk.refuses("eval vcvc.tsv --values 1,2,3,4,5 --rename A=B", 2, &["--rename"]);
    desk.refuses("compare vcvc.tsv --without Parse --grammar g.txt", 2, &["ignore --grammar"]);
}

#[test]
fn inconsistent_data_are_a_result() {
    let run = Desk::open().run("learn finnish.tsv --learner mrcd");
    assert!(run.status == 0 && run.err.contains("no ranking fits"), "{run:?}");
}

#[test]
fn a_saved_run_goes_on_bit_for_bit() {
    let desk = Desk::open();
    for learner in ["gla", "sga", "edcd"] {
        desk.text(&format!("learn finnish.tsv --learner {learner} --seed 5 --data 3000 -o whole"));
        desk.text(&format!("learn finnish.tsv --learner {learner} --seed 5 --data 1234 -o part"));
        let resumed = desk.json("learn finnish.tsv --model part --data 1766 -o part");
        assert_eq!(desk.read("part"), desk.read("whole"), "{learner}");
        assert_eq!(desk.json("eval finnish.tsv --model part")["tableaux"], resumed["tableaux"]);
    }
}

#[test]
fn a_grammar_can_be_edited_and_used_again() {
    let desk = Desk::open();
    desk.text("learn vcvc.tsv --grammar-out grammar.tsv");
    assert_eq!(
        probabilities(&desk.json("eval vcvc.tsv --grammar grammar.tsv")),
        [0.0, 0.0, 0.0, 1.0]
    );
    desk.write(
        "grammar.tsv",
        String::from_utf8(desk.read("grammar.tsv")).unwrap().replace("99", "200"),
    );
    assert_eq!(
        probabilities(&desk.json("eval vcvc.tsv --grammar grammar.tsv")),
        [1.0, 0.0, 0.0, 0.0]
    );
}

#[test]
fn a_pack_starts_from_the_model_and_its_header_holds_no_text_of_the_users() {
    let desk = Desk::open();
    let learnt = desk.json("learn finnish.tsv --data 5000 -o fitted");
    desk.text("pack finnish.tsv --model fitted -o finnish.pack");
    let bytes = desk.read("finnish.pack");
    desk.write("start", rankle::store::Pack::open(&bytes).unwrap().model().unwrap().as_bytes());
    assert_eq!(desk.json("eval finnish.tsv --model start")["tableaux"], learnt["tableaux"]);

    desk.refuses(
        "pack finnish.tsv --model fitted --theory hg -o x",
        2,
        &["something else under hg"],
    );
    desk.text("pack finnish.tsv -o '1 \"odd\"; name.h'");
    let header = String::from_utf8(desk.read("1 \"odd\"; name.h")).unwrap();
    assert!(
        header.contains("static const uint8_t my_1__odd___name_pack[") && !header.contains("kala")
    );
}

#[test]
fn another_learner_in_a_pack_begins_by_speaking_as_the_model_does() {
    let desk = Desk::open();
    for (file, learning, learner) in
        [("vcvc.tsv", "", "gla"), ("finnish.tsv", "--theory maxent --allow-negative", "pool")]
    {
        let learnt = desk.json(&format!("learn {file} {learning} -o fitted"));
        desk.text(&format!("pack {file} --model fitted --learner {learner} -o x.pack"));
        desk.write(
            "start",
            rankle::store::Pack::open(&desk.read("x.pack")).unwrap().model().unwrap().as_bytes(),
        );
        let errors = [learnt, desk.json(&format!("eval {file} --model start"))]
            .map(|fit| fit["mean_absolute_error"].as_f64().unwrap());
        assert!((errors[0] - errors[1]).abs() < 0.001, "{learner}: {errors:?}");
    }
}

#[test]
fn a_grammar_keeps_its_noise_and_leak_and_trials_add_up() {
    let desk = Desk::open();
    desk.write(
        "trials.csv",
        "input,output,frequency,A,B\na,x,1,1,\na,y,1,,1\na,y,1,,1\na,y,1,,1\n",
    );
    assert_eq!(desk.json("show trials.csv")["tableaux"][0]["candidates"][1]["frequency"], 3);
    desk.text("learn trials.csv --noise 5 --leak 0.01 --data 10 --grammar-out first.txt");
    desk.text("learn trials.csv --grammar first.txt --data 0 --grammar-out second.txt");
    let text = String::from_utf8(desk.read("second.txt")).unwrap();
    assert!(text.contains("noise\t5") && text.contains("leak\t0.01"), "{text}");
}

#[test]
fn bad_options_and_files_get_a_cause_and_a_mend() {
    let desk = Desk::open();
    desk.write("bad.tsv", "input\toutput\tfrequency\tA\nx\ta\t1\tone\n");
    desk.write("empty.tsv", "input\toutput\tA\nx\ta\t1\n\tb\n");
    desk.refuses("learn bad.tsv", 1, &["bad.tsv", "line 2", "column 4", "one", "to mend"]);
    desk.refuses("learn empty.tsv", 1, &["empty.tsv", "--observed"]);
    desk.refuses("eval vcvc.tsv --model vcvc.tsv", 1, &["not a snapshot"]);
    desk.refuses("eval vcvc.tsv", 2, &["--ranking"]);
    desk.refuses("eval vcvc.tsv --values 1,2", 2, &["5 constraints"]);
    desk.refuses("eval vcvc.tsv --values 1,2,3,4,nan", 2, &["finite"]);
    desk.refuses("eval vcvc.tsv --ranking 'Onset >> Coda'", 2, &["`Coda`", "NoCoda"]);
    desk.refuses(
        "learn vcvc.tsv --learner cd --plasticity 1",
        2,
        &["cd would ignore --plasticity"],
    );
    desk.refuses("learn vcvc.tsv --learner gla --sigma2 1", 2, &["gla would ignore --sigma2"]);
    desk.refuses("learn vcvc.tsv --learner lbfgs --data 9", 2, &["lbfgs would ignore --data"]);
    desk.refuses("learn vcvc.tsv --learner mrcd --theory hg", 2, &["--theory hg"]);
    desk.refuses("learn vcvc.tsv --schedule 10:1", 2, &["count:plasticity:noise"]);

    let before = desk.read("vcvc.tsv");
    for options in [
        "vcvc.tsv -o",
        "finnish.tsv --test vcvc.tsv -o",
        "finnish.tsv --priors vcvc.tsv --grammar-out",
    ] {
        desk.refuses(&format!("learn {options} ./vcvc.tsv"), 2, &["overwrite an input"]);
    }
    desk.refuses("learn vcvc.tsv -o same --grammar-out same", 2, &["another output"]);
    assert_eq!(desk.read("vcvc.tsv"), before);
}
