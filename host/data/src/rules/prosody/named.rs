//! The textbook's constraints on syllables and feet, as patterns (Prince and Smolensky 1993; Kager 1999).

use super::Level::{self, Feet, Syllables};
use crate::Result;
use crate::rules::inventory::Inventory;
use crate::rules::matcher::Set;
use crate::rules::notation::{Part, Rule, Subject};
use crate::rules::source::Text;

/// Each constraint's names as [`key`] gives them, the level of prosody that it needs, and its patterns.
const NAMED: [(&str, Level, &[&str]); 23] = [
    ("onset ons", Syllables, &[". V"]),
    ("nocoda coda", Syllables, &["C ."]),
    ("complex", Syllables, &[". C C", "C C ."]),
    ("complexonset complexons", Syllables, &[". C C"]),
    ("complexcoda complexcod", Syllables, &["C C ."]),
    ("ftbin footbin footbinarity ftbinμ", Feet, &["[+FootInitial +FootFinal +Light]"]),
    ("ftbinσ ftbinsyl ftbinsyll", Feet, &["[+FootInitial +FootFinal]"]),
    ("parse parseσ parsesyl parsesyll parsesyllable", Feet, &["Unfooted"]),
    ("trochee trochaic", Feet, &["[+FootInitial -Stressed]"]),
    ("iamb iambic", Feet, &["[+FootFinal -Stressed]"]),
    ("footnonfin footnonfinal footnonfinality", Feet, &["[+FootFinal +Stressed]"]),
    ("wsp weighttostress", Feet, &["[+Heavy -Stressed]"]),
    ("swp stresstoweight", Feet, &["[+Light +Stressed]"]),
    ("clash noclash", Feet, &["Stressed Stressed"]),
    ("lapse nolapse", Feet, &["Unstressed Unstressed"]),
    ("nonfinality nonfinal nonfin", Feet, &["Footed #"]),
    ("wordfootleft", Feet, &["# Unfooted"]),
    ("wordfootright", Feet, &["Unfooted #"]),
    ("hasfoot", Feet, &["no Footed"]),
    ("allfeetleft allftleft allftl", Feet, &["Align(Foot, left)"]),
    ("allfeetright allftright allftr", Feet, &["Align(Foot, right)"]),
    ("mainleft leftmost", Feet, &["Align(MainFoot, left)"]),
    ("mainright rightmost", Feet, &["Align(MainFoot, right)"]),
];
const SONORITY_SEQUENCING: &str = "sonseq ssp sonority sonoritysequencing";

/// A name in lower case, without its `*`, `-`, `_` and brackets.
fn key(name: &str) -> String {
    name.trim().to_lowercase().replace(['*', '-', '_', '(', ')'], "")
}

/// Whether `text` is one of `names`, and no segment or class of the file. Fails if the rules lack the `level`.
fn is_named(text: Text<'_>, names: &str, level: Level, inventory: &Inventory) -> Result<bool> {
    let key = key(text.text);
    let is_own = inventory.is_name(text.text.trim().trim_start_matches('*'));
    if is_own || !names.split(' ').any(|name| name == key) {
        return Ok(false);
    }
    inventory.need_prosody(level, text).map(|()| true)
}

/// The patterns of the constraint that `text` names, or else `text` itself.
pub fn patterns<'a>(text: Text<'a>, inventory: &Inventory) -> Result<Vec<Text<'a>>> {
    for (names, level, patterns) in NAMED {
        if is_named(text, names, level, inventory)? {
            return Ok(patterns.iter().map(|pattern| text.standing_for(pattern)).collect());
        }
    }
    Ok(vec![text])
}

/// The sonority sequencing principle, if `text` names it: one mark for each onset that does not rise all the way, and
/// for each coda that does not fall. The scale is obstruent < nasal < liquid < glide (Clements 1990).
pub fn sonority_sequencing(text: Text<'_>, inventory: &Inventory) -> Result<Option<Rule>> {
    if !is_named(text, SONORITY_SEQUENCING, Syllables, inventory)? {
        return Ok(None);
    }
    let class = |name| {
        inventory.find(name).ok_or_else(|| inventory.unknown(text.standing_for(name), false))
    };
    let feature = |name| {
        inventory.having(name).ok_or_else(|| inventory.unknown(text.standing_for(name), true))
    };
    let (edge, consonants, vowels) = (class(".")?, class("C")?, class("V")?);
    let sonorants = &consonants & &feature("sonorant")?;
    let approximants = &sonorants - &feature("nasal")?;
    let glides = &approximants
        - &(&feature("consonantal")? | &inventory.having("rhotic").unwrap_or_default());
    // `at_least[n]` has the consonants whose sonority is n or more.
    let at_least = [consonants.clone(), sonorants, approximants, glides, Set::new()];
    let part = |set: &Set, repeats| Part { list: vec![set.clone().into()], repeats };
    let (one, any_consonants) = (|set: &Set| part(set, false), part(&consonants, true));
    let mut sequences = Vec::new();
    for pair in at_least.windows(2) {
        let (outer, inner) = (one(&pair[0]), one(&(&pair[0] - &pair[1])));
        let more = || any_consonants.clone();
        sequences.push(vec![
            one(&edge),
            more(),
            outer.clone(),
            inner.clone(),
            more(),
            one(&vowels),
        ]);
        sequences.push(vec![inner, outer, more(), one(&edge)]);
    }
    Ok(Some(Rule::alone(Subject::Sequences(sequences))))
}
