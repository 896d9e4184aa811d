//! The field's notation: `*# C C`, `∅ → ə / s _ [+Stop -Voiced]`, `{b d} → {p t} / _ (s) #`.

use super::inventory::{Inventory, Set};
use super::source::Text;
use crate::{Error, Result};

/// The characters that mean something by themselves.
pub(super) const PUNCTUATION: &str = "[]{}(),#_/*→>∅";

/// The most items in a pattern, and the most pairs of parentheses.
const MOST_ITEMS: usize = 16;
const MOST_OPTIONAL: usize = 6;

/// Segments in a row, each from a set.
pub(super) type Sequence = Vec<Set>;

/// `from → to / left _ right`.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub from: Set,
    pub to: Set,
    pub left: Sequence,
    pub right: Sequence,
}

pub(super) fn is_edit(text: Text<'_>) -> bool {
    text.text.contains(['→', '>'])
}

/// The members of a class.
pub(super) fn class(text: Text<'_>, inventory: &Inventory) -> Result<Set> {
    let (mut parser, mut members) = (Parser::new(text, inventory), Set::new());
    while !parser.peek().text.is_empty() {
        members.extend(parser.single(None)?);
    }
    Ok(members)
}

/// Each sequence that a markedness constraint marks.
pub(super) fn sequences(text: Text<'_>, inventory: &Inventory) -> Result<Vec<Sequence>> {
    let mut parser = Parser::new(text, inventory);
    parser.take(&["*"]);
    let mut sequences = parser.sequences()?;
    parser.end()?;
    sequences.iter_mut().flatten().try_for_each(|set| inventory.as_outputs(set, text))?;
    for sequence in &sequences {
        if matches!(sequence.as_slice(), [] | [_]) && sequence.iter().all(|set| set.contains(&0)) {
            let mend = "name a segment or a class outside the parentheses";
            return Err(text.error("this would mark every word", mend));
        }
        check_edges(text, sequence.get(1..sequence.len() - 1).unwrap_or_default())?;
    }
    Ok(sequences)
}

/// Each edit that a rule stands for.
pub(super) fn edits(text: Text<'_>, inventory: &Inventory) -> Result<Vec<Edit>> {
    let mut parser = Parser::new(text, inventory);
    parser.take(&["*"]);
    let from = parser.side()?;
    parser.expect(
        &["→", "->", ">"],
        "write an edit as a → b, with one segment, class or ∅ on each side",
    )?;
    let mut to = parser.side()?;
    to.iter_mut().try_for_each(|set| inventory.as_outputs(set, text))?;
    let (mut lefts, mut rights) = (vec![vec![]], vec![vec![]]);
    if parser.take(&["/"]) {
        lefts = parser.sequences()?;
        parser.expect(&["_"], "mark the place of the edit, as in / a _ b")?;
        while parser.take(&["_"]) {}
        rights = parser.sequences()?;
    }
    parser.end()?;

    let pairs: Vec<(Set, Set)> = match (from.len(), to.len()) {
        (sources, results) if sources == results => from.into_iter().zip(to).collect(),
        (1, _) | (_, 1) => {
            vec![(from.into_iter().flatten().collect(), to.into_iter().flatten().collect())]
        }
        (sources, results) => {
            let cause = format!("a list of {sources} cannot be paired with a list of {results}");
            return Err(
                text.error(cause, "make them equally long, or name classes to pair all with all")
            );
        }
    };
    if pairs.iter().all(|(from, to)| from == to && from.len() == 1) {
        return Err(text.error("this edit changes nothing", "write what the segment becomes"));
    }
    let mut edits = Vec::new();
    for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)))
    {
        check_edges(text, left.get(1..).unwrap_or_default())?;
        check_edges(text, &right[..right.len().saturating_sub(1)])?;
        for (from, to) in pairs.iter().cloned() {
            edits.push(Edit { from, to, left: left.clone(), right: right.clone() });
        }
    }
    Ok(edits)
}

fn check_edges(text: Text<'_>, inner: &[Set]) -> Result<()> {
    match inner.iter().any(|set| set.iter().eq(&[0])) {
        true => {
            Err(text
                .error("nothing lies beyond `#`, the edge of the word", "put `#` first or last"))
        }
        false => Ok(()),
    }
}

/// The ways to write the edge of the word, and nothing. Both are segment 0, each in its place.
const EDGE: &[&str] = &["#"];
const NOTHING: &[&str] = &["∅", "0", "Ø"];

struct Parser<'a> {
    /// The tokens that are left, from the last to the next. The very last is empty.
    tokens: Vec<Text<'a>>,
    inventory: &'a Inventory,
    items: usize,
    optional: usize,
}

impl<'a> Parser<'a> {
    fn new(text: Text<'a>, inventory: &'a Inventory) -> Self {
        let mut tokens = Vec::new();
        for word in text.words() {
            let mut start = 0;
            while let Some(first) = word.text[start..].chars().next() {
                let rest = &word.text[start..];
                let ends_name = |&(at, c): &(usize, char)| {
                    PUNCTUATION.contains(c) || rest[at..].starts_with("->")
                };
                let len = match rest.char_indices().find(ends_name) {
                    Some((0, '-')) => 2,
                    Some((0, _)) => first.len_utf8(),
                    Some((at, _)) => at,
                    None => rest.len(),
                };
                let name = &rest[..len];
                // `CVC` is three classes. Any other run is one name, so that a slip is noticed.
                let is_class = |c: char| inventory.class(c.encode_utf8(&mut [0; 4])).is_some();
                if inventory.find(name).is_none() && name.chars().all(is_class) {
                    let letters = name.char_indices().map(|(at, c)| (start + at, c.len_utf8()));
                    tokens.extend(letters.map(|(at, len)| word.part(at, at + len)));
                } else {
                    tokens.push(word.part(start, start + len));
                }
                start += len;
            }
        }
        tokens.push(text.part(text.text.len(), text.text.len()));
        tokens.reverse();
        Self { tokens, inventory, items: 0, optional: 0 }
    }

    fn peek(&self) -> Text<'a> {
        self.tokens[self.tokens.len() - 1]
    }

    fn next(&mut self) -> Text<'a> {
        let next = self.peek();
        self.tokens.pop_if(|token| !token.text.is_empty());
        next
    }

    fn take(&mut self, any: &[&str]) -> bool {
        self.tokens.pop_if(|token| any.contains(&token.text)).is_some()
    }

    fn expect(&mut self, any: &[&str], mend: &str) -> Result<()> {
        let missing = format!("`{}` is missing here", any[0]);
        if self.take(any) { Ok(()) } else { Err(self.peek().error(missing, mend)) }
    }

    fn end(&self) -> Result<()> {
        if self.peek().text.is_empty() { Ok(()) } else { Err(misplaced(self.peek())) }
    }

    /// A segment, a class, `[+A -B]`, or the way in which segment 0 may be written here.
    fn single(&mut self, zero: Option<&[&str]>) -> Result<Set> {
        let token = self.next();
        if token.text != "[" {
            let is_zero = zero.is_some_and(|zero| zero.contains(&token.text));
            let zero = is_zero.then(|| [0].into());
            return self.inventory.find(token.text).or(zero).ok_or_else(|| unknown(token));
        }
        let mut members = self.inventory.all();
        loop {
            let feature = self.next();
            let name = feature.text.strip_prefix(['+', '-', '−']).unwrap_or(feature.text);
            let name = feature.part(feature.text.len() - name.len(), feature.text.len());
            let name = if name.text.is_empty() { self.next() } else { name };
            let class = self.inventory.find(name.text).ok_or_else(|| unknown(name))?;
            members
                .retain(|segment| class.contains(segment) != feature.text.starts_with(['-', '−']));
            if self.peek().text.is_empty() || self.peek().text == "]" {
                self.expect(&["]"], "close the bracket")?;
                break;
            }
        }
        if members.is_empty() {
            let mend = "[ ] asks for all of them at once; for any one of them, write { }";
            return Err(token.error("no segment has all these features", mend));
        }
        Ok(members)
    }

    /// The members of `{a b}`, or else a single one.
    fn list(&mut self, zero: &[&str]) -> Result<Vec<Set>> {
        let is_braced = self.take(&["{"]);
        let mut members = vec![self.single(Some(zero))?];
        while is_braced && !matches!(self.peek().text, "" | "}") {
            members.push(self.single(Some(zero))?);
        }
        if is_braced {
            self.expect(&["}"], "close the brace")?;
        }
        Ok(members)
    }

    fn side(&mut self) -> Result<Vec<Set>> {
        self.list(NOTHING)
    }

    /// A sequence, once with and once without each part in parentheses.
    fn sequences(&mut self) -> Result<Vec<Sequence>> {
        let mut sequences = vec![vec![]];
        while !matches!(self.peek().text, "" | "_" | ")") {
            let token = self.peek();
            let is_optional = self.take(&["("]);
            *(if is_optional { &mut self.optional } else { &mut self.items }) += 1;
            if self.items > MOST_ITEMS || self.optional > MOST_OPTIONAL {
                let cause = format!(
                    "a pattern may have {MOST_ITEMS} items and {MOST_OPTIONAL} optional parts"
                );
                return Err(token.error(cause, "shorten it"));
            }
            let mut endings = vec![vec![]];
            if is_optional {
                endings.extend(self.sequences()?);
                self.expect(&[")"], "close the parenthesis")?;
            } else {
                endings[0].push(self.list(EDGE)?.into_iter().flatten().collect());
            }
            let joined = |begun: &Sequence| -> Vec<Sequence> {
                endings.iter().map(|ending| [begun.as_slice(), ending].concat()).collect()
            };
            sequences = sequences.iter().flat_map(joined).collect();
        }
        Ok(sequences)
    }
}

fn unknown(token: Text<'_>) -> Error {
    if token.text.is_empty() || token.text.contains(|c| PUNCTUATION.contains(c)) {
        return misplaced(token);
    }
    token.error(
        format!("`{}` is neither a segment nor a class", token.text),
        "add it to `segments`, or above this under [classes]; put spaces between segments",
    )
}

fn misplaced(token: Text<'_>) -> Error {
    let mend = "write a sequence as in `# C C`, and an edit as in `∅ → ə / # _ C`";
    match token.text {
        "" => token.error("a segment or a class is missing here", mend),
        text => token.error(format!("`{text}` cannot stand here"), mend),
    }
}
