//! What a heading says about its column.

pub(super) use crate::text::is_among;

use super::Role;
use super::signs::{Sign, undecorated};

/// For each role: the headings that always mean it, and the ambiguous ones that could also name a
/// constraint.
const HEADINGS: [(Role, &str, &str); 9] = [
    (Role::Input, "input inputs underlyingform", "in ur uf underlying word tableau"),
    (
        Role::Output,
        "output outputs candidate candidates surfaceform",
        "out cand sr sf surface form",
    ),
    (Role::Overt, "overt overtform", "heard heardform"),
    (Role::Hidden, "hidden hiddenstructure", "hr"),
    (
        Role::Frequency,
        "frequency frequencies freq count counts tokens probability obsprob observed",
        "n p obs prob proportion percent percentage % winner optimal ☞",
    ),
    (Role::TableauFrequency, "tabprob", ""),
    (Role::Speaker, "speaker speakers speakerid participant", "subject"),
    (Role::Item, "item items itemid", "lexeme stimulus"),
    (
        Role::Ignore,
        "notes comment comments gloss remarks translation",
        "note remark source id # no nr row index trial",
    ),
];

/// Headings specific to the pronunciation coach's tables of attempts.
pub(super) const OF_ATTEMPTS: &str = "attempt text phones wrong recognised recognized token phone";

/// Words in headings that suggest a computed or bookkeeping column rather than a constraint.
const BOOKKEEPING: &str = "score scores eh exp maxent logit prob probability pred predicted \
    prediction expected fitted obs observed percent percentage pct % proportion prop total \
    totals sum freq frequency count token tokens trial item row index block session rank rating \
    error residual likelihood loglik ll penalty cost weighted notes winner optimal optimum opt win \
    wins actual attested grammatical correct chosen selected corpus occurrences responses \
    rt ms year page informant stimulus example";

/// Bookkeeping words that are also used as names of constraints.
const ALSO_CONSTRAINTS: &str = "h harmony z p n id no nr number subject share weight";

/// Headings, in English and a few other languages, that suggest a column flagging the winner.
const WINNERS: &str = "w win wins winner winners winning won best target opt optimum optimal actual \
    attested correct chosen choice selected grammatical gold intended desired real true good ok \
    hand used said produced response outcome result label sieger gewinner gagnant ganador \
    vincitore vencedor winnaar";

/// Common prefixes of constraint names, in lower case.
const CONSTRAINT_STEMS: &str = "max dep ident faith markedness parse fill onset coda nocoda nonfin \
    align anchor agree share spread contig linear uniform integ foot ftbin troch iamb clash lapse \
    left right final initial complex nucl peak sonor voic nasal stress syll struc realiz licens stay";

/// Stop words that [`suspicion`] skips in a heading, such as `log` and `x` in `log p(x)`.
const FILLERS: &str = "e x is of log ln raw neg negative relative value marks violations";

/// How strongly a heading without a role suggests that its column is no constraint.
#[derive(PartialEq)]
pub(super) enum Suspicion {
    None,
    /// The heading is in [`ALSO_CONSTRAINTS`], so the cells must decide.
    Slight,
    /// The heading has a word of [`BOOKKEEPING`].
    Strong,
}

/// The role that a heading names, and whether the heading is unambiguous: `input` is, and `word` is not.
pub(super) fn role(heading: &str) -> Option<(Role, bool)> {
    // Data rows are tried as headers too, so reject numbers and long text before allocating a key.
    let is_word = heading.bytes().any(|byte| !byte.is_ascii_digit());
    let may_be = is_word && heading.len() <= 24 && !heading.starts_with(['.', '_', '-']);
    let key = may_be.then(|| key(heading))?;
    HEADINGS.iter().find_map(|&(role, always, short)| {
        (is_among(always, &key) || is_among(short, &key)).then(|| (role, is_among(always, &key)))
    })
}

/// How strongly the words of `heading` (`Harmony`, `trial no.`) suggest that its column is no constraint.
pub(super) fn suspicion(heading: &str) -> Suspicion {
    let heading = heading.to_lowercase();
    let words = heading.split(|c: char| !c.is_alphabetic() && !matches!(c, '%' | '*'));
    let words = words.filter(|word| !word.is_empty() && !is_among(FILLERS, word));
    if !words.clone().all(|word| is_among(BOOKKEEPING, word) || is_among(ALSO_CONSTRAINTS, word)) {
        Suspicion::None
    } else if words.clone().any(|word| is_among(BOOKKEEPING, word)) {
        Suspicion::Strong
    } else if words.count() > 0 || matches!(heading.as_str(), "#") {
        Suspicion::Slight
    } else {
        Suspicion::None
    }
}

/// Whether a heading is a word or a sign for the winner, as `Best`, `IsTarget?` and `✓` are.
pub(super) fn means_winner(heading: &str) -> bool {
    if matches!(heading, "✓" | "✔" | "?" | "!" | "W/L")
        || undecorated(heading) == ("", Some(Sign::Hand))
    {
        return true;
    }
    // Split camel case: `IsTarget` becomes `is target`.
    let begins_word = |(before, c): (char, char)| before.is_lowercase() && c.is_uppercase();
    let pairs = std::iter::once(' ').chain(heading.chars()).zip(heading.chars());
    let spaced =
        pairs.flat_map(|pair| begins_word(pair).then_some(' ').into_iter().chain([pair.1]));
    let heading = String::from_iter(spaced).to_lowercase();
    let is_idle =
        |word: &&str| word.is_empty() || is_among("is the form output cand candidate", word);
    let mut words = heading.split([' ', '_', '.', '?']).filter(|word| !is_idle(word));
    words.next().is_some_and(|word| is_among(WINNERS, word)) && words.next().is_none()
}

/// Whether a heading looks like a constraint's name: it is not a plain word (`*CC`, `NoCoda`, `OCP`, `C1`),
/// or it starts with one of [`CONSTRAINT_STEMS`] (`Trochee`).
pub(super) fn is_like_constraint(heading: &str) -> bool {
    let is_plain = |c: char| c.is_alphabetic() && !c.is_uppercase() || " _?".contains(c);
    let is_in_capitals = heading.chars().all(char::is_uppercase) && heading.chars().count() > 4;
    let (key, rest) = (key(heading), heading.trim_start_matches(char::is_uppercase));
    let is_word = heading.chars().skip(1).all(is_plain) && rest.starts_with(char::is_alphabetic);
    !(is_word || is_in_capitals)
        || heading.len() < 2
        || CONSTRAINT_STEMS.split_ascii_whitespace().any(|stem| key.starts_with(stem))
}

/// Whether a heading is written as constraints usually are: with a capital or an asterisk.
pub(super) fn is_styled(heading: &str) -> bool {
    heading.contains(|c: char| c.is_uppercase() || c == '*')
}

/// The role that `heading` nearly names: `frequncy` and `Number` both give `Frequency`.
pub(super) fn misspelt_role(heading: &str) -> Option<Role> {
    let key = key(heading);
    let is_shuffled = |word: &str| key.len() == word.len() && word.chars().all(|c| key.contains(c));
    let is_near =
        |word: &str| is_shuffled(word) || strsim::osa_distance(&key, word) <= word.len() / 4;
    if key.len() > 24 || key.starts_with('*') {
        None
    } else if ["freq", "probab", "token"].iter().any(|part| key.contains(part))
        || is_near("frequency")
        || is_near("probability")
        || is_shuffled("count")
        || key == "number"
    {
        Some(Role::Frequency)
    } else {
        is_near("speaker").then_some(Role::Speaker)
    }
}

/// A heading in lower case, without white space or `._-:`.
pub(super) fn key(text: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '.' | '_' | '-' | ':');
    text.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}
