//! One step of a serial derivation: the current form, and each form that is one operation away from it.

use super::feet::Operations;
use crate::dataset::{FEW, Labelled, LatticeBuf, MOST_LISTED, paths};
use crate::rules::prosody::Detail;
use crate::rules::tableaux::{listed, no_candidate};
use crate::rules::{Compiled, Form};
use crate::{Error, Order, Result};
use rankle::generate::{Edits, Footing, MOST_SEGMENTS};

/// With prosody, most candidates only differ in absurd syllables. A step that has more than this many lists only
/// its contenders, and a few with the fewest marks.
const MOST_PARSES: usize = 40;

/// The tableau of one step.
#[derive(Clone, Debug)]
pub struct Step {
    /// The candidates and their marks. Faithfulness is to the current form.
    pub tableau: Labelled,
    /// Where each candidate leads.
    pub moves: Vec<Move>,
}

/// What a derivation does if one candidate wins.
#[derive(Clone, Debug)]
pub struct Move {
    /// The form that it makes.
    pub form: Form,
    /// That form as text.
    pub text: String,
    /// Whether it changes nothing, so that the derivation has converged and `form` is an output.
    pub is_end: bool,
}

impl Move {
    /// Whether its form has grown past the limit on a word.
    pub fn is_too_long(&self) -> bool {
        self.form.segments.len() > MOST_SEGMENTS
    }
}

impl Compiled {
    /// The candidates of the step from `form`.
    pub(in crate::rules) fn step_lattice(&self, form: &Form) -> Result<LatticeBuf> {
        // The stored rules allow one edit, but every parse of its result.
        let mut lattice = LatticeBuf::generate(&Edits::new(&self.rules(), &form.segments))?;
        if let Some((prosody, parses)) = self.extensions.prosody.as_ref().zip(lattice.as_ref()) {
            lattice = Operations::new(form, prosody).at_most_one(parses)?;
        }
        let lattice = lattice.map(|own| self.extensions.aligned(own, &form.segments));
        lattice.transpose()?.flatten().ok_or_else(no_candidate)
    }

    pub(super) fn step(&self, input: &str, form: &Form) -> Result<Step> {
        let (lattice, extensions) = (self.step_lattice(form)?, &self.extensions);
        let lattice = &lattice.view();
        let most = if extensions.prosody.is_some() { MOST_PARSES } else { MOST_LISTED };
        let paths = if !extensions.directional.is_empty() {
            extensions.all_directed(lattice)?
        } else if paths::count(lattice) <= most as f64 {
            paths::all(lattice)
        } else {
            let mut paths = paths::contenders(lattice, MOST_LISTED).ok_or_else(|| {
                let cause = format!(
                    "a step has more than {MOST_LISTED} candidates that may win, which is the limit"
                );
                Error::input(cause, "add constraints that break the ties, such as Onset")
            })?;
            paths.extend(paths::least_marked(lattice, FEW)?);
            paths.order();
            paths.dedup();
            paths
        };
        let labels = self.label(lattice, &paths, Detail::WHOLE);
        let feet = |form: &Form| {
            form.openings.iter().flatten().filter(|own| Footing::is_stressed(**own)).count()
        };
        let moves = paths.iter().zip(&labels).map(|(path, label)| {
            let next = self.successor(form, lattice.labels(path));
            // Building syllables is free, so only an edit or a new foot is a change.
            let is_end = next.segments == form.segments && feet(&next) == feet(form);
            Move { form: next, text: label.heard().into(), is_end }
        });
        let (moves, loci) = (moves.collect(), extensions.loci(&form.segments, lattice, &paths));
        Ok(Step { moves, tableau: listed(input, lattice, &paths, labels)?.with_loci(loci)? })
    }

    /// The output of a path from `form`, as the next step's input. Each segment stays in its morpheme, an inserted one
    /// joins the morpheme before it, and an unedited one stays the variant that it was.
    fn successor(&self, form: &Form, labels: impl Iterator<Item = u32> + Clone) -> Form {
        let (morphemes, mut next) = (self.extensions.morphemes, Form::of(labels.clone()));
        let (mut sources, mut outputs) =
            (form.segments.iter().copied(), next.segments.iter_mut().enumerate());
        let mut is_in_affix =
            form.segments.first().is_some_and(|&first| morphemes.is_in_affix(first));
        let mut follows_boundary = false;
        for [input, output] in labels.map(Edits::segments) {
            let source = if input == 0 { None } else { sources.next() };
            if let Some(source) = source {
                follows_boundary |= morphemes.follows_boundary(source);
                is_in_affix = morphemes.is_in_affix(source);
            }
            if output != 0
                && let Some((at, segment)) = outputs.next()
            {
                let sound = source.filter(|_| input == output).unwrap_or(output);
                *segment = morphemes.placed(
                    sound,
                    std::mem::take(&mut follows_boundary) && at > 0,
                    is_in_affix,
                );
            }
        }
        next
    }
}
