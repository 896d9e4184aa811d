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
    assert!(p("--random none") < 0.05 && p("") == p("--random speaker"));
    assert!(p("--allow-negative") > 0.3 && p("") > 0.15, "a one-sided test has half the p-value");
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
        desk.json(&format!("learn four.csv --theory maxent --random none {more}"))["standard_errors"][0]
            .as_f64()
            .unwrap()
    };
    // The curvature is 400 × 0.3 × 0.7, and the speakers miss 30 by 20, 0, 10 and 30.
    assert!((error("") - (1400.0 * 4.0 / 3.0_f64).sqrt() / 84.0).abs() < 1e-4);
    assert!((error("--column speaker=ignore") - 84_f64.sqrt().recip()).abs() < 1e-4);
}

#[test]
fn plain_maxent_fits_by_speaker_and_so_does_going_on() {
    let desk = desk();
    let plain = desk.json("learn six.csv --theory maxent -o six.snapshot");
    assert_eq!(plain["values"], desk.json("learn six.csv --random speaker")["values"]);
    assert!(desk.json("learn six.csv --theory maxent --random none")["random_effects"].is_null());
    for more in [
        "--model six.snapshot",
        "--theory maxent --upper-bound 9",
        "--theory maxent --cross-validate=1000",
    ] {
        let other = desk.json(&format!("learn six.csv {more}"));
        let [one, other] =
            [&plain, &other].map(|it| it["marginal_log_likelihood"].as_f64().unwrap());
        assert!((one - other).abs() < 0.01, "{more}: {one} {other}");
    }
}

#[test]
fn words_that_differ_are_items_whether_or_not_a_column_says_so() {
    let desk = Desk::open();
    let groupings = |heading: &str, deleted: [u32; 4]| {
        let mut text = format!("speaker,{heading},output,frequency,*CC,Max\n");
        for (word, deleted) in ["just", "mist", "and", "band"].into_iter().zip(deleted) {
            for speaker in ["ann", "bo", "cy"] {
                text += &format!(
                    "{speaker},{word},CC,CC,{},1,\n{speaker},{word},CC,C,{deleted},,1\n",
                    20 - deleted
                );
            }
        }
        desk.write("words.csv", text);
        let effects = desk.json("learn words.csv --theory maxent")["random_effects"].take();
        let describe = |it: &serde_json::Value| {
            format!("{} {}", it["members"][1]["name"], it["variance"].as_f64() > Some(0.5))
        };
        Vec::from_iter(effects.as_array().unwrap().iter().map(describe)).join(", ")
    };
    assert_eq!(groupings("item,input", [17, 4, 18, 2]), r#""bo" false, "mist" true"#);
    assert_eq!(groupings("input,notes", [17, 4, 18, 2]), r#""bo" false, "mist" true"#);
    assert_eq!(groupings("input,notes", [9, 10, 11, 10]), r#""bo" false"#);
}

#[test]
fn a_default_leaves_out_no_form_that_maxent_fits() {
    let desk = Desk::open();
    let rows = ["a", "b"].map(|who| {
        format!("{who},ta,ta,8,,\n{who},ta,t,2,,1\n{who},at,at,3,1,\n{who},at,a,7,,1\n")
    });
    desk.write(
        "bounded.csv",
        format!("speaker,input,output,frequency,NoCoda,Max\n{}", rows.concat()),
    );
    let fitted = desk.json("learn bounded.csv");
    assert!(fitted["theory"] == "maxent" && fitted["mean_absolute_error"].as_f64() < Some(1e-3));
    let notes = desk.json("learn bounded.csv --theory ot")["notes"].to_string();
    assert!(notes.contains("gives 1 observed form,") && notes.contains("maxent"), "{notes}");
}

#[test]
fn a_constraint_that_is_a_sum_of_others_adds_no_degree_of_freedom() {
    let desk = Desk::open();
    let rows = "x,a,9,,,,\n,b,5,1,,,\n,c,3,,1,,1\n,d,1,,,1,1\n";
    desk.write("sum.csv", format!("input,output,frequency,A,B,C,Both\n{rows}"));
    assert_eq!(
        desk.json("compare sum.csv --without B,C,Both")["tests"][0]["degrees_of_freedom"],
        2
    );
}

#[test]
fn the_test_of_a_split_constraint_has_two_sides_though_another_is_redundant() {
    let desk = Desk::open();
    let write = |name: &str, headings: &str, [t, k]: [&str; 2]| {
        let rows = [(1, 3, 7), (2, 4, 6), (3, 2, 5)].map(|(who, one, two)| {
            format!("{who},at,at,{one},,,{t}\n{who},at,a,5,1,1\n{who},ak,ak,{two},,,{k}\n{who},ak,a,5,1,1\n{who},ta,ta,8\n{who},ta,t,1,1,1\n")
        });
        desk.write(
            name,
            format!("speaker,input,output,frequency,Max,Twin,{headings}\n{}", rows.concat()),
        );
    };
    write("whole.csv", "NoCoda", ["1", "1"]);
    write("split.csv", "*t],*k]", ["1,", ",1"]);
    assert_eq!(desk.json("compare whole.csv split.csv")["tests"][0]["one_sided"], false);
    assert_eq!(desk.json("compare split.csv --without *k]")["tests"][0]["one_sided"], true);
}

#[test]
fn each_output_is_what_its_name_says() {
    let desk = desk();
    let text = |name: &str| String::from_utf8(desk.read(name)).unwrap();
    let learn = "learn six.csv --theory maxent";
    let fitted = desk
        .json(&format!("{learn} --weights-out w.tex --predictions-out p.tsv --grammar-out g.csv"));
    let row = format!(r"\textsc{{Max}} & {:.3} & ", fitted["values"][2].as_f64().unwrap());
    assert!(text("w.tex").contains(&row) && text("w.tex").contains("SD by speaker"));
    assert!(
        text("p.tsv").starts_with("input\toutput\t") && text("g.csv").starts_with("theory,maxent")
    );
    assert_eq!(desk.json("eval six.csv --grammar g.csv")["theory"], "maxent");
    desk.text(&format!("{learn} --weights-out w.docx --predictions-out p.tex"));
    assert!(desk.read("w.docx").starts_with(b"PK") && text("p.tex").contains(r"\begin{tabular}"));
    for output in ["--weights-out w.xlsx", "--curves-out c.svg", "--grammar-out g.tex", "-o s.json"]
    {
        desk.refuses(&format!("{learn} {output}"), 2, &["not what that name"]);
    }
    desk.refuses("report six.csv -o page.pdf", 2, &["*.html"]);
}
