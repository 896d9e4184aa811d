//! No row of a table of words is dropped or misread in silence.

use crate::Desk;

const RULES: &str = "segments = 'm o u ou ũ'
[gen]
edits = ['m → ∅', 'o → ∅']
[constraints]
Max = '{m o} → ∅'";

fn weight(desk: &Desk, rows: &str) -> f64 {
    desk.write("words.csv", format!("word,heard,count\n{rows}"));
    desk.json("learn words.csv --rules rules.toml --theory maxent")["values"][0].as_f64().unwrap()
}

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("rules.toml", RULES);
    desk
}

/// Each of two segments is deleted on its own, with the odds that the weight gives.
#[test]
fn a_decomposed_vowel_teaches_what_the_composed_one_does() {
    let found = weight(&desk(), "mou\u{303},mo\u{169},3\nmo\u{169},ou\u{303},1\n");
    assert!((found - 7f64.ln()).abs() < 1e-3, "{found}");
}

#[test]
fn a_row_without_a_form_or_a_count_is_asked_about() {
    let desk = desk();
    let found = weight(&desk, "m,m,4\nm,∅,1\n");
    assert!((found - 4f64.ln()).abs() < 1e-3, "{found}");
    for (table, cause) in [
        ("word,heard\nm,m\nm,\nmo,mo\n", "∅"),
        ("word,heard,count\nm,m,4\nm,,1\n", "∅"),
        ("word,heard,count\nm,m,4\nm,∅,\n", "no count"),
        ("word,heard\nm,m\nm o m um,m\n", "`um`"),
    ] {
        desk.write("words.csv", table);
        desk.refuses("learn words.csv --rules rules.toml", 1, &["words.csv, line 3", cause]);
    }
}

#[test]
fn a_table_without_words_is_refused() {
    let desk = desk();
    desk.write("words.csv", "word,heard\n");
    desk.refuses("show words.csv --rules rules.toml", 1, &["no forms"]);
}

#[test]
fn blank_forms_are_silent_or_missing_as_the_user_says() {
    let desk = desk();
    desk.write("words.csv", "word,heard\nm,m\nm,\nm,m\nm,∅\nm,m\nm,\nm,m\n");
    let learn = "learn words.csv --rules rules.toml --theory maxent";
    desk.refuses(learn, 1, &["--blank-forms silent", "--blank-forms missing"]);
    for (meaning, odds) in [("silent", 4.0 / 3.0), ("missing", 4.0)] {
        let found = &desk.json(&format!("{learn} --blank-forms {meaning}"))["values"][0];
        assert!((found.as_f64().unwrap() - f64::ln(odds)).abs() < 1e-3, "{found}");
    }
}

#[test]
fn rules_that_are_not_unicode_say_so() {
    let desk = desk();
    desk.write(
        "old.toml",
        b"segments = 'k \xe6'\n[gen]\nedits = 'k > 0'\n[constraints]\nMax = 'k > 0'",
    );
    let run = desk.run("generate --rules old.toml kæ");
    assert!(run.status == 0 && run.err.contains("not Unicode"), "{run:?}");
}

#[test]
fn a_spelling_beside_a_transcription_is_asked_about() {
    let desk = Desk::open();
    desk.write(
        "own.toml",
        "segments = 'k c a b p'\ngen.edits = 'b → p'\nconstraints = ['b #', 'Ident']",
    );
    desk.write("both.csv", "word,IPA,heard\ncab,kab,kap");
    desk.refuses("show both.csv --rules own.toml", 1, &["--column IPA=input"]);
    let shown = desk.json("show both.csv --rules own.toml --column IPA=input");
    assert_eq!(shown["tableaux"][0]["input"], "kab");
}
