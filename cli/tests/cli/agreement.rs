//! The terminal, the JSON, the report and LaTeX show the same winners and the same doubts.

use crate::Desk;
use serde_json::{Value, json};

const HEADER: &str = "input\toutput\tfrequency\tOnset\tMax\tDep\n";

/// A desk with `t.tsv`, whose rows are given with spaces for tabs, and the grammar `g.txt`.
fn desk(rows: &str, settings: &str, [onset, max, dep]: [f32; 3]) -> Desk {
    let desk = Desk::open();
    desk.write("t.tsv", format!("{HEADER}{}", rows.replace(' ', "\t")));
    let grammar = format!("{settings}\nconstraint value\nOnset {onset}\nMax {max}\nDep {dep}\n");
    desk.write("g.txt", grammar.replace(' ', "\t"));
    desk
}

fn page(desk: &Desk, options: &str) -> String {
    desk.text(&format!("report {options} -o page.html"));
    String::from_utf8(desk.read("page.html")).unwrap()
}

/// What stands between `before` and `after`, wherever it does.
fn between(text: &str, before: &str, after: &str) -> Vec<String> {
    text.split(before).skip(1).map(|rest| rest.split(after).next().unwrap().into()).collect()
}

/// The candidates after each hand and its letter.
fn pointed_at(latex: &str) -> Vec<String> {
    let rows = between(latex, r"\hand{}", "\n");
    rows.iter().map(|row| row.split(" & ").nth(1).unwrap().into()).collect()
}

/// The winners in the terminal, which must be those of the JSON and of LaTeX.
fn winners(desk: &Desk) -> Vec<String> {
    let shown = between(&desk.text("eval t.tsv --grammar g.txt"), "☞ ", " ");
    let json = desk.json("eval t.tsv --grammar g.txt");
    let candidates = json["tableaux"][0]["candidates"].as_array().unwrap().iter();
    let listed = candidates.filter(|one| one["wins"] == true).map(|one| one["output"].clone());
    assert_eq!(Value::from_iter(listed), json!(shown));
    let latex = desk.text("convert t.tsv --grammar g.txt --to latex");
    assert_eq!(pointed_at(&latex), shown);
    shown
}

#[test]
fn the_hand_points_at_the_grammars_winner_and_not_at_what_was_observed() {
    let desk = desk("a a 1 1 0 0\na ta 0 0 0 1\n", "theory ot", [3.0, 2.0, 1.0]);
    assert_eq!(winners(&desk), ["ta"]);
    let latex = desk.text("convert t.tsv --grammar g.txt --to latex");
    assert!(latex.contains(r"\sadface{} a. & a & *! & \cellcolor"), "{latex}");
    assert_eq!(pointed_at(&desk.text("convert t.tsv --to latex")), ["a"]);
}

#[test]
fn all_four_say_when_the_order_within_a_stratum_would_change_the_winner() {
    let desk = desk("aa aa 0 2 0 0\naa taa 1 0 0 1\naa x 0 2 1 1\n", "theory ot", [2.0, 1.0, 2.0]);
    assert_eq!(winners(&desk), ["taa"]);
    let json = desk.json("eval t.tsv --ranking 'Onset, Dep >> Max'");
    let undecided = json!({"outputs": ["aa", "taa"], "constraints": ["Onset", "Dep"]});
    assert_eq!(json["tableaux"][0]["undecided"], undecided);
    assert_eq!(json["notes"][0]["is_doubt"], true);

    let page = page(&desk, "t.tsv --grammar g.txt --learner edcd --data 0");
    assert_eq!(between(&page, "☞</span><bdi>", "<"), ["taa"]);
    assert!(page.contains(json["notes"][0]["text"].as_str().unwrap()));
    let latex = desk.text("convert t.tsv --grammar g.txt --to latex");
    for text in [desk.text("eval t.tsv --grammar g.txt"), latex.replace("{,}", ","), page] {
        assert!(text.contains("aa or taa wins, depending on how Onset and Dep"), "{text}");
    }
    assert_eq!(desk.run("eval t.tsv --ranking 'Dep >> Onset, Max'").err, "");
}

#[test]
fn neither_rounding_nor_draws_nor_a_cut_hides_a_tie() {
    let desk = desk("a x 1 1 1 0\na y 0 0 0 1\n", "theory hg", [1.1, 2.2, 3.3]);
    assert_eq!(winners(&desk), ["x", "y"]);
    let drawn = desk.text("eval t.tsv --theory hg --values 1,2,3 --samples 101");
    assert_eq!(between(&drawn, "☞ ", " "), ["x", "y"]);
    assert!(desk.text("eval t.tsv --grammar g.txt --best 1").contains("1 more candidate wins"));
}

#[test]
fn a_candidate_that_noise_makes_the_likeliest_has_no_fatal_mark() {
    let desk = desk("a x 1 1 0 0\na y 1 0 1 1\n", "theory ot\nnoise 2", [100.1, 100.0, 100.0]);
    assert_eq!(winners(&desk), ["x"]);
    let best = desk.text("eval t.tsv --grammar g.txt --best 1");
    assert!(best.contains("☞ x") && !best.contains('!'), "{best}");
}

#[test]
fn the_page_draws_no_bar_for_a_weight_that_only_the_prior_holds() {
    let rows = "a a 30 0 0 0\na ta 10 0 0 1\nb b 20 0 0 0\nb c 0 0 1 0\n";
    let desk = desk(rows, "", [0.0; 3]);
    let held = desk.json("learn t.tsv --theory maxent")["held_by_prior"].clone();
    assert!(held.as_array().unwrap().contains(&json!("Max")));
    let page = page(&desk, "t.tsv --theory maxent");
    assert_eq!(json!(between(&page, "class=\"held\"><th><bdi>", "<")), held);
    assert!(between(&page, "class=\"held\"", "</svg>").iter().all(|row| !row.contains("<rect")));
    assert!(between(&page, "<bdi>Dep</bdi>", "</svg>")[0].contains("<rect"));
    assert!(between(&page, "id=\"doubts\"", "</aside>")[0].contains("the prior"));
}

#[test]
fn the_page_shows_every_note_that_the_terminal_does() {
    let desk = desk("a x 1 1 0 0\na y 0 1 0 0\na z 0 0 1 0\n", "", [0.0; 3]);
    let notes = desk.run("report t.tsv -o page.html").err;
    assert!(notes.contains("a winner's own marks"), "{notes}");
    let page = page(&desk, "t.tsv").replace("&#39;", "'");
    assert!(between(&notes, "note: ", "\n").iter().all(|note| page.contains(note)), "{page}");
}

#[test]
fn rank_does_not_call_an_equally_frequent_form_rarer() {
    let run = desk("a x 5 1 0 0\na y 5 0 1 0\n", "", [0.0; 3]).run("rank t.tsv");
    assert!(run.err.contains("as often as a rival") && !run.err.contains("less often"), "{run:?}");
}

#[test]
fn the_fewest_errors_own_up_to_a_tie() {
    let run = desk("a x 5 1 0 0\na y 0 1 0 0\n", "", [0.0; 3]).run("rank t.tsv --min-error");
    assert!(run.out.contains("errs on 0 of 5") && run.err.contains("tied with a rival"), "{run:?}");
}

#[test]
fn weights_find_no_lead_in_the_rounding_of_marks() {
    let rows = "a x 1 0.1 0.7 0\na y 0 0.3 0 0\nb x 1 0.2 0 0\nb y 0 0 0.7 0\n";
    assert_eq!(desk(rows, "", [0.0; 3]).json("rank t.tsv --weights")["consistent"], false);
}
