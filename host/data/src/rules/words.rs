//! A table of words and heard forms, as a dataset whose candidates a generator makes.

use super::prosody::Detail;
use super::tableaux::about;
use super::{Compiled, form};
use crate::dataset::{FEW, Labelled, Loci, MOST_LISTED, Parse, Sounds, WordLattice};
use crate::files::Observation;
use crate::message::counted;
use crate::{Dataset, Error, Note, Result};
use foldhash::HashMap;
use indexmap::IndexMap;
use std::sync::Arc;

/// What a heard form needs if the rules build prosody.
const HOW_TO_MARK: &str = "put ˈ before the one syllable with the main stress and ˌ before any other that is stressed, \
                           and show syllable breaks or feet in all the forms or in none";

/// When any word needs a lattice, the other words are listed in full only if they have at most this many
/// candidates in total.
const MOST_BESIDE: f64 = 100_000.0;

/// A GEN for a table of words: compiled rules, or the syllable theory.
pub(super) trait CandidateSource {
    /// The constraints, with no tableaux yet.
    fn dataset(&self) -> Dataset;

    /// The input of `row`, or if it has none, an input derived from its form.
    fn input(&self, row: &Observation) -> String;

    /// The sounds of a form. Texts with equal sounds count as the same form.
    fn sounds(&self, text: &str) -> Result<Sounds>;

    /// The key by which inputs are compared.
    fn identity(&self, input: &str) -> Result<Sounds> {
        self.sounds(input)
    }

    /// The candidates of an input.
    fn candidates(&self, input: &str) -> Result<WordLattice>;

    /// Whether every candidate has the segments of its input, so that a heard form shows what that was.
    fn keeps_segments(&self) -> bool {
        false
    }

    /// The marks of any directional constraints, for all the `candidates` of `input` in their order.
    fn loci(&self, _input: &str, _candidates: &WordLattice) -> Result<Vec<Loci>> {
        Ok(Vec::new())
    }
}

/// Rules as the GEN of a table whose heard forms show this `detail`.
struct ByRules {
    rules: Arc<Compiled>,
    detail: Detail,
}

impl Compiled {
    /// Builds a dataset from `rows`, generating each word's candidates by these rules. The note lists forms
    /// that the rules cannot produce. If the rows give no inputs, each form is a possible input.
    pub fn with_data(&self, rows: &[Observation]) -> Result<(Dataset, Option<Note>)> {
        let detail = self.detail(rows.iter().map(|row| row.form.as_str()));
        let has_forms = rows.iter().any(|row| row.frequency > 0.0);
        let source = ByRules {
            rules: self.clone().into(),
            detail: if has_forms { detail } else { Detail::OVERT },
        };
        let (dataset, unmade) = observed(&source, rows)?;
        let reason = |row: &&Observation| {
            let (form, word) = (&row.form, row.input.as_ref().unwrap_or(&row.form));
            let unmade = match self.extensions.prosody {
                Some(_) => format!("no parse of `{word}` is heard as `{form}`"),
                None => format!("no edits make `{form}` of `{word}`"),
            };
            let cause = self.word(form).map_or_else(|error| error.cause, |_| unmade);
            format!("\n  {}", on_row(row, Error::input(cause, "")))
        };
        let reasons: String = unmade.iter().map(reason).collect();
        if dataset.data.is_empty() && !unmade.is_empty() {
            let cause = format!("the rules can produce no form that was heard:{reasons}");
            let mend = match self.rules().has_prosody() {
                true => HOW_TO_MARK,
                false => "give edits under [gen] that make the forms",
            };
            return Err(Error::input(cause, mend));
        }
        let count = counted(unmade.len(), "form", "forms");
        let reasons = if self.rules().has_prosody() {
            format!("{reasons}\n  {HOW_TO_MARK}")
        } else {
            reasons
        };
        let doubt =
            format!("the rules cannot produce {count}, which the result leaves out:{reasons}");
        let alone = "the rules have no [gen], so each word is its own only candidate and tells nothing \
                     about the weights; the command `phonotactics` weighs and reports such rules";
        let alone = self.markedness.as_ref().map(|_| Note::doubt(alone));
        Ok((dataset, (!unmade.is_empty()).then(|| Note::doubt(doubt)).or(alone)))
    }
}

impl Compiled {
    /// The input of `row`. Without one it is the form, less any marks of prosody.
    pub(super) fn input_of(&self, row: &Observation) -> String {
        let bare = || {
            self.extensions
                .prosody
                .as_ref()
                .and(self.word(&row.form).ok())
                .map(|word| self.spell(&word))
        };
        row.input.clone().or_else(bare).unwrap_or_else(|| row.form.clone())
    }
}

impl CandidateSource for ByRules {
    fn dataset(&self) -> Dataset {
        self.rules.dataset()
    }

    fn input(&self, row: &Observation) -> String {
        self.rules.input_of(row)
    }

    fn sounds(&self, text: &str) -> Result<Sounds> {
        self.rules.heard(text, self.detail)
    }

    /// Keeps variants and morpheme boundaries distinct, whereas `sounds` maps them to plain segments.
    fn identity(&self, input: &str) -> Result<Sounds> {
        Ok(self.rules.input(input)?.iter().map(|&segment| segment.into()).collect())
    }

    fn candidates(&self, input: &str) -> Result<WordLattice> {
        let (rules, detail) = (self.rules.clone(), self.detail);
        let lattice = rules.lattice(&rules.word(input)?)?;
        let sounds = form::sounds_of_arcs(&lattice, detail);
        Ok(WordLattice::new(lattice, sounds, move |lattice, paths| {
            rules.label(lattice, paths, detail)
        }))
    }

    fn keeps_segments(&self) -> bool {
        self.rules.extensions.keeps_segments
    }

    fn loci(&self, input: &str, candidates: &WordLattice) -> Result<Vec<Loci>> {
        let (extensions, lattice) = (&self.rules.extensions, &candidates.lattice().view());
        if extensions.directional.is_empty() {
            return Ok(Vec::new());
        }
        Ok(extensions.loci(&self.rules.word(input)?, lattice, &extensions.all_directed(lattice)?))
    }
}

pub(super) fn on_row(row: &Observation, mut error: Error) -> Error {
    error.place.line = row.line;
    error
}

/// An input of the table.
struct InputWord {
    /// Its spelling in the first row that has it.
    text: String,
    candidates: WordLattice,
}

/// An observation as (index of its input, if the table gives inputs; its overt form).
type Heard = (Option<usize>, Sounds);

/// Builds the dataset for `rows`. Also returns the rows whose form matches no generated candidate.
pub(super) fn observed<'a>(
    source: &dyn CandidateSource,
    rows: &'a [Observation],
) -> Result<(Dataset, Vec<&'a Observation>)> {
    let lacks_inputs = rows.iter().all(|row| row.input.is_none()) && !source.keeps_segments();
    let (mut inputs, mut tokens) = (IndexMap::<Sounds, InputWord>::new(), Vec::new());
    for row in rows {
        let input = add_input(source, row, lacks_inputs, &mut inputs);
        let input = Some(input.map_err(|error| on_row(row, error))?).filter(|_| !lacks_inputs);
        if row.frequency > 0.0 {
            tokens.push((row, source.sounds(&row.form).ok().map(|form| (input, form))));
        }
    }
    if lacks_inputs {
        // Sort, so that the result does not depend on the order of the rows.
        inputs.sort_keys();
    }
    let mut forms = HashMap::<Option<usize>, IndexMap<Sounds, Vec<Parse>>>::default();
    for (input, form) in tokens.iter().filter_map(|(_, heard)| heard.clone()) {
        forms.entry(input).or_default().entry(form).or_default();
    }
    forms.values_mut().for_each(IndexMap::sort_keys);

    let most = most_listed(inputs.values().map(|input| input.candidates.count()), lacks_inputs);
    let mut dataset = source.dataset();
    for (index, input) in inputs.into_values().enumerate() {
        let own = forms.entry(Some(index).filter(|_| !lacks_inputs)).or_default();
        let text = input.text.clone();
        let tableau = source.loci(&text, &input.candidates).and_then(|loci| {
            list(input, index, if loci.is_empty() { most } else { usize::MAX }, own)?
                .with_loci(loci)
        });
        let mut tableau = tableau.map_err(|error| about(&text, error))?;
        tableau.is_supposed = lacks_inputs;
        dataset.tableaux.push(tableau);
    }
    let mut unmade = Vec::new();
    for (row, heard) in tokens {
        let parses =
            heard.map_or_else(Vec::new, |(input, form): Heard| forms[&input][&form].clone());
        match parses.is_empty() {
            true => unmade.push(row),
            false => dataset.data.push(row.datum(parses)),
        }
    }
    Ok((dataset, unmade))
}

/// The index of a row's input, which is added if it is new.
fn add_input(
    source: &dyn CandidateSource,
    row: &Observation,
    lacks_inputs: bool,
    inputs: &mut IndexMap<Sounds, InputWord>,
) -> Result<usize> {
    if row.input.is_none() && !lacks_inputs && !source.keeps_segments() {
        return Err(Error::input("this row has no word", "write it, or delete the row"));
    }
    let text = source.input(row);
    let sounds = source.identity(&text)?;
    if let Some(index) = inputs.get_index_of(&sounds) {
        return Ok(index);
    }
    let candidates = source.candidates(&text).map_err(|error| about(&text, error))?;
    Ok(inputs.insert_full(sounds, InputWord { text, candidates }).0)
}

/// The threshold for listing a word's candidates in full. `counts` has each word's number of candidates.
fn most_listed(counts: impl Iterator<Item = f64> + Clone, lacks_inputs: bool) -> usize {
    let is_small = |count: &f64| *count <= MOST_LISTED as f64;
    match counts.clone().all(|count| is_small(&count)) {
        true => MOST_LISTED,
        // The likelihood needs a form's possible inputs to be all tableaux or all lattices, so list none in
        // full.
        false if lacks_inputs => 0,
        false if counts.filter(is_small).sum::<f64>() <= MOST_BESIDE => MOST_LISTED,
        false => FEW,
    }
}

/// Builds tableau number `index`, and appends to `forms[f]` its candidates whose overt form is f.
fn list(
    InputWord { text, mut candidates }: InputWord,
    index: usize,
    most: usize,
    forms: &mut IndexMap<Sounds, Vec<Parse>>,
) -> Result<Labelled> {
    let is_small = candidates.count() <= most as f64;
    if is_small {
        candidates.list_all();
    } else {
        candidates.list_contenders()?;
        forms.keys().try_for_each(|form| candidates.list_heard(form))?;
    }
    for (form, listed) in candidates.forms() {
        if let Some(parses) = forms.get_mut(form) {
            parses.extend(listed.iter().map(|&candidate| Parse { tableau: index, candidate }));
        }
    }
    Labelled::generated(text, candidates, !is_small)
}
