//! What `rankle convert` writes means in the other program what it meant here.

use crate::Desk;

/// The strings on each line of a file of Praat's that has any, after the header.
fn strings(text: &str) -> Vec<String> {
    text.lines().skip(2).filter_map(|line| line.split('"').nth(1)).map(str::to_owned).collect()
}

/// For each datum, the numbers of the candidates in whose names Praat would find it.
fn parses_in_praat(desk: &Desk, source: &str) -> Vec<Vec<usize>> {
    let grammar = desk.text(&format!("convert {source} --to praat"));
    let lines = grammar.lines().filter(|line| line.starts_with("   candidate"));
    let names: Vec<&str> = lines.map(|line| line.split('"').nth(1).unwrap()).collect();
    let forms = strings(&desk.text(&format!("convert {source} --to praat-pairs")));
    let parses = |form: &String| (0..names.len()).filter(|&at| names[at].contains(form)).collect();
    forms[1..].iter().map(parses).collect()
}

const NESTED: &str = "input,output,overt,frequency,A,B
tik,(ti)k,tik,1,1,
,(tik),tik,,,1
,(ti),ti,5,1,1
,t(i),ti,,2,
";

#[test]
fn praat_finds_no_overt_form_within_another_or_under_another_input() {
    let desk = Desk::open();
    desk.write("nested.csv", NESTED);
    assert_eq!(parses_in_praat(&desk, "nested.csv"), [[0, 1], [2, 3]]);
    desk.write("brackets.csv", NESTED.replace("t(i)", "[ti][tik]"));
    assert_eq!(parses_in_praat(&desk, "brackets.csv"), [[0, 1], [2, 3]]);
    desk.write("shared.csv", format!("{NESTED}ti,(ti),ti,3,,1\n,t(i),ti,,1,\n"));
    assert_eq!(parses_in_praat(&desk, "shared.csv"), [[0, 1], [2, 3], [4, 5]]);

    desk.write("heard.csv", "overt\nti\n");
    assert_eq!(parses_in_praat(&desk, "shared.csv --observed heard.csv"), [[2, 3, 4, 5]]);
    desk.write("mixed.csv", "input,output,overt\ntik,(tik),\ntik,,ti\n");
    desk.refuses("convert nested.csv --observed mixed.csv --to praat-pairs", 1, &["more exactly"]);
}

#[test]
fn overt_forms_that_praat_cannot_confuse_keep_their_names() {
    let desk = Desk::open();
    desk.write("apart.csv", NESTED.replace(",ti,", ",du,"));
    assert_eq!(
        strings(&desk.text("convert apart.csv --to praat-pairs")),
        ["frequency", "tik", "du"]
    );
}

#[test]
fn otsoft_gets_the_line_ends_of_windows() {
    let desk = Desk::open();
    desk.write("codas.csv", "input,output,frequency,Max,NoCoda\ntik,tik,1,,1\n,ti,0,1,\n");
    let expected =
        "\t\t\tMax\tNoCoda\r\n\t\t\tMax\tNoCoda\r\ntik\ttik\t1\t0\t1\r\n\tti\t0\t1\t0\r\n";
    assert_eq!(desk.text("convert codas.csv --to otsoft"), expected);
    desk.text("convert codas.csv -o codas.txt");
    assert_eq!(desk.read("codas.txt"), expected.as_bytes());
    desk.write("real.csv", "input,output,frequency,Effort\ntik,tik,1,0.5\n,ti,0,2\n");
    desk.refuses("convert real.csv --to otsoft", 1, &["0.5", "whole numbers"]);
}

#[test]
fn an_x_in_otsofts_a_priori_table_is_a_ranking() {
    let desk = Desk::open();
    desk.write("codas.csv", "input,output,frequency,Max,NoCoda\ntik,tik,1,,1\n,ti,0,1,\n");
    for (cell, is_consistent) in [("x", false), ("0", true)] {
        desk.write("fixed.txt", format!("\tMax\tNoCoda\r\nMax\t\t\r\nNoCoda\t{cell}\t\r\n"));
        assert_eq!(desk.json("rank codas.csv --a-priori fixed.txt")["consistent"], is_consistent);
    }
}

#[test]
fn inputs_that_another_program_would_merge_stay_apart() {
    let desk = Desk::open();
    let tableau = |input: &str| format!("\"{input}\" 2 \"a\" 1 \"b\" 0\n");
    let tableaux = ["e\u{301}", "\u{e9}", "\u{e9} ", "NA"].map(tableau).concat();
    let header =
        "File type = \"ooTextFile\"\nObject class = \"OTGrammar\"\n1 \"C\" 100 100\n0\n4\n";
    desk.write("alike.OTGrammar", format!("{header}{tableaux}"));
    let csv = desk.text("convert alike.OTGrammar --to maxent-ot");
    let inputs: Vec<_> =
        csv.lines().skip(1).step_by(2).flat_map(|row| row.split(',').next()).collect();
    assert_eq!(inputs, ["e\u{301}", "\u{e9} (2)", "\u{e9} (3)", "NA (input)"]);
}

#[test]
fn rewards_are_not_turned_into_violations_in_silence() {
    let desk = Desk::open();
    desk.write("reward.csv", "input,output,frequency,Agree,Max\ntik,tik,1,-1,\n,ti,0,,1\n");
    let run = desk.run("convert reward.csv --negative-marks rewards -o reward.tsv");
    assert!(run.err.contains("read it with --negative-marks rewards"), "{run:?}");
}
