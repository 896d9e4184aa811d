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

/// A word with up to this many candidates can be listed in full. Also the limit on listed contenders.
pub const MOST_LISTED: usize = 2000;
/// For a word too large to list in full: how many least-violating candidates, and parses per form, to list.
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

/// Always equal, since closures cannot be compared. `Labelled` compares the resulting candidates instead.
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
    /// A one-hash Bloom filter of `sounds`, to quickly reject a form with a sound that no arc outputs.
    sound_mask: u128,
    namer: Namer,
    /// How many paths there are.
    count: f64,
    /// The path of each listed candidate.
    listed: IndexSet<Path>,
    /// The indices of the listed candidates, by overt form.
    forms: IndexMap<Sounds, Vec<usize>>,
    /// The overt forms observed in the data, each with its parses.
    heard: IndexMap<Sounds, HeardForm>,
    /// Whether every contender (a candidate that no other harmonically bounds) is listed.
    has_contenders: bool,
}

/// The lattices derived for one observed overt form.
#[derive(Clone, Debug, PartialEq)]
struct HeardForm {
    /// The sublattice of the paths that spell this form. `None` if there is only one such path.
    parses: Option<LatticeBuf>,
    /// The cached result of [`WordLattice::hearing`] for this form, built when an online learner needs it.
    hearing: OnceLock<ConditionedLatticeBuf>,
}

/// A word's lattice composed with one observed form, so that a path's last arc shows if it spells that form.
#[derive(Clone, Debug, PartialEq)]
pub struct ConditionedLatticeBuf {
    /// All the word's candidates, with states split by how much of the form has been matched.
    pub lattice: LatticeBuf,
    /// A log likelihood for each arc: minus infinity on the final arcs of other forms, and 0 elsewhere.
    pub likelihoods: Vec<f32>,
    /// The indices of the final arcs whose paths spell the observed form.
    pub endings: Vec<u32>,
}

/// An arc of the product of a word's lattice and the automaton of one form.
struct Step {
    arc: Arc,
    /// The arc of the word's lattice that it copies.
    origin: u32,
    /// Whether this is the last arc of a path that spells the whole form.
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

    /// The sublattice of all paths with the same overt form as `candidate`, or `None` if there is only one.
    /// Panics unless that form was observed.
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

    /// A copy with only the constraints `kept`. Dropping a constraint clears `has_contenders`, since an
    /// unlisted candidate that was harmonically bounded may then tie with a listed one.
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

    /// Records `form` as observed and lists up to [`FEW`] of its parses. Does nothing if no path spells it.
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

    /// Lists `paths`, but skips any that spells an observed form, whose `Datum::parses` would then be stale.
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

    /// The whole lattice, with likelihoods that condition it on observing the overt form of `candidate`.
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
