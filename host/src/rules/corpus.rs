//! A table of words and heard forms, matched to the candidates that rules make.

use super::Compiled;
use super::paths;
use super::tableaux::about;
use crate::dataset::{Datum, Parse};
use crate::files::Observation;
use crate::{Dataset, Error, Result};
use foldhash::HashMap;
use indexmap::IndexMap;
use rankle::generate::{Edits, Generator, Heard, Word};
use rankle::structure::Example;
use rankle::structure::lattice::{Arc, Lattice};

/// The words of a table, and what was heard of each.
pub struct Corpus<'a> {
    pub(super) rules: &'a Compiled,
    /// Each word, as the table first spells it.
    pub(super) words: IndexMap<Word, String>,
    /// The lattice for each pair of a word's index and a heard form.
    pub(super) pairs: IndexMap<(usize, Word), Refined>,
    /// What was heard, in file order.
    pub tokens: Vec<Token>,
    /// The rows whose forms the rules cannot produce, each with the reason.
    pub unproducible: Vec<Error>,
    /// Whether the table has no words, so that each heard form is a possible input.
    pub lacks_inputs: bool,
}

/// One row of the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    /// The index of its word and form among those of the corpus.
    pub pair: usize,
    /// A count or a proportion, above zero.
    pub frequency: f64,
    /// Who said it.
    pub speaker: Option<String>,
}

/// A word's lattice, and the likelihoods that single out one form.
pub(super) struct Refined {
    arcs: Vec<Arc>,
    marks: Vec<u8>,
    pub likelihoods: Vec<f32>,
}

impl Refined {
    pub fn new(rules: &Compiled, word: &[u16], form: &[u16]) -> Result<Option<Self>> {
        let rules = rules.rules();
        let built = paths::in_enough(|mut memory| {
            let mut heard = Heard::carve(form.len(), &mut memory)?;
            heard.add(form, 0.0)?;
            let hearing = Edits::new(&rules, word).listen(&heard, &mut memory)?;
            let (arcs, mut row) = (hearing.lattice.arcs().to_vec(), vec![0.0; rules.constraints()]);
            let mut marks = Vec::with_capacity(arcs.len() * row.len());
            for arc in 0..arcs.len() as u32 {
                hearing.lattice.marks(&[arc], &mut row);
                marks.extend(row.iter().map(|&mark| mark as u8));
            }
            Ok(Self {
                arcs,
                marks,
                likelihoods: hearing.evidence.likelihoods().unwrap_or_default().to_vec(),
            })
        });
        match built? {
            Err(rankle::Error::NoMatch) => Ok(None),
            built => Ok(Some(built?)),
        }
    }

    pub fn lattice(&self) -> Lattice<'_> {
        Lattice::new(self.marks.len() / self.arcs.len(), &self.arcs, self.marks.as_slice())
            .expect("it is a copy of a lattice")
    }

    /// The final arcs of the paths that sound like the form.
    pub fn endings(&self) -> Vec<u32> {
        let lattice = self.lattice();
        let arcs = (0..).zip(self.arcs.iter().zip(&self.likelihoods));
        arcs.filter(|(_, (arc, fit))| lattice.is_final(arc) && **fit == 0.0)
            .map(|(index, _)| index)
            .collect()
    }
}

impl<'a> Corpus<'a> {
    /// Matches the rows of a table. A word that the rules cannot read is an error.
    pub fn new(rules: &'a Compiled, observations: &[Observation]) -> Result<Self> {
        let mut corpus = Self {
            rules,
            words: IndexMap::new(),
            pairs: IndexMap::new(),
            tokens: Vec::new(),
            unproducible: Vec::new(),
            lacks_inputs: observations.iter().all(|row| row.input.is_none()),
        };
        for row in observations {
            let placed = |mut error: Error| {
                error.place.line = row.line;
                error
            };
            if let Some(reason) = corpus.add(row).map_err(placed)? {
                corpus.unproducible.push(placed(reason));
            }
        }
        Ok(corpus)
    }

    /// Adds a row, or gives the reason why the rules cannot produce its form.
    fn add(&mut self, row: &Observation) -> Result<Option<Error>> {
        let text = row.input.as_ref().or(self.lacks_inputs.then_some(&row.form));
        let text = text
            .ok_or_else(|| Error::input("this row has no word", "write it, or delete the row"))?;
        let entry = self.words.entry(self.rules.word(text)?);
        let (index, word) = (entry.index(), entry.key().clone());
        entry.or_insert_with(|| text.clone());
        if row.frequency == 0.0 {
            return Ok(None);
        }
        let key = match self.rules.word(&row.form) {
            Ok(form) => (index, form),
            Err(error) => return Ok(Some(Error::input(error.cause, ""))),
        };
        let pair = match self.pairs.get_index_of(&key) {
            Some(pair) => pair,
            None => {
                match Refined::new(self.rules, &word, &key.1).map_err(|error| about(text, error))? {
                    Some(refined) => self.pairs.insert_full(key, refined).0,
                    None => {
                        return Ok(Some(Error::input(
                            format!("no edits make `{}` of `{text}`", row.form),
                            "",
                        )));
                    }
                }
            }
        };
        self.tokens.push(Token { pair, frequency: row.frequency, speaker: row.speaker.clone() });
        Ok(None)
    }

    /// How many constraints there are.
    pub fn constraints(&self) -> usize {
        self.rules.constraints.len()
    }

    /// The word with the most candidates, and how many it has, of those that were heard.
    pub fn largest(&self) -> Option<(&str, f64)> {
        let counts = self.pairs.iter().map(|((word, _), refined)| {
            (self.words[*word].as_str(), paths::count(&refined.lattice()))
        });
        counts.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The tableaux of the words, with at most `most` candidates each, and the data.
    pub fn dataset(&self, most: usize) -> Result<Dataset> {
        let mut dataset = self.rules.dataset();
        for word in self.words.values() {
            dataset.tableaux.push(self.rules.tableau(word, most)?.tableau);
        }
        self.observe(&mut dataset);
        Ok(dataset)
    }

    /// Gives the data to tableaux that are in the order of the words, and have every heard form.
    pub(super) fn observe(&self, dataset: &mut Dataset) {
        let mut parses = HashMap::<_, Vec<Parse>>::default();
        for (tableau, labelled) in dataset.tableaux.iter().enumerate() {
            for (candidate, labels) in labelled.candidates.iter().enumerate() {
                let key = ((!self.lacks_inputs).then_some(tableau), labels.heard());
                parses.entry(key).or_default().push(Parse { tableau, candidate });
            }
        }
        let forms: Vec<String> =
            self.pairs.keys().map(|(_, form)| self.rules.spell(form)).collect();
        let datum = |Token { pair, frequency, speaker }: &Token| {
            let ((word, _), _) = self.pairs.get_index(*pair)?;
            let parses =
                parses.get(&((!self.lacks_inputs).then_some(*word), forms[*pair].as_str()))?;
            Some(Datum { parses: parses.clone(), frequency: *frequency, speaker: speaker.clone() })
        };
        dataset.data = self.tokens.iter().filter_map(datum).collect();
    }
}
