//! The names of candidates and overt forms in Praat's files.
//!
//! Praat knows a candidate only by its name. It finds the parses of an overt form by substring
//! search in the candidates' names, across all tableaux. So `pa` would be found in `pat`, and under
//! every input.

use super::{Losses, distinct, has_overt_forms};
use foldhash::{HashMap, HashSet};
use rankle_data::dataset::Parse;
use rankle_data::files::ARROW;
use rankle_data::{Dataset, Error, Result};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// The brackets that may enclose an overt form, in order of preference.
const BRACKETS: [[char; 2]; 5] = [['[', ']'], ['{', '}'], ['«', '»'], ['‹', '›'], ['⟦', '⟧']];

/// Names chosen so that Praat's search finds exactly the parses that each overt form has in rankle.
#[derive(Default)]
pub(super) struct Naming {
    /// For each tableau, the name of each candidate.
    pub candidates: Vec<Vec<String>>,
    /// For each tableau, the overt form of each candidate.
    pub forms: Vec<Vec<String>>,
    /// Whether Praat's search finds exactly the parses of every datum.
    pub fits_the_data: bool,
}

impl Naming {
    /// The names for `dataset`, whose tableaux have these distinct `inputs`.
    pub fn new(dataset: &Dataset, inputs: &[Cow<'_, str>], lost: &mut Losses) -> Result<Self> {
        let (mut naming, mut has_repeats) = (Self::default(), false);
        for tableau in &dataset.tableaux {
            let outputs = distinct(tableau.candidates.iter().map(|labels| labels.output.as_str()));
            let (mut names, mut forms) = (Vec::new(), Vec::new());
            for (labels, output) in tableau.candidates.iter().zip(outputs) {
                let is_numbered = output != labels.output;
                let is_bare = output.contains(ARROW) || labels.overt.is_none() && !is_numbered;
                names.push(if is_bare { output.into() } else { joined(labels.heard(), &output) });
                forms.push(labels.heard().to_owned());
                has_repeats |= is_numbered;
            }
            naming.candidates.push(names);
            naming.forms.push(forms);
        }
        lost.note(has_repeats, "outputs that repeat in a tableau are numbered");

        let is_hidden = dataset.has_hidden_structure();
        let needs_inputs = is_hidden
            && !parses_match_overt_forms(dataset, false)
            && parses_match_overt_forms(dataset, true);
        naming.fits_the_data =
            !is_hidden || needs_inputs || parses_match_overt_forms(dataset, false);
        // Without data, outputs that repeat may be parses of one overt form, as in Jarosz's files.
        let may_hide =
            is_hidden || has_overt_forms(dataset) || has_repeats && dataset.data.is_empty();
        if needs_inputs || may_hide && naming.is_confusable() {
            let [open, close] = naming.enclose(needs_inputs.then_some(inputs))?;
            let with = if needs_inputs { ", each after its input" } else { "" };
            let loss = format!(
                "overt forms are put between {open} and {close}{with}, so that Praat finds only \
                 their own parses; write both of Praat's files from the same data"
            );
            lost.note(true, &loss);
        }
        Ok(naming)
    }

    /// Whether some candidate's name has another overt form than its own as a substring.
    fn is_confusable(&self) -> bool {
        let forms: HashSet<&[u8]> = self.forms.iter().flatten().map(String::as_bytes).collect();
        let mut lengths = BTreeSet::new();
        lengths.extend(forms.iter().map(|form| form.len()));
        let mut names = self.candidates.iter().flatten().zip(self.forms.iter().flatten());
        lengths.contains(&0)
            || names.any(|(name, own)| {
                let lengths = lengths.range(..=name.len());
                let mut parts = lengths.flat_map(|&length| name.as_bytes().windows(length));
                parts.any(|part| part != own.as_bytes() && forms.contains(part))
            })
    }

    /// Rewrites each overt form as `[form]`, or `[input][form]` with `inputs`. Returns the brackets used,
    /// which are the first of [`BRACKETS`] that occur in no name.
    fn enclose(&mut self, inputs: Option<&[Cow<'_, str>]>) -> Result<[char; 2]> {
        let is_free = |marks: &[char; 2]| {
            !self.candidates.iter().flatten().any(|name| name.contains(marks))
                && !inputs.into_iter().flatten().any(|input| input.contains(marks))
        };
        let [open, close] = BRACKETS.into_iter().find(is_free).ok_or_else(|| {
            let cause = "Praat would find one overt form within another";
            Error::input(cause, "take ⟦ and ⟧ out of the names, so that they can enclose the forms")
        })?;
        for (tableau, (names, forms)) in self.candidates.iter_mut().zip(&mut self.forms).enumerate()
        {
            let input =
                inputs.map_or(String::new(), |inputs| format!("{}{close}{open}", inputs[tableau]));
            for (name, form) in names.iter_mut().zip(forms) {
                *form = format!("{open}{input}{form}{close}");
                *name =
                    joined(form, name.split_once(ARROW).map_or(name, |(_, parse)| parse.trim()));
            }
        }
        Ok([open, close])
    }
}

fn joined(form: &str, parse: &str) -> String {
    format!("{form} {ARROW} {parse}")
}

/// Whether the parses of each datum are exactly the candidates that share its overt form: within its
/// own tableau if `by_input`, and otherwise across all tableaux.
fn parses_match_overt_forms(dataset: &Dataset, by_input: bool) -> bool {
    let key = |parse: Parse| (by_input.then_some(parse.tableau), dataset.candidate(parse).heard());
    let mut alike: HashMap<_, Vec<Parse>> = HashMap::default();
    for (tableau, labelled) in dataset.tableaux.iter().enumerate() {
        for parse in (0..labelled.candidates.len()).map(|candidate| Parse { tableau, candidate }) {
            alike.entry(key(parse)).or_default().push(parse);
        }
    }
    dataset.data.iter().all(|datum| alike[&key(datum.parses[0])] == datum.parses)
}
