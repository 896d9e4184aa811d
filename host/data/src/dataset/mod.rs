//! A linguist's file in memory: constraints, tableaux, and what was observed.

mod lattice;
mod loci;
pub mod paths;
mod prior;
mod utterance;
mod word;

pub use lattice::LatticeBuf;
pub use loci::Loci;
pub use utterance::Utterance;
pub(crate) use word::FEW;
pub use word::{ConditionedLatticeBuf, MOST_LISTED, Sounds, WordLattice};

pub use prior::Prior;

use crate::text::quoted;
use crate::{Error, Note, Result};
use rankle::structure::{Shape, Structure};
use rankle::tableau::Marks;
use rankle::{Grammar, Tableau, Theory};
use std::borrow::Cow;
use std::sync::Arc;

/// How many of a grammar's likeliest candidates [`Dataset::list_likeliest`] lists.
const LIKELIEST: usize = 5;

/// Constraints, tableaux and data, whatever format they came in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// The constraints, in file order.
    pub constraints: Vec<Constraint>,
    /// The tableaux, in file order. Two may have the same input.
    pub tableaux: Vec<Labelled>,
    /// What was observed, in file order. Every frequency is above zero.
    pub data: Vec<Datum>,
    /// The grammar that the file holds, if it holds one.
    pub stored: Option<StoredGrammar>,
}

/// A constraint's names and kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraint {
    /// Its name.
    pub name: String,
    /// A shorter name, if the file gives one that differs.
    pub abbreviation: Option<String>,
    /// Whether it is a faithfulness constraint. Known only if rules or the syllable theory define it.
    pub is_faithful: Option<bool>,
}

/// A tableau with its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    /// The input.
    pub input: String,
    /// The candidates that are listed. There is at least one.
    pub candidates: Vec<Candidate>,
    /// Whether this input is only hypothesised from an observed form, because the data give no inputs.
    pub is_supposed: bool,
    marks: MarkStorage,
    lattice: Option<Arc<WordLattice>>,
    loci: Vec<Loci>,
}

#[derive(Clone, Debug, PartialEq)]
enum MarkStorage {
    Counts(Vec<u8>),
    Reals(Vec<f32>),
}

/// A candidate's labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidate {
    /// The output, with any hidden structure.
    pub output: String,
    /// The overt form, which is `output` without its hidden structure. `None` if it has none.
    pub overt: Option<String>,
}

/// A form that was observed, and how often.
#[derive(Clone, Debug, PartialEq)]
pub struct Datum {
    /// The candidates consistent with this form, in file order. There are several only if the form has hidden
    /// structure or its input is unknown.
    pub parses: Vec<Parse>,
    /// How often the form was observed, as a count or a proportion.
    pub frequency: f64,
    /// Who said it.
    pub speaker: Option<String>,
    /// The word or stimulus, if the file has a column for it.
    pub item: Option<String>,
}

/// One candidate of one tableau.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Parse {
    /// The index of the tableau.
    pub tableau: usize,
    /// The index of the candidate in it.
    pub candidate: usize,
}

/// A grammar as a file holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredGrammar {
    /// The theory (OT, HG, MaxEnt, …) that turns `values` into a choice of winner.
    pub theory: Theory,
    /// Each constraint's weight or ranking value.
    pub values: Vec<f32>,
    /// The evaluation noise, if the file gives one.
    pub noise: Option<f32>,
    /// A plasticity factor for each constraint, or none if all are 1.
    pub factors: Vec<f32>,
    /// The rate of weight decay (Praat's "leak"): how strongly learning shrinks `values` toward 0.
    pub leak: f32,
    /// The fixed rankings: the indices of a higher and of a lower constraint.
    pub fixed: Vec<[u32; 2]>,
}

impl Candidate {
    /// The overt form (what a listener hears): `overt` if set, and otherwise `output`.
    pub fn heard(&self) -> &str {
        self.overt.as_deref().unwrap_or(&self.output)
    }
}

impl Labelled {
    /// A tableau from row-major marks. They are stored as bytes if all are integers from 0 to 255.
    pub fn new(input: String, candidates: Vec<Candidate>, marks: &[f32]) -> Result<Self> {
        let constraints = marks.len().checked_div(candidates.len()).unwrap_or(0);
        rankle::error::ensure(
            Tableau::new(constraints, marks)?.candidates() == candidates.len(),
            rankle::Error::BadShape,
        )?;
        let counts: Option<Vec<u8>> = marks
            .iter()
            .map(|&mark| (f32::from(mark as u8) == mark).then_some(mark as u8))
            .collect();
        let marks = counts.map_or_else(|| MarkStorage::Reals(marks.to_vec()), MarkStorage::Counts);
        Ok(Self { input, candidates, is_supposed: false, marks, lattice: None, loci: Vec::new() })
    }

    /// The tableau of the candidates that `word` lists. With `keeps`, it also keeps the lattice of all
    /// candidates.
    pub(crate) fn generated(input: String, word: WordLattice, keeps: bool) -> Result<Self> {
        let (candidates, marks) = word.rows();
        Ok(Self { lattice: keeps.then(|| word.into()), ..Self::new(input, candidates, &marks)? })
    }

    /// This tableau, with the ranks of `loci` as the marks of its directional constraints.
    pub(crate) fn with_loci(self, loci: Vec<Loci>) -> Result<Self> {
        if loci.is_empty() {
            return Ok(self);
        }
        let (view, mut marks) = (self.view(), Vec::from_iter(self.view().cells().iter()));
        for Loci { constraint, ranks, .. } in &loci {
            let column = marks.iter_mut().skip(*constraint).step_by(view.constraints());
            column.zip(ranks).for_each(|(mark, &rank)| *mark = rank as f32);
        }
        Ok(Self { loci, ..Self::new(self.input, self.candidates, &marks)? })
    }

    /// Where the marks of each directional constraint are.
    pub fn loci(&self) -> &[Loci] {
        &self.loci
    }

    /// Where the marks of `constraint` are, if it is directional.
    pub fn loci_of(&self, constraint: usize) -> Option<&Loci> {
        self.loci.iter().find(|own| own.constraint == constraint)
    }

    /// The lattice of all candidates. `None` if `candidates` already lists them all.
    pub fn lattice(&self) -> Option<&WordLattice> {
        self.lattice.as_deref()
    }

    /// The lattice, if a candidate that is not listed may win under `theory`.
    pub fn lattice_under(&self, theory: Theory) -> Option<&WordLattice> {
        self.lattice().filter(|word| theory != Theory::Ot || !word.has_contenders())
    }

    /// How many candidates are not listed.
    pub fn unlisted(&self) -> f64 {
        self.lattice().map_or(0.0, |word| word.count() - self.candidates.len() as f64)
    }

    fn restricted(&self, kept: &[usize]) -> Result<Self> {
        let view = self.view();
        let row = |candidate| kept.iter().map(move |&constraint| view.mark(candidate, constraint));
        let marks: Vec<f32> = (0..view.candidates()).flat_map(row).collect();
        let renumbered = |own: &Loci| {
            Some(Loci {
                constraint: kept.iter().position(|&at| at == own.constraint)?,
                ..own.clone()
            })
        };
        Ok(Self {
            is_supposed: self.is_supposed,
            loci: self.loci.iter().filter_map(renumbered).collect(),
            lattice: self.lattice().map(|word| word.restricted(kept).into()),
            ..Self::new(self.input.clone(), self.candidates.clone(), &marks)?
        })
    }

    /// Borrows this as the core's [`Tableau`]. Each call validates any `f32` marks, so reuse the result.
    pub fn view(&self) -> Tableau<'_> {
        let marks: Marks<'_> = match &self.marks {
            MarkStorage::Counts(counts) => counts.as_slice().into(),
            MarkStorage::Reals(reals) => reals.as_slice().into(),
        };
        Tableau::new(marks.len() / self.candidates.len(), marks).expect("`new` checked the marks")
    }
}

impl Datum {
    /// An observation of exactly one candidate, with no speaker or item.
    pub fn of(tableau: usize, candidate: usize, frequency: f64) -> Self {
        Self { parses: vec![Parse { tableau, candidate }], frequency, speaker: None, item: None }
    }

    /// Its first parse in each tableau that has any.
    pub fn first_parses(&self) -> impl Iterator<Item = Parse> {
        self.parses.chunk_by(|a, b| a.tableau == b.tableau).map(|parses| parses[0])
    }

    /// The index of the tableau that holds all the parses, or `None` if they span several.
    pub fn tableau(&self) -> Option<usize> {
        let first = self.parses.first()?.tableau;
        self.parses.iter().all(|parse| parse.tableau == first).then_some(first)
    }
}

impl Dataset {
    /// The names of the constraints with these indices.
    pub fn names_of(&self, constraints: &[usize]) -> Vec<String> {
        constraints.iter().map(|&index| self.constraints[index].name.clone()).collect()
    }

    /// Each tableau as a [`rankle::Prepared`] for fast evaluation under `theory`, with its cache in
    /// `memory`.
    pub fn prepare<'a>(
        &'a self,
        theory: rankle::Theory,
        memory: &'a mut Vec<u32>,
    ) -> Result<Vec<rankle::Prepared<'a>>> {
        let words =
            |candidates: usize| rankle::Prepared::words(self.constraints.len(), candidates, theory);
        *memory =
            vec![0; self.tableaux.iter().map(|tableau| words(tableau.candidates.len())).sum()];
        let mut memory = memory.as_mut_slice();
        let prepared = self.tableaux.iter().map(|tableau| {
            let own = memory.split_off_mut(..words(tableau.candidates.len())).unwrap_or_default();
            Ok(rankle::Prepared::new(tableau.view(), theory, own)?)
        });
        prepared.collect()
    }

    /// The names of the constraints.
    pub fn names(&self) -> Vec<&str> {
        self.constraints.iter().map(|constraint| constraint.name.as_str()).collect()
    }

    /// The index of the constraint that has this name or abbreviation.
    pub fn find_constraint(&self, name: &str) -> Option<usize> {
        let abbreviated = || {
            self.constraints
                .iter()
                .position(|constraint| constraint.abbreviation.as_deref() == Some(name))
        };
        self.constraints.iter().position(|constraint| constraint.name == name).or_else(abbreviated)
    }

    /// The labels of one candidate.
    pub fn candidate(&self, parse: Parse) -> &Candidate {
        &self.tableaux[parse.tableau].candidates[parse.candidate]
    }

    /// The shape of the largest tableau.
    pub fn shape(&self) -> Shape {
        let most = self.tableaux.iter().map(|tableau| tableau.candidates.len()).max();
        Shape::list(self.constraints.len(), most.unwrap_or(0))
    }

    /// A note naming the first tableau without observations, if any. Such tableaux do not affect learning.
    pub fn unobserved(&self) -> Option<Note> {
        let mut is_observed = vec![false; self.tableaux.len()];
        let parses = self.data.iter().flat_map(|datum| &datum.parses);
        parses.for_each(|parse| is_observed[parse.tableau] = true);
        let tableaux = self.tableaux.iter().zip(is_observed);
        let mut lacking = tableaux.filter(|(tableau, is)| !is && !tableau.is_supposed);
        let first = quoted(&lacking.next()?.0.input);
        Some(Note::remark(match lacking.count() {
            0 => format!(
                "the tableau of {first} has no winner marked or observed, so it has no bearing on the grammar"
            ),
            more => format!(
                "{} tableaux have no winner marked or observed, so they have no bearing on the grammar; the first is that of {first}",
                more + 1
            ),
        }))
    }

    /// Fails unless something was observed.
    pub fn require_data(&self) -> Result<()> {
        if self.data.is_empty() {
            let mend = "mark each winner with ☞ or a frequency above 0, or name a file of data with <option:observed>";
            return Err(Error::input(
                "no candidate was observed, so there is nothing to learn from",
                mend,
            ));
        }
        Ok(())
    }

    /// Fails if `theory` weighs the constraints and one is directional, since that has no number of marks to weigh.
    pub fn require_countable(&self, theory: Theory) -> Result<()> {
        let Some(loci) = self.tableaux.first().and_then(|first| first.loci.first()) else {
            return Ok(());
        };
        let name = quoted(&self.constraints[loci.constraint].name);
        let cause = format!("{name} has a `direction`, so it can be ranked but not weighted");
        if theory == Theory::Ot {
            Ok(())
        } else {
            Err(Error::input(cause, "use a ranking, or leave out the direction"))
        }
    }

    /// Whether every tableau lists all its candidates.
    pub fn is_listed(&self) -> bool {
        self.tableaux.iter().all(|tableau| tableau.lattice.is_none())
    }

    /// Whether some candidate that is not listed may win under `theory`.
    pub fn needs_lattices(&self, theory: Theory) -> bool {
        self.tableaux.iter().any(|tableau| tableau.lattice_under(theory).is_some())
    }

    /// Fails unless every tableau lists all its candidates. `who` names the learner or command that needs
    /// them.
    pub fn require_listed(&self, who: &str) -> Result<()> {
        let words = self.tableaux.iter().filter_map(|each| Some((each, each.lattice()?.count())));
        let Some((largest, _)) = words.max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(()) };
        let word = quoted(&largest.input);
        Err(Error::input(
            format!("{who} needs every candidate listed, and {word} has more than {MOST_LISTED}"),
            "set `most-edits` in the rules, or leave out the longest words",
        ))
    }

    /// Fails unless every tableau lists all its contenders, the candidates that are not harmonically
    /// bounded. Results about rankings or positive weights then hold for the unlisted candidates too.
    pub fn require_contenders(&self) -> Result<()> {
        let lacks = |tableau: &&Labelled| tableau.lattice_under(Theory::Ot).is_some();
        let Some(tableau) = self.tableaux.iter().find(lacks) else { return Ok(()) };
        let word = quoted(&tableau.input);
        Err(Error::input(
            format!("{word} has too many candidates that may win: the limit is {MOST_LISTED}"),
            "set `most-edits` in the rules, or leave out the longest words",
        ))
    }

    /// Adds the best candidates under `grammar` to each tableau that lists only some of its candidates.
    pub fn list_likeliest(&mut self, grammar: &Grammar<'_>) -> Result<()> {
        for tableau in &mut self.tableaux {
            let Some(mut word) = tableau.lattice().cloned() else { continue };
            let lattice = word.lattice().view();
            let shape = paths::shape(&lattice);
            let (mut best, mut scores) = (vec![0; shape.longest], vec![0.0; shape.parts]);
            let len = grammar.best(
                &lattice,
                &mut best,
                &mut paths::memory(Grammar::scratch_words(shape))?,
            )?;
            let mut likeliest = vec![best[..len].to_vec()];
            if grammar.theory().floor().is_some() {
                lattice.score(grammar.values(), &mut scores);
                likeliest.extend(paths::best(&lattice, &scores, LIKELIEST)?);
            }
            word.list_unheard(likeliest);
            let longer = Labelled::generated(tableau.input.clone(), word, true)?;
            *tableau = Labelled { is_supposed: tableau.is_supposed, ..longer };
        }
        Ok(())
    }

    /// A copy with only the constraints whose indices are in `kept`, in that order, and no stored grammar.
    pub fn restricted(&self, kept: &[usize]) -> Result<Self> {
        if kept.is_empty() || kept.iter().any(|&constraint| constraint >= self.constraints.len()) {
            return Err(Error::usage("that leaves no constraint of the file", "keep at least one"));
        }
        Ok(Self {
            constraints: kept.iter().map(|&index| self.constraints[index].clone()).collect(),
            tableaux: self
                .tableaux
                .iter()
                .map(|each| each.restricted(kept))
                .collect::<Result<_>>()?,
            data: self.data.clone(),
            stored: None,
        })
    }

    /// Drops each parse that another parse of its form harmonically bounds, and all but one of tied parses.
    /// Under OT a form still wins under the same rankings. Do not use it for MaxEnt, which sums over parses.
    pub fn with_best_parses(&self) -> Cow<'_, Self> {
        if !self.has_hidden_structure() {
            return Cow::Borrowed(self);
        }
        let views: Vec<Tableau<'_>> = self.tableaux.iter().map(Labelled::view).collect();
        let is_no_worse = |a: &Parse, b: &Parse| {
            let row = |parse: &Parse| views[parse.tableau].row(parse.candidate).iter();
            a.tableau == b.tableau && row(a).zip(row(b)).all(|(a, b)| a <= b)
        };
        let mut best = self.clone();
        for datum in &mut best.data {
            for parse in std::mem::take(&mut datum.parses) {
                if !datum.parses.iter().any(|kept| is_no_worse(kept, &parse)) {
                    datum.parses.retain(|kept| !is_no_worse(&parse, kept));
                    datum.parses.push(parse);
                }
            }
        }
        Cow::Owned(best)
    }

    /// Whether the frequencies are counts rather than proportions: each is within 0.01 of a positive integer.
    pub fn has_counts(&self) -> bool {
        let is_count =
            |frequency: f64| frequency > 0.5 && (frequency - frequency.round()).abs() < 0.01;
        self.data.iter().all(|datum| is_count(datum.frequency))
    }

    /// Whether some observed form may have come from several inputs.
    pub fn has_shared_forms(&self) -> bool {
        self.data.iter().any(|datum| datum.tableau().is_none())
    }

    /// Whether inputs are latent: a form fits several tableaux, or an input was hypothesised from a form.
    pub fn lacks_inputs(&self) -> bool {
        self.has_shared_forms() || self.tableaux.iter().any(|tableau| tableau.is_supposed)
    }

    /// The prior P(input) of an observation: 1 if inputs are given, and otherwise 1 / number of tableaux.
    pub fn input_probability(&self) -> f64 {
        if self.lacks_inputs() { 1.0 / self.tableaux.len() as f64 } else { 1.0 }
    }

    /// An array indexed `[tableau][candidate]`, with every entry set to `fill`.
    pub fn per_candidate<T: Clone>(&self, fill: T) -> Vec<Vec<T>> {
        self.tableaux.iter().map(|tableau| vec![fill.clone(); tableau.candidates.len()]).collect()
    }

    /// The frequency of each candidate, over all speakers. An overt form counts once, on the first
    /// of its parses.
    pub fn frequencies(&self) -> Vec<Vec<f64>> {
        let mut frequencies = self.per_candidate(0.0);
        for datum in &self.data {
            frequencies[datum.parses[0].tableau][datum.parses[0].candidate] += datum.frequency;
        }
        frequencies
    }

    /// Whether any observed form has more than one parse (matching candidate).
    pub fn has_hidden_structure(&self) -> bool {
        self.data.iter().any(|datum| datum.parses.len() > 1)
    }

    /// Whether the data show free variation: some tableau has more than one observed form. Identical
    /// tableaux, such as one for each trial, count as one.
    pub fn varies(&self) -> bool {
        let mut winners = foldhash::HashMap::default();
        self.tableaux.iter().zip(self.frequencies()).any(|(tableau, frequencies)| {
            let (view, candidates) = (tableau.view(), 0..frequencies.len());
            let row =
                |index: usize| (&tableau.candidates[index].output, view.row(index).as_bytes());
            let mut rows: Vec<_> = candidates.clone().map(row).collect();
            rows.sort_unstable();
            let winner = winners.entry((&tableau.input, rows)).or_insert(None);
            let mut heard = candidates.filter(|&index| frequencies[index] > 0.0).map(row);
            heard.any(|heard| *winner.get_or_insert(heard) != heard)
        })
    }
}
