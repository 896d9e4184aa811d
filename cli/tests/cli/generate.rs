//! `rankle generate`, and learning from words, from outputs alone and by speaker.

use crate::Desk;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const PERSIAN: &str = include_str!("../../../examples/coach/persian.toml");

/// Any consonant may go and a vowel may come anywhere, so a long word has very many candidates.
const LOOSE: &str = "segments = 'p t k s a i'
[classes]
C = 'p t k s'
[gen]
edits = ['C → ∅', '∅ → i']
[constraints]
'*CC' = 'C C'
Max = 'C → ∅'
Dep = '∅ → i'";

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("persian.toml", PERSIAN);
    desk.write("loose.toml", LOOSE);
    desk
}

fn candidates(result: &Value, tableau: usize) -> &Vec<Value> {
    result["tableaux"][tableau]["candidates"].as_array().unwrap()
}

fn chance(result: &Value, tableau: usize, form: &str) -> f64 {
    let sounds_so =
        |candidate: &&Value| candidate.get("overt").unwrap_or(&candidate["output"]) == form;
    candidates(result, tableau)
        .iter()
        .filter(sounds_so)
        .map(|c| c["probability"].as_f64().unwrap())
        .sum()
}

#[test]
fn the_lectures_tableau_is_among_the_candidates() {
    let result = desk().json("generate VCVC");
    assert_eq!(result["constraints"], json!(["Onset", "NoCoda", "Fill-Nuc", "Parse", "Fill-Ons"]));
    for (output, marks) in [
        (".V.CVC.", [1, 1, 0, 0, 0]),
        ("<V>.CV.<C>", [0, 0, 0, 2, 0]),
        ("<V>.CV.Cv.", [0, 0, 1, 1, 0]),
        (".cV.CV.<C>", [0, 0, 0, 1, 1]),
    ] {
        assert!(
            candidates(&result, 0)
                .contains(&json!({"output": output, "frequency": 0, "marks": marks}))
        );
    }
}

#[test]
fn generated_tableaux_go_on_to_other_commands() {
    let desk = desk();
    desk.write("piped.tsv", desk.text("generate inum"));
    desk.text("generate inum -o maori.csv");
    for file in ["piped.tsv", "maori.csv"] {
        let result = desk
            .json(&format!("eval {file} --ranking 'NoCoda, Fill-Nuc, Fill-Ons >> Parse >> Onset'"));
        assert_eq!(chance(&result, 0, ".i.nu.<m>"), 1.0);
    }
    desk.refuses("generate CV -o out.unknown", 2, &["--to"]);
    desk.refuses("generate --rules persian.toml stɑp -o persian.toml --to csv", 2, &["overwrite"]);
}

#[test]
fn it_says_what_it_leaves_out() {
    let desk = desk();
    assert_eq!(desk.run("generate VCVC").err, "");
    assert!(desk.run("generate --rules persian.toml stɑp").err.contains("more than 1 edit"));
    let run = desk.run("generate --rules loose.toml spat --most 40");
    assert!(
        run.err.contains("1 insertion in one place") && run.err.contains("has 256 candidates"),
        "{}",
        run.err
    );
    assert_eq!(run.out.lines().count(), 41);
}

#[test]
fn mistakes_in_rules_and_words_are_named_with_their_places() {
    let desk = desk();
    desk.write("bad.toml", LOOSE.replace("'C C'", "'C Cons'"));
    desk.refuses("generate --rules bad.toml pa", 1, &["bad.toml, line 7, column 12", "`Cons`"]);
    desk.refuses("generate --rules loose.toml pax", 1, &["character 3", "`x`"]);
    desk.write("heard.tsv", "word\theard\tcount\npa\tpa\t1\npox\tpa\t1\n");
    desk.refuses(
        "learn heard.tsv --rules loose.toml",
        1,
        &["heard.tsv, line 3", "character 2", "`o`"],
    );
}

#[test]
fn it_learns_from_words_and_lists_the_forms_that_the_rules_cannot_produce() {
    let desk = desk();
    desk.write("heard.csv", "word,heard,count\nstɑp,stɑp,1\n/stɑp/,[əs.ˈtɑp],3\nstɑp,tɑp,2\ngrin,ɡəɹin,5\ngrin,gxin,1\n");
    let line = "learn heard.csv --rules persian.toml --theory maxent -o fitted.snapshot";
    let notes = desk.run(line).err;
    assert!(
        ["2 forms", "line 4", "`tɑp`", "line 6", "`x`"].iter().all(|part| notes.contains(part)),
        "{notes}"
    );
    let result = desk.json(line);
    assert!(
        (chance(&result, 0, "əstɑp") - 0.75).abs() < 0.01 && chance(&result, 1, "ɡəɹin") > 0.99
    );

    // The grammar carries over to words that it has never seen.
    desk.text("generate --rules persian.toml skul -o new.tsv");
    assert!(
        (chance(&desk.json("eval new.tsv --model fitted.snapshot"), 0, "əskul") - 0.75).abs()
            < 0.01
    );
}

#[test]
fn words_with_too_many_candidates_to_list_are_learnt_on_their_lattices() {
    let desk = desk();
    desk.write(
        "long.tsv",
        "word\theard\tcount\nspakstapaskat\tsipakisitapasikat\t1\ntaksapatpak\ttakisapatipak\t1\n",
    );
    for options in [
        "",
        "--learner edcd",
        "--learner halving",
        "--learner stochastic-ml",
        "--theory maxent",
        "--learner gla --data 500",
        "--learner sga --data 2000",
    ] {
        let result = desk.json(&format!("learn long.tsv --rules loose.toml {options}"));
        assert!(chance(&result, 0, "sipakisitapasikat") > 0.8, "{options}");
    }
    desk.refuses(
        "learn long.tsv --rules loose.toml --learner cutting-plane",
        1,
        &["every candidate listed", "most-edits"],
    );
    desk.refuses(
        "learn long.tsv --rules loose.toml --learner edcd --sigma2 3",
        2,
        &["ignore --sigma2"],
    );
}

#[test]
fn rules_give_every_command_the_answers_of_all_the_candidates() {
    let desk = desk();
    desk.write("words.tsv", "word\theard\tcount\nspakta\tsipakita\t9\ntaksat\ttakisat\t4\n");
    desk.text("generate --rules loose.toml spakta taksat --most 9999 -o all.tsv");
    let sources = ["words.tsv --rules loose.toml", "all.tsv --observed words.tsv"];
    let both = |command: &str| {
        let (name, options) = command.split_once(' ').unwrap_or((command, ""));
        sources.map(|source| desk.json(&format!("{name} {source} {options}")))
    };
    let [short, all] = both("rank");
    assert!(short["strata"] == all["strata"] && all["strata"] == json!([["*CC", "Max"], ["Dep"]]));
    let [short, all] = both("rank --weights");
    assert_eq!(short["values"], all["values"]);
    let [short, all] = both("typology").map(|found| found["languages"].as_array().unwrap().len());
    assert_eq!([short, all], [3, 3]);
    desk.text("report words.tsv --rules loose.toml -o page.html");
    desk.refuses("convert words.tsv --rules loose.toml --to csv", 1, &["more than 2000"]);

    desk.write(
        "words.tsv",
        [desk.read("words.tsv"), b"spakta\tpakita\t3\ntaksat\ttaksat\t2\n".into()].concat(),
    );
    for (command, numbers) in [
        ("eval --theory maxent --values 2,1,0.5", "/log_likelihood"),
        ("learn --theory maxent", "/aic /bic /standard_errors/0 /values/1"),
        ("learn --theory maxent --cross-validate=1,9", "/cross_validation/scores/1/log_likelihood"),
        ("learn --learner stochastic-ml", "/values/0"),
        ("compare --without Dep", "/tests/0/statistic /models/1/aic"),
    ] {
        let [short, all] = both(command);
        for number in numbers.split(' ') {
            let [short, all] = [&short, &all].map(|one| one.pointer(number)?.as_f64());
            assert!((short.unwrap() - all.unwrap()).abs() < 1e-4, "{command}: {short:?}, {all:?}");
        }
    }
    let tested = desk.json("learn words.tsv --rules loose.toml --theory maxent --test words.tsv");
    let [own, other] =
        [&tested, &tested["test"]].map(|fit| fit["log_likelihood"].as_f64().unwrap());
    assert!((own - other).abs() < 1e-4 && tested["converged"] == true);

    // Only `more.toml` nests the first model, since `other.toml` redefines `*CC`. So there is one
    // likelihood-ratio test.
    desk.write("more.toml", format!("{LOOSE}\nNoCoda = 'C #'"));
    desk.write(
        "other.toml",
        format!("{LOOSE}\nNoCoda = 'C #'")
            .replace("'C C'", "['C C', 'a a']")
            .replace("'a a'", "'i a'"),
    );
    let compared = desk.json("compare words.tsv --rules loose.toml more.toml other.toml");
    assert_eq!(compared["tests"].as_array().unwrap().len(), 1);
    assert_eq!(compared["tests"][0]["larger"], "more.toml");
}

#[test]
fn statistics_that_need_counts_are_left_out_for_proportions() {
    let desk = desk();
    desk.write("shares.tsv", "word\theard\tfrequency\nspa\tsipa\t0.75\nspa\tspa\t0.25\n");
    for learner in ["lbfgs", "stochastic-ml"] {
        let result = desk.json(&format!("learn shares.tsv --rules loose.toml --learner {learner}"));
        assert!(
            ["aic", "aicc", "bic", "standard_errors"].iter().all(|name| result[name].is_null())
        );
        assert!(result["converged"] == true && result["notes"].to_string().contains("give counts"));
    }
    desk.refuses("compare shares.tsv --rules loose.toml --without Dep", 1, &["takes counts"]);
}

#[test]
fn outputs_alone_teach_just_the_shapes_that_were_heard() {
    let desk = desk();
    desk.text("generate V C CV VC CVC VCV CVV VCVC CVCV CVCCV --overt -o syllables.tsv");
    for (heard, shapes) in
        [(".CV.\n.CV.CV.", "CV"), (".CVC.\n.CV.CV.", "CV CVC"), (".V.CV.", "CV V")]
    {
        desk.write("heard.tsv", format!("overt\n{heard}\n"));
        for learner in ["", "--learner cd", "--learner edcd"] {
            let result = desk.json(&format!("learn syllables.tsv --observed heard.tsv {learner}"));
            let winners = (0..10)
                .flat_map(|tableau| candidates(&result, tableau))
                .filter(|c| c["probability"] != 0.0);
            let syllables = winners.flat_map(|winner| winner["overt"].as_str().unwrap().split('.'));
            let found: BTreeSet<_> = syllables.filter(|shape| shape.contains('V')).collect();
            assert_eq!(found, shapes.split(' ').collect(), "{heard} {learner}");
        }
    }
}

#[test]
fn a_list_of_syllabified_forms_needs_no_tableaux() {
    let desk = desk();
    desk.write("maori.tsv", "heard\ni.nu\nta.ka.hi.a\n");
    desk.text("learn maori.tsv --syllables -o maori.snapshot");
    desk.text("generate inum -o inum.tsv");
    let result = desk.json("eval inum.tsv --model maori.snapshot");
    assert_eq!(chance(&result, 0, ".i.nu.<m>") + chance(&result, 0, ".i.nu.m□."), 1.0);

    // With its input, a form also shows that the language deletes.
    desk.write("maori.tsv", "word\theard\ninum\ti.nu\n");
    assert_eq!(chance(&desk.json("learn maori.tsv --syllables"), 0, ".i.nu."), 1.0);
    desk.write("bad.tsv", "heard\nCV\nCCV.CV\n");
    desk.refuses("learn bad.tsv --syllables", 1, &["bad.tsv, line 3", "(C)V(C)"]);
}

#[test]
fn heard_forms_without_words_rank_markedness_as_high_as_they_allow() {
    let desk = desk();
    for (forms, stratum) in [("pa\ntaki", 0), ("pa\nspa", 2)] {
        desk.write("heard.tsv", format!("heard\n{forms}\n"));
        assert_eq!(
            desk.json("learn heard.tsv --rules loose.toml")["strata"][stratum],
            json!(["*CC"])
        );
    }
}

/// Simulated speakers, of whom each always or never breaks up the cluster of `word`.
fn speakers(word: &str, broken: &str) -> String {
    let row = |speaker: usize| format!("s{speaker}\t{word}\t{}\t30\n", [word, broken][speaker % 2]);
    format!("speaker\tword\theard\tcount\n{}", (0..4).map(row).collect::<String>())
}

#[test]
fn adapting_to_speakers_who_differ_gains_and_the_snapshot_keeps_the_best_rate() {
    let desk = desk();
    desk.write("short.tsv", speakers("bɹiz", "bəɹiz"));
    desk.write("long.tsv", speakers("spatakapata", "sipatakapata"));
    for data in ["short.tsv --rules persian.toml", "long.tsv --rules loose.toml"] {
        let result =
            desk.json(&format!("learn {data} --by speaker --rates 0.01,1 -o fitted.snapshot"));
        let gains = &result["adaptation"];
        // Two of the other three speakers do the opposite, so the unadapted grammar gives each form
        // probability 1/3.
        assert!(
            (gains["unchanged"]["log_loss"].as_f64().unwrap() - 3f64.ln()).abs() < 0.02,
            "{gains}"
        );
        assert_eq!((&gains["unchanged"]["error"], &gains["rate"]), (&json!(1.0), &json!(1.0)));
        assert!(gains["adapted"]["error"].as_f64().unwrap() < 0.1);
        let saved = desk.read("fitted.snapshot");
        let sga: rankle::learn::linear::Sga =
            rankle::store::Snapshot::open(&saved).unwrap().method().unwrap();
        assert_eq!(sga.rate, 1.0);
    }
    desk.refuses("learn finnish.tsv --by speaker", 1, &["finnish.tsv", "`speaker` column"]);
}
