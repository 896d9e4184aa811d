//! The `serde` feature.

use rankle::learn::Choice;
use rankle::{GrammarBuf, TableauBuf, Theory};
use serde_json::{from_str, json, to_string};

#[test]
fn a_tableau_is_its_rows_and_each_must_be_whole() {
    let tableau: TableauBuf<2, 3> = from_str("[[1,0],[0,2]]").unwrap();
    assert_eq!(tableau.view().unwrap().mark(1, 1), 2.0);
    assert_eq!(to_string(&tableau).unwrap(), "[[1,0],[0,2]]");
    for wrong in ["[[1,0],[0]]", "[[1,0,0]]", "[[1,0],[1,0],[1,0],[1,0]]", "[[1,-1]]"] {
        assert!(from_str::<TableauBuf<2, 3>>(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn a_grammar_is_checked_and_names_its_theory_as_the_command_does() {
    for &(name, theory) in Theory::NAMES {
        let text = json!({"theory": name, "values": [2.0, 1.5], "noise": 0.5}).to_string();
        let grammar: GrammarBuf<4> = from_str(&text).unwrap();
        assert_eq!((grammar.view().theory(), grammar.view().values()), (theory, &[2.0, 1.5][..]));
        assert_eq!(
            [to_string(&grammar).unwrap(), to_string(&grammar.view()).unwrap()],
            [&*text; 2]
        );
    }
    assert!(from_str::<GrammarBuf<4>>(r#"{"theory":"ot","values":[1],"noise":-1}"#).is_err());
    assert!(from_str::<GrammarBuf<4>>(r#"{"theory":"ot","values":[1e99]}"#).is_err());
}
