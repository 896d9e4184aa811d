//! Parsing the field's notation: `*# C C`, `[-son] → [αvoice] / _ [-son αvoice]`, `Ident(voice)`.

mod families;

use super::alignment::Alignment;
use super::inventory::{Dimension, Inventory};
use super::matcher::Set;
use super::source::Text;
use super::symbols::{self, BOUNDARY};
use super::tokens::{self, MINUS, PUNCTUATION, Token, VARIABLES};
use crate::{Error, Result};
use rankle::generate::Double;

/// Limits per pattern: on its items, and on its optional parts plus morpheme boundaries.
const MOST_ITEMS: usize = 16;
const MOST_OPTIONAL: usize = 6;

/// How the word edge (`EDGE`) and the empty segment (`NOTHING`) are written. Both are encoded as segment 0.
const EDGE: &[&str] = &["#"];
const NOTHING: &[&str] = &["∅", "0", "Ø"];
const ARROWS: &[&str] = &["→", "->", ">"];

/// The coefficient before a feature: `+`, `-`, `α` or `-α`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Coefficient {
    Is(bool),
    /// An index into [`VARIABLES`], and `true` for α or `false` for −α.
    Variable(usize, bool),
}

/// A feature bundle such as `[-son αvoice]`, or a segment or class.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Bundle {
    /// The segments that match, before variables are bound.
    pub members: Set,
    /// The (feature, coefficient) pairs. A class appears here only if its coefficient is a variable.
    pub values: Vec<(Dimension, Coefficient)>,
}

/// A disjunction of bundles, as in `{p t [+nasal]}`.
pub(super) type List = Vec<Bundle>;

/// One position in a sequence.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub list: List,
    /// Whether it stands for any number of segments, even none.
    pub repeats: bool,
}

/// The part of a pattern before its context: a banned sequence or an edit.
#[derive(Clone, Debug)]
pub(super) enum Subject {
    /// An output sequence, with its optional parts expanded: `a (b)` gives `a` and `a b`.
    Sequences(Vec<Vec<Part>>),
    /// `from → to`, with one list per segment (one or two) on each side. `to` is empty for metathesis.
    Edit { from: Vec<List>, to: Vec<List>, double: Option<Double> },
}

/// A pattern as it is written.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub subject: Subject,
    /// The left and right contexts of an edit, each expanded with and without its parts in parentheses.
    pub contexts: [Vec<Vec<Part>>; 2],
    pub tier: Option<Set>,
    pub is_in_output: bool,
}

/// One pattern of a constraint.
pub(super) enum Pattern {
    /// A mark for each sequence or edit that fits.
    Each(Rule),
    /// The same for `Ident`, which also marks each segment that a two for two changes.
    Identity(Rule),
    /// `no X`: one mark if no sequence fits.
    Lack(Rule),
    Align(Alignment),
}

impl Rule {
    /// The rule with no context and no tier.
    pub fn alone(subject: Subject) -> Self {
        Self { subject, contexts: [vec![vec![]], vec![vec![]]], tier: None, is_in_output: false }
    }
}

impl From<Set> for Bundle {
    fn from(members: Set) -> Self {
        Self { members, values: Vec::new() }
    }
}

/// Parses a class definition, such as `p t [+nasal]`, into its set of segments.
pub(super) fn class(text: Text<'_>, inventory: &Inventory) -> Result<Set> {
    Ok(classes(text, inventory)?.into_iter().flatten().collect())
}

/// The same, with a set for each item.
pub(super) fn classes(text: Text<'_>, inventory: &Inventory) -> Result<Vec<Set>> {
    let (mut parser, mut items) = (Parser::new(text, inventory), Vec::new());
    while !parser.peek().text.is_empty() {
        items.push(parser.constant()?);
    }
    Ok(items)
}

/// Parses one of GEN's edits, such as `t → ∅ / _ #`.
pub(super) fn edit(text: Text<'_>, inventory: &Inventory) -> Result<Rule> {
    let mut parser = Parser::new(text, inventory);
    parser.take(&["*"]);
    let subject = parser.edit()?;
    parser.rest(subject, None)
}

/// Parses one pattern of a constraint: a family such as `Max(C)`, an edit, a banned sequence, or a required one.
pub(super) fn constraint(text: Text<'_>, inventory: &Inventory) -> Result<Pattern> {
    let mut parser = Parser::new(text, inventory);
    if parser.take_keyword("no") {
        let subject = Subject::Sequences(parser.sequences()?);
        return parser.rest(subject, None).map(Pattern::Lack);
    }
    parser.take(&["*"]);
    if let Some(alignment) = parser.alignment()? {
        return Ok(Pattern::Align(alignment));
    }
    let name = parser.peek().text.to_lowercase();
    let (subject, tier) = match parser.family()? {
        Some((subject, tier)) if name.starts_with("ident") => {
            return parser.rest(subject, tier).map(Pattern::Identity);
        }
        Some(named) => named,
        None if text.text.contains(['→', '>']) => (parser.edit()?, None),
        None => (Subject::Sequences(parser.sequences()?), None),
    };
    parser.rest(subject, tier).map(Pattern::Each)
}

struct Parser<'a> {
    /// The remaining tokens, in reverse order. The one at index 0 is an empty end marker.
    tokens: Vec<Token<'a>>,
    inventory: &'a Inventory,
    items: usize,
    optional: usize,
}

impl<'a> Parser<'a> {
    fn new(text: Text<'a>, inventory: &'a Inventory) -> Self {
        let mut tokens = tokens::cut(text, inventory);
        tokens.reverse();
        Self { tokens, inventory, items: 0, optional: 0 }
    }

    fn peek(&self) -> Text<'a> {
        self.tokens[self.tokens.len() - 1].0
    }

    fn next(&mut self) -> Result<Text<'a>> {
        let next = self.peek();
        match self.tokens.pop_if(|(token, _)| !token.text.is_empty()) {
            Some((_, true)) => {
                Err(next.error("only one segment can stand here", "leave out the 0"))
            }
            _ => Ok(next),
        }
    }

    fn take(&mut self, any: &[&str]) -> bool {
        self.tokens.pop_if(|(token, _)| any.contains(&token.text)).is_some()
    }

    /// Takes `keyword` in any letter case, unless the file has given that name to a segment or a class.
    fn take_keyword(&mut self, keyword: &str) -> bool {
        let next = self.peek().text;
        next.eq_ignore_ascii_case(keyword) && !self.inventory.is_name(next) && self.take(&[next])
    }

    /// Whether the two keywords `words` come next. They are no keywords if both name segments or classes.
    fn sees(&self, words: [&str; 2]) -> bool {
        let next = self.tokens.iter().rev().take(2).map(|(token, _)| token.text);
        next.eq(words) && !words.iter().all(|word| self.inventory.is_name(word))
    }

    fn take_both(&mut self, words: [&str; 2]) -> bool {
        self.sees(words) && words.iter().all(|&word| self.take(&[word]))
    }

    fn sees_ending(&self) -> bool {
        self.peek().text.is_empty() || self.sees(["on", "tier"]) || self.sees(["in", "output"])
    }

    fn expect(&mut self, any: &[&str], mend: &str) -> Result<()> {
        let missing = format!("`{}` is missing here", any[0]);
        if self.take(any) { Ok(()) } else { Err(self.peek().error(missing, mend)) }
    }

    /// Parses what follows the subject: an edit's context, `on tier` and `in output`, up to the end.
    fn rest(mut self, subject: Subject, mut tier: Option<Set>) -> Result<Rule> {
        let (mut contexts, mut is_in_output) = ([vec![vec![]], vec![vec![]]], false);
        let has_context = matches!(subject, Subject::Edit { .. }) && self.take(&["/"]);
        if has_context {
            contexts[0] = self.sequences()?;
            self.expect(&["_"], "mark the place of the edit, as in / a _ b")?;
            while self.take(&["_"]) {}
            contexts[1] = self.sequences()?;
        }
        loop {
            if self.take_both(["on", "tier"]) {
                let token = self.peek();
                tier = Some(without_variables(self.list(&[])?, token)?);
            } else if has_context && self.take_both(["in", "output"]) {
                is_in_output = true;
            } else if self.peek().text.is_empty() {
                return Ok(Rule { subject, contexts, tier, is_in_output });
            } else {
                return Err(misplaced(self.peek()));
            }
        }
    }

    fn edit(&mut self) -> Result<Subject> {
        let start = self.peek();
        let from = self.side()?;
        self.expect(ARROWS, "write an edit as a → b, with ∅ or one or two segments on each side")?;
        let is_swapped = from.len() == 2 && self.take_both(["2", "1"]);
        let to = if is_swapped { from.iter().rev().cloned().collect() } else { self.side()? };
        let has_nothing =
            from.iter().chain(&to).flatten().any(|bundle| bundle.members.contains(&0));
        let double = match [from.len(), to.len()] {
            [1, 1] => return Ok(Subject::Edit { from, to, double: None }),
            _ if has_nothing => {
                let mend =
                    "insert or delete one at a time, with `most-insertions` for several in a row";
                return Err(start.error("∅ cannot be paired with two segments", mend));
            }
            [1, _] => Double::Breaking,
            [_, 1] => Double::Coalescence,
            _ if from.iter().rev().eq(&to) => {
                return Ok(Subject::Edit {
                    from,
                    to: Vec::new(),
                    double: Some(Double::Metathesis),
                });
            }
            _ => Double::TwoForTwo,
        };
        Ok(Subject::Edit { from, to, double: Some(double) })
    }

    fn side(&mut self) -> Result<Vec<List>> {
        let mut side = vec![self.list(NOTHING)?];
        let is_nothing = side[0].iter().any(|bundle| bundle.members.contains(&0));
        let next = self.peek().text;
        if !(is_nothing || self.sees_ending() || ARROWS.contains(&next) || next == "/") {
            let token = self.peek();
            let is_bounded = !self.inventory.is_name("+") && self.take(&["+"]);
            let mut second = self.list(NOTHING)?;
            if is_bounded {
                self.inventory.need_morphemes(token)?;
                let initial = self.inventory.after_boundary();
                second.iter_mut().for_each(|bundle| bundle.members = &bundle.members & &initial);
            }
            side.push(second);
            let next = self.peek();
            if !(self.sees_ending()
                || ARROWS.contains(&next.text)
                || next.text.starts_with(['/', '_', ')']))
            {
                let cause = "an edit has at most two segments on each side of its arrow";
                return Err(next.error(cause, "put the others in its context, as in a → b / c _ d"));
            }
        }
        Ok(side)
    }

    /// Parses a feature or a class with its coefficient, if any, as in `-αvoice`.
    fn value(&mut self) -> Result<(Dimension, Option<Coefficient>)> {
        let (mut name, mut is_plus, mut variable) = (self.next()?, None, None);
        loop {
            let Some(first) = name.text.chars().next() else { return Err(misplaced(name)) };
            let is_alone = name.text.len() == first.len_utf8();
            let index =
                VARIABLES.iter().position(|&own| own == first).filter(|_| variable.is_none());
            // `β` is also a segment, so alone it is a variable only if a feature or class follows.
            let is_variable =
                index.is_some() && is_alone && self.inventory.dimension(self.peek().text).is_some();
            if let Some(dimension) = self
                .inventory
                .dimension(name.text)
                .filter(|_| !is_variable && !"+-".contains(first))
            {
                let sign =
                    variable.map(|index| Coefficient::Variable(index, is_plus != Some(false)));
                let sign = sign.or(is_plus.map(Coefficient::Is));
                if dimension.is_node() && matches!(sign, Some(Coefficient::Is(_))) {
                    return Err(name.error(
                        format!("`{}` is several features, with no + or -", name.text),
                        format!("write α{}", name.text),
                    ));
                }
                return Ok((dimension, sign));
            } else if index.is_some() {
                variable = index;
            } else if (first == '+' || MINUS.contains(&first)) && is_plus.is_none() {
                is_plus = Some(first == '+');
            } else if PUNCTUATION.contains(first) {
                return Err(misplaced(name));
            } else {
                return Err(self.inventory.unknown(name, true));
            }
            name =
                if is_alone { self.next()? } else { name.part(first.len_utf8(), name.text.len()) };
        }
    }

    fn constant(&mut self) -> Result<Set> {
        let token = self.peek();
        without_variables(vec![self.bundle(&[])?], token)
    }

    /// Parses a segment, a class, `[+A -B]`, its complement `[^+A -B]`, or a token in `zero` (segment 0).
    fn bundle(&mut self, zero: &[&str]) -> Result<Bundle> {
        let token = self.next()?;
        if token.text == "+" && zero == EDGE && !self.inventory.is_name("+") {
            self.optional += 1;
            self.inventory.need_morphemes(token)?;
            return Ok(Set::from([BOUNDARY]).into());
        } else if token.text != "[" {
            let zero = zero.contains(&token.text).then(|| [0].into());
            let is_name =
                !token.text.is_empty() && !token.text.contains(|c| PUNCTUATION.contains(c));
            let unknown =
                || if is_name { self.inventory.unknown(token, false) } else { misplaced(token) };
            return self.inventory.find(token.text).or(zero).map(Bundle::from).ok_or_else(unknown);
        }
        let first = self.peek();
        let is_complement = first.text.starts_with('^') && !self.inventory.is_name(first.text);
        if is_complement {
            self.next()?;
            self.tokens
                .extend((first.text != "^").then(|| (first.part(1, first.text.len()), false)));
        }
        let (mut bundle, mut all) = (Bundle::from(self.inventory.all()), self.inventory.all());
        let mut is_prosodic = None;
        while !matches!(self.peek().text, "" | "]") {
            let name = self.peek();
            let (dimension, sign) = self.value()?;
            let own = matches!(&dimension, Dimension::Class(class) if symbols::has_prosody(class));
            if *is_prosodic.get_or_insert(own) != own {
                let cause = "one bracket cannot describe both a segment and its syllable";
                let mend = "put the syllable after the segment: `V Unstressed` is a vowel in an unstressed syllable";
                return Err(token.error(cause, mend));
            }
            let sign = sign.unwrap_or(Coefficient::Is(true));
            if matches!(&dimension, Dimension::Class(class) if symbols::has_syllables(class))
                && bundle.members == all
            {
                all = symbols::all_syllables();
                bundle.members = all.clone();
            }
            if let Coefficient::Is(value) = sign {
                if dimension.is_node() {
                    return Err(name.error(
                        format!("`{}` is several features", name.text),
                        format!("write α{}", name.text),
                    ));
                }
                bundle
                    .members
                    .retain(|&segment| self.inventory.has_value(&dimension, segment, value));
            }
            if matches!(
                (&dimension, sign),
                (Dimension::Features(_), _) | (_, Coefficient::Variable(..))
            ) {
                bundle.values.push((dimension, sign));
            }
        }
        self.expect(&["]"], "close the bracket")?;
        if is_complement {
            bundle = (&all - &without_variables(vec![bundle], token)?).into();
        }
        if bundle.members.is_empty() {
            let mend = "[ ] asks for all of them at once; for any one of them, write { }";
            return Err(token.error("no segment has all these features", mend));
        }
        Ok(bundle)
    }

    /// Parses a list in braces, such as `{a b}`, or a single bundle as a list of one.
    fn list(&mut self, zero: &[&str]) -> Result<List> {
        let is_braced = self.take(&["{"]);
        let mut members = vec![self.bundle(zero)?];
        while is_braced && !matches!(self.peek().text, "" | "}") {
            members.push(self.bundle(zero)?);
        }
        if is_braced {
            self.expect(&["}"], "close the brace")?;
        }
        Ok(members)
    }

    fn part(&mut self) -> Result<Part> {
        let is_marked = self.tokens.last_mut().is_some_and(|(_, repeats)| std::mem::take(repeats));
        let (token, list) = (self.peek(), self.list(EDGE)?);
        let is_zero = !self.inventory.is_name("0") && self.take(&["0"]);
        let repeats = is_marked || is_zero || self.take(&["*", "₀"]);
        let has = |symbol| list.iter().any(|bundle| bundle.members.contains(&symbol));
        if repeats && (has(0) || has(BOUNDARY)) {
            return Err(token.error("`#` and `+` cannot be repeated", "leave them out of this"));
        }
        Ok(Part { list, repeats })
    }

    /// Parses a sequence and expands its optional parts: `a (b)` gives `a` and `a b`.
    fn sequences(&mut self) -> Result<Vec<Vec<Part>>> {
        let mut sequences = vec![vec![]];
        while !(self.sees_ending() || matches!(self.peek().text, "_" | ")")) {
            let token = self.peek();
            let is_optional = self.take(&["("]);
            *(if is_optional { &mut self.optional } else { &mut self.items }) += 1;
            let mut endings = vec![vec![]];
            if !is_optional {
                endings[0].push(self.part()?);
            }
            if self.items > MOST_ITEMS || self.optional > MOST_OPTIONAL {
                let cause = format!(
                    "a pattern may have {MOST_ITEMS} items, and {MOST_OPTIONAL} optional parts and boundaries"
                );
                return Err(token.error(cause, "shorten it"));
            }
            if is_optional {
                endings.extend(self.sequences()?);
                self.expect(&[")"], "close the parenthesis")?;
            }
            let joined = |begun: &Vec<Part>| -> Vec<Vec<Part>> {
                endings.iter().map(|ending| [begun.as_slice(), ending].concat()).collect()
            };
            sequences = sequences.iter().flat_map(joined).collect();
        }
        Ok(sequences)
    }
}

fn without_variables(list: List, token: Text<'_>) -> Result<Set> {
    let mut values = list.iter().flat_map(|bundle| &bundle.values);
    if values.any(|(_, sign)| matches!(sign, Coefficient::Variable(..))) {
        return Err(token.error("a variable cannot stand here", "write + or -"));
    }
    Ok(list.into_iter().flat_map(|bundle| bundle.members).collect())
}

fn misplaced(token: Text<'_>) -> Error {
    let mend = "write a sequence as in `# C C`, and an edit as in `∅ → ə / # _ C`";
    match token.text {
        "" => token.error("a segment or a class is missing here", mend),
        text => token.error(format!("`{text}` cannot stand here"), mend),
    }
}
