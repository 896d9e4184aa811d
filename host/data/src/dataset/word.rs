//! All the candidates of a word, and the few of them that its tableau lists.

use super::paths::{self, Path};
use super::{Candidate, LatticeBuf};
use crate::Order;
use crate::Result;
use indexmap::{IndexMap, IndexSet};
use rankle::structure::lattice::{Arc, Lattice};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::OnceLock;

/// The most candidates of a word that are all listed, and the most contenders of a larger word.
pub const MOST_LISTED: usize = 2000;
/// How many candidates with the fewest marks a larger word lists, and how many parses of a form.
pub(crate) const FEW: usize = 20;

/// An overt form, as a number for each sound.
pub type Sounds = Vec<u32>;

type Name = dyn Fn(&Lattice<'_>, &[Path]) -> Vec<Candidate> + Send + Sync;

/// A function that gives each path its printed candidate.
#[derive(Clone)]
struct Namer(std::sync::Arc<Name>);

impl fmt::Debug for Namer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Namer")
    }
}

/// Functions cannot be compared. The tableau that holds this one compares the candidates that it made.
impl PartialEq for Namer {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The candidates of a word, as the paths of a lattice.
#[derive(Clone, Debug, PartialEq)]
pub struct WordLattice {
    lattice: LatticeBuf,
    /// The output sounds of each arc.
    sounds: Vec<Sounds>,
    /// A one-hash Bloom filter of all those sounds, which rejects most forms of other words at once.
    sound_mask: u128,
    namer: Namer,
    /// How many paths there are.
    count: f64,
    /// The path of each listed candidate.
    listed: IndexSet<Path>,
    /// The indices of the listed candidates, by overt form.
    forms: IndexMap<Sounds, Vec<usize>>,
    /// The forms that were heard.
    heard: IndexMap<Sounds, HeardForm>,
    /// Whether every contender (a candidate that no other harmonically bounds) is listed.
    has_contenders: bool,
}

/// A form that was heard.
#[derive(Clone, Debug, PartialEq)]
struct HeardForm {
    /// All its parses, if it has several.
    parses: Option<LatticeBuf>,
    /// The whole lattice, with its states split so that the final arcs tell this form from all others.
    /// It is built when an online learner first needs it.
    hearing: OnceLock<ConditionedLatticeBuf>,
}

/// A word's lattice, with its states split so that each final arc tells whether its paths spell one form.
#[derive(Clone, Debug, PartialEq)]
pub struct ConditionedLatticeBuf {
    /// The paths.
    pub lattice: LatticeBuf,
    /// A log likelihood for each arc: minus infinity on the final arcs of other forms, and 0 elsewhere.
    pub likelihoods: Vec<f32>,
    /// The last arcs of the paths that sound like the form.
    pub endings: Vec<u32>,
}

/// An arc of the product of a word's lattice and the automaton of one form.
struct Step {
    arc: Arc,
    /// The arc of the word's lattice that it copies.
    origin: u32,
    /// Whether it ends a path that sounds like the form.
    is_ending: bool,
}

impl WordLattice {
    /// A word with no listed candidates yet. `sounds` has the output sounds of each arc.
    pub fn new(
        lattice: LatticeBuf,
        sounds: Vec<Sounds>,
        name: impl Fn(&Lattice<'_>, &[Path]) -> Vec<Candidate> + Send + Sync + 'static,
    ) -> Self {
        Self {
            count: paths::count(&lattice.view()),
            sound_mask: sound_mask(sounds.iter().flatten()),
            lattice,
            sounds,
            namer: Namer(std::sync::Arc::new(name)),
            listed: IndexSet::new(),
            forms: IndexMap::new(),
            heard: IndexMap::new(),
            has_contenders: false,
        }
    }

    /// All the candidates.
    pub fn lattice(&self) -> &LatticeBuf {
        &self.lattice
    }

    /// How many candidates there are.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// Whether every contender (a candidate that no other harmonically bounds) is listed.
    pub fn has_contenders(&self) -> bool {
        self.has_contenders
    }

    /// The arcs of a listed candidate.
    pub fn path(&self, candidate: usize) -> &[u32] {
        &self.listed[candidate]
    }

    /// The overt form of a path.
    pub fn sound(&self, path: &[u32]) -> Sounds {
        path.iter().flat_map(|&arc| &self.sounds[arc as usize]).copied().collect()
    }

    /// The indices of the listed candidates, by overt form.
    pub fn forms(&self) -> &IndexMap<Sounds, Vec<usize>> {
        &self.forms
    }

    /// All the parses of the heard form that `candidate` sounds like, if there are several.
    pub fn parses_like(&self, candidate: usize) -> Option<&LatticeBuf> {
        self.heard[&self.sound(self.path(candidate))].parses.as_ref()
    }

    /// [`WordLattice::hearing`], cached. The form of `candidate` must be one that was heard.
    pub(super) fn heard_like(&self, candidate: usize) -> &ConditionedLatticeBuf {
        self.heard[&self.sound(self.path(candidate))]
            .hearing
            .get_or_init(|| self.hearing(candidate))
    }

    /// The labels of the listed candidates, and a row of marks for each.
    pub(super) fn rows(&self) -> (Vec<Candidate>, Vec<f32>) {
        let (lattice, listed) = (self.lattice.view(), Vec::from_iter(self.listed.iter().cloned()));
        let marks = listed.iter().flat_map(|path| paths::marks(&lattice, path)).collect();
        (self.namer.0(&lattice, &listed), marks)
    }

    /// The same word under only the constraints `kept`. An unlisted candidate is still no better
    /// than some listed one, but may tie with it.
    pub(super) fn restricted(&self, kept: &[usize]) -> Self {
        let mut narrow = Self { lattice: self.lattice.restricted(kept), ..self.clone() };
        for heard in narrow.heard.values_mut() {
            let parses = heard.parses.as_ref().map(|parses| parses.restricted(kept));
            *heard = HeardForm { parses, hearing: OnceLock::new() };
        }
        let is_reordered = kept.len() == paths::shape(&self.lattice.view()).weights;
        Self { has_contenders: self.has_contenders && is_reordered, ..narrow }
    }

    fn list(&mut self, paths: impl IntoIterator<Item = Path>) {
        for path in paths {
            let (sound, (candidate, is_new)) = (self.sound(&path), self.listed.insert_full(path));
            if is_new {
                self.forms.entry(sound).or_default().push(candidate);
            }
        }
    }

    /// Lists every candidate.
    pub(crate) fn list_all(&mut self) {
        self.list(paths::all(&self.lattice.view()));
        self.has_contenders = true;
    }

    /// Lists the contenders, unless they are too many, and a few with the fewest marks.
    pub(crate) fn list_contenders(&mut self) -> Result<()> {
        let lattice = self.lattice.view();
        let contenders = paths::contenders(&lattice, MOST_LISTED);
        self.has_contenders = contenders.is_some();
        let mut chosen = paths::least_marked(&lattice, FEW)?;
        chosen.extend(contenders.into_iter().flatten());
        chosen.order();
        self.list(chosen);
        Ok(())
    }

    /// Lists the parses of a form that was heard, if it has any: all, or a few of the best.
    pub(crate) fn list_heard(&mut self, form: &[u32]) -> Result<()> {
        let Some((parses, origins)) = self.parses(form) else { return Ok(()) };
        let (chosen, _) = paths::choose(&parses.view(), FEW)?;
        let parses = (chosen.len() > 1).then_some(parses);
        self.heard.insert(form.to_vec(), HeardForm { parses, hearing: OnceLock::new() });
        self.list(
            chosen.iter().map(|path| path.iter().map(|&arc| origins[arc as usize]).collect()),
        );
        Ok(())
    }

    /// Lists `paths`, except for parses of a heard form: the data already refer to all its listed parses.
    pub(super) fn list_unheard(&mut self, mut paths: Vec<Path>) {
        paths.retain(|path| !self.heard.contains_key(&self.sound(path)));
        self.list(paths);
    }

    /// The sublattice of the paths that spell `form`, if any do, and the index of each of its arcs
    /// in the word's lattice.
    pub fn parses(&self, form: &[u32]) -> Option<(LatticeBuf, Vec<u32>)> {
        if sound_mask(form) & !self.sound_mask != 0 {
            return None;
        }
        let mut steps = self.intersect(form, false);
        let mut leads_on = BTreeSet::from([steps.iter().find(|step| step.is_ending)?.arc.to]);
        for Step { arc, .. } in steps.iter().rev() {
            if leads_on.contains(&arc.to) {
                leads_on.insert(arc.from);
            }
        }
        steps.retain(|step| leads_on.contains(&step.arc.to));
        Some(self.assemble(&steps))
    }

    /// All the paths, with the evidence for hearing the overt form of a listed candidate.
    pub fn hearing(&self, candidate: usize) -> ConditionedLatticeBuf {
        let steps = self.intersect(&self.sound(self.path(candidate)), true);
        let lattice = self.assemble(&steps).0;
        let view = lattice.view();
        let likelihood = |step: &Step| match view.is_final(&step.arc) && !step.is_ending {
            true => f32::NEG_INFINITY,
            false => 0.0,
        };
        ConditionedLatticeBuf {
            likelihoods: steps.iter().map(likelihood).collect(),
            endings: (0..).zip(&steps).filter(|(_, step)| step.is_ending).map(|(i, _)| i).collect(),
            lattice,
        }
    }

    fn assemble(&self, steps: &[Step]) -> (LatticeBuf, Vec<u32>) {
        let (arcs, origins): (_, Vec<u32>) =
            steps.iter().map(|step| (step.arc, step.origin)).unzip();
        (self.lattice.rearranged(arcs, &origins), origins)
    }

    /// The arcs of the product of the lattice and `form`, whose states are (lattice state, sounds
    /// of `form` matched so far). A path that departs from `form` is dropped, or goes to a sink if
    /// `keeps_strays`.
    fn intersect(&self, form: &[u32], keeps_strays: bool) -> Vec<Step> {
        const STRAYED: usize = usize::MAX;
        let arcs = self.lattice.arcs();
        let end = arcs.iter().map(|arc| arc.to).max().expect("a lattice has an arc");
        // States leave this queue in sorted order, which is topological, and are numbered in that order.
        let (mut waiting, mut states, mut steps) =
            (BTreeSet::from([(0, 0)]), Vec::new(), Vec::new());
        while let Some((state, heard)) = waiting.pop_first() {
            let first = arcs.partition_point(|arc| arc.from < state);
            for origin in (first..arcs.len()).take_while(|&index| arcs[index].from == state) {
                let (arc, sounds) = (arcs[origin], &self.sounds[origin]);
                let fits = form.get(heard..).is_some_and(|rest| rest.starts_with(sounds));
                let after = if fits { heard + sounds.len() } else { STRAYED };
                let is_ending = arc.to == end && after == form.len();
                if keeps_strays || is_ending || fits && arc.to != end {
                    let target = (arc.to, if arc.to == end { 0 } else { after });
                    let arc = Arc { from: states.len() as u32, ..arc };
                    steps.push((Step { arc, origin: origin as u32, is_ending }, target));
                    waiting.insert(target);
                }
            }
            states.push((state, heard));
        }
        let number = |(mut step, target): (Step, _)| {
            step.arc.to = states.partition_point(|&state| state < target) as u32;
            step
        };
        steps.into_iter().map(number).collect()
    }
}

fn sound_mask<'a>(sounds: impl IntoIterator<Item = &'a u32>) -> u128 {
    sounds.into_iter().fold(0, |bits, sound| bits | 1 << (sound % u128::BITS))
}
