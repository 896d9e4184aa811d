//! Rules with syllables, feet, alignment, directions and serial derivations.

use crate::Desk;
use serde_json::{Value, json};

const BASIC_SYLLABLES: &str = r#"segments = "t a"
[gen]
syllables = true
edits = ["∅ → {t a}", "[] → ∅"]
never = [". C C", "C C ."]
most-insertions = 2
[constraints]
Onset = ""
NoCoda = ""
Fill-Nuc = "Dep(V)"
Parse = "Max"
Fill-Ons = "Dep(C)"
"#;

/// A desk with `rules` as `r.toml`, and `words` as `w.csv`.
fn desk(rules: &str, words: &str) -> Desk {
    let desk = Desk::open();
    desk.write("r.toml", rules);
    desk.write("w.csv", words);
    desk
}

#[test]
fn rules_with_syllables_give_the_twelve_languages_of_the_built_in_theory() {
    let desk = desk(BASIC_SYLLABLES, "word\nta\na\ntat\nt\n");
    let [by_rules, built_in] = ["--rules r.toml", "--syllables"].map(|generator| {
        let typology = desk.json(&format!("typology w.csv {generator}"));
        let languages = typology["languages"].as_array().unwrap().iter();
        let mut grammars = Vec::from_iter(languages.map(|own| format!("{}", own["strata"])));
        grammars.sort();
        grammars
    });
    assert_eq!((by_rules.len(), by_rules), (12, built_in));
}

#[test]
fn each_named_constraint_counts_as_in_the_textbook() {
    let expected = [
        ("Onset", 1),
        ("NoCoda", 2),
        ("*Complex", 2),
        ("SonSeq", 1),
        ("FtBin", 1),
        ("FtBin-σ", 2),
        ("Parse-σ", 2),
        ("WSP", 1),
        ("SWP", 1),
        ("*Clash", 1),
        ("*Lapse", 1),
        ("NonFinality", 0),
        ("AllFeetLeft", 1),
        ("AllFeetRight", 5),
        ("MainLeft", 1),
    ];
    let names = expected.map(|(name, _)| name);
    let desk = desk(&format!("segments = 't n l a'\ngen.feet = true\nconstraints = {names:?}"), "");
    let tableau = &desk.json("generate --rules r.toml --most 9999 atlantalatn")["tableaux"][0];
    let mut candidates = tableau["candidates"].as_array().unwrap().iter();
    let parse = candidates.find(|own| own["output"] == "(ˌa).(ˈtlan).ta.latn").unwrap();
    assert_eq!(parse["marks"], json!(expected.map(|(_, marks)| marks)));
}

#[test]
fn a_direction_picks_where_the_odd_syllable_goes() {
    for (direction, winner) in [("left-to-right", "(ˈL.L).L"), ("right-to-left", "L.(ˈL.L)")] {
        let parse = format!("Parse = {{ direction = '{direction}' }}");
        let rules = format!(
            "segments = 'L'\ngen.feet = true\n[constraints]\nFtBin = ''\nTrochee = ''\n{parse}"
        );
        let desk = desk(&rules, "word\nLLL\n");
        let shown = desk.text("eval w.csv --rules r.toml --ranking 'FtBin, Trochee >> Parse'");
        assert!(
            shown.contains(&format!("☞ {winner} ")) && shown.matches('☞').count() == 1,
            "{shown}"
        );
        desk.refuses(
            "eval w.csv --rules r.toml --values 1,1,1 --theory hg",
            1,
            &["`Parse`", "direction"],
        );
    }
}

#[test]
fn a_derivation_that_cannot_end_is_reported() {
    let serial = |edits| {
        format!(
            "segments = 'a b'\ngen = {{ serial = true, edits = {edits} }}\nconstraints = ['b b']"
        )
    };
    let growing = desk(&serial("'∅ → a'"), "word\na\n");
    for command in ["eval w.csv --values 1", "typology w.csv"] {
        growing.refuses(&format!("{command} --rules r.toml"), 1, &["does not end", "a → aa → aaa"]);
    }
    let cyclic = desk(&serial("['a → b', 'b → a']"), "word\na\n")
        .json("eval w.csv --values 1 --rules r.toml");
    assert_eq!(cyclic["derivations"][0]["outputs"], json!(["a", "b"]));
    assert!(Value::to_string(&cyclic["notes"]).contains("without end"));
}

#[test]
fn pack_takes_what_fits_an_automaton_and_names_the_rest() {
    assert!(desk(BASIC_SYLLABLES, "").text("pack --rules r.toml -o x.pack").contains("and rules"));
    for (generator, constraint, named) in [
        ("feet = true", "'AllFeetLeft'", "gradient alignment (in `X`)"),
        (
            "feet = true",
            "{ marks = 'Unfooted', direction = 'left-to-right' }",
            "`direction` (in `X`)",
        ),
        ("feet = true, serial = true", "'Unfooted'", "`serial`"),
        ("infixes = 'a'", "'t t'", "`infixes`"),
    ] {
        let desk = desk(
            &format!("segments = 't a'\ngen = {{ {generator} }}\nconstraints.X = {constraint}"),
            "",
        );
        desk.refuses("pack --rules r.toml -o x.pack", 1, &[named]);
    }
}

#[test]
fn each_limit_is_refused_by_name() {
    let aligned = String::from_iter((0..17).map(|index| format!("A{index} = 'Align(a, left)'\n")));
    for (generator, constraints, word, named) in [
        ("syllables = true", &*aligned, "ta", "16"),
        ("infixes = 'a'", "X = 't t'", "a-a-a-t", "2 `infixes`"),
        (
            "feet = true",
            "Parse = { direction = 'left-to-right' }",
            &"ta".repeat(20),
            "100000 candidates",
        ),
    ] {
        let desk = desk(
            &format!("segments = 't a'\ngen = {{ {generator} }}\n[constraints]\n{constraints}"),
            "",
        );
        desk.refuses(&format!("generate --rules r.toml {word}"), 1, &[named]);
    }
}

#[test]
fn a_syllable_after_a_segment_is_the_one_that_holds_it() {
    let desk =
        desk("segments = 't a aː'\ngen.feet = true\nconstraints = ['[+long] Unstressed']", "");
    let tableau = &desk.json("generate --rules r.toml taːta")["tableaux"][0];
    for own in tableau["candidates"].as_array().unwrap() {
        let is_stressed = own["overt"].as_str().unwrap().starts_with(['ˈ', 'ˌ']);
        assert_eq!(own["marks"], json!([u8::from(!is_stressed)]), "{own}");
    }
}

#[test]
fn what_could_be_misread_is_refused() {
    for (heavy, constraint, word, named) in [
        ("C", "[+V -Stressed]", "ta", "`V Unstressed`"),
        ("V C", "WSP", "ta", "looks like a sequence"),
        ("C", "WSP", "ˈta", "has stress or feet"),
    ] {
        let generator = format!("gen = {{ feet = true, heavy = '{heavy}' }}");
        let desk =
            desk(&format!("segments = 't n a i'\n{generator}\nconstraints = ['{constraint}']"), "");
        desk.refuses(&format!("generate --rules r.toml {word}"), 1, &[named]);
    }
}
