//! Grammars typed by hand in Praat's layout, which Praat itself would refuse.
//!
//! Such files may lack the header or the quotes, miscount their constraints, or give each too few numbers.
//! Their labelled lines are unambiguous, so the text is repaired line by line and parsed again.

use super::values::string_length;
use std::fmt::Write;

/// How many lines [`repaired`] prepends, to subtract from the line numbers of errors.
pub(super) const ADDED_LINES: usize = 1;

/// Rewrites a hand-typed grammar as an `OTGrammar 2`. `None` without a line like `constraint [1]: Onset 100`.
pub(super) fn repaired(text: &str) -> Option<String> {
    let is_constraint =
        |line: &str| labelled(line).is_some_and(|(label, ..)| label == "constraint");
    let preamble = text.lines().position(is_constraint)?;
    let said = |is_it: fn(&str) -> bool| {
        text.lines().take(preamble).find(|line| is_it(line))?.split_whitespace().next()
    };
    let mut repaired = format!(
        "ooTextFile\n\"OTGrammar 2\" {} {} {} {}",
        said(|line| line.contains('<')).unwrap_or("<OptimalityTheory>"),
        said(|line| line.contains("leak")).unwrap_or("0"),
        text.lines().filter(|line| is_constraint(line)).count(),
        "\n".repeat(preamble),
    );
    let mut lacks_fixed_rankings = !text.contains("fixed ranking");
    for line in text.lines().skip(preamble) {
        let Some((label, name, numbers)) = labelled(line) else {
            if line.contains("tableau") && std::mem::take(&mut lacks_fixed_rankings) {
                repaired.push_str("0 ");
            }
            _ = writeln!(repaired, "{line}");
            continue;
        };
        let name = if name.starts_with('"') { name.into() } else { format!("\"{name}\"") };
        let missing = match (label, numbers.split_whitespace().count()) {
            ("constraint", 1) => " 0 1",
            ("constraint", 2) => " 1",
            _ => "",
        };
        _ = writeln!(repaired, "{name} {numbers}{missing}");
    }
    Some(repaired)
}

/// Whether the start of a file has a line such as `constraint [1]: Onset 100`.
pub(super) fn recognises(start: &str) -> bool {
    start
        .split(['\n', '\r'])
        .any(|line| labelled(line).is_some_and(|(label, ..)| label == "constraint"))
}

/// The label, name and numbers of a line such as `candidate [2]: "pa" 0 1 ! a comment`.
fn labelled(line: &str) -> Option<(&str, &str, &str)> {
    let (head, rest) = line.split_once("]:")?;
    let (label, rest) = (head.split_once('[')?.0.trim(), rest.trim_start());
    let length =
        if rest.starts_with('"') { string_length(rest) } else { rest.find(char::is_whitespace) }?;
    let (name, numbers) = (&rest[..length], rest[length..].split('!').next()?);
    ["constraint", "input", "candidate"].contains(&label).then_some((label, name, numbers))
}
