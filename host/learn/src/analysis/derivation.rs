//! The serial derivation of one word. Where winners tie, each goes on by itself, so the steps form a graph.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use rankle::generate::MOST_SEGMENTS;
use rankle_data::rules::serial::{Move, Serial, SerialWord, Step};
use rankle_data::text::quoted;
use rankle_data::{Error, Order, Result};

/// The limit on the steps of one word, over all its ties.
const MOST_STEPS: usize = 5000;
/// An error shows this many forms of a derivation that does not end.
const SHOWN_FORMS: usize = 5;

/// A derivation, which may be unfinished.
#[derive(Clone)]
pub struct Derivation<'a> {
    serial: &'a Serial,
    /// The word that it derives.
    pub word: &'a SerialWord,
    /// The steps so far, by the number of their input, in depth-first order.
    pub steps: IndexMap<usize, Taken<'a>, FixedState>,
    /// A stack of the forms that have been reached, each with the index of the step that made it.
    open: Vec<(usize, Option<usize>)>,
    /// Whether it was given up, because a form grew past the limit on a word.
    is_growing: bool,
}

/// A step whose winners are known.
#[derive(Clone)]
pub struct Taken<'a> {
    /// Its tableau.
    pub step: &'a Step,
    /// The indices of the candidates that win.
    pub winners: Vec<usize>,
    /// How many steps lead to it, with itself.
    pub depth: usize,
    /// The index of the step that first made its input.
    parent: Option<usize>,
    /// The number of each winner's form, and whether the derivation ends there. Sorted, without repeats.
    results: Vec<(usize, bool)>,
}

/// The graph of a derivation: each step's input, with its [`Taken::results`].
pub(super) type Graph = Vec<(usize, Vec<(usize, bool)>)>;

impl<'a> Derivation<'a> {
    /// The derivation of `word`, before its first step.
    pub fn new(serial: &'a Serial, word: &'a SerialWord) -> Self {
        Self {
            serial,
            word,
            steps: IndexMap::default(),
            open: vec![(word.form, None)],
            is_growing: false,
        }
    }

    /// Derives `word`. `winners` is the grammar: it gives the indices of a step's optimal candidates.
    pub fn under(
        serial: &'a Serial,
        word: &'a SerialWord,
        winners: &mut dyn FnMut(&Step) -> Result<Vec<usize>>,
    ) -> Result<Self> {
        let mut derivation = Self::new(serial, word);
        while let Some(form) = derivation.next_form() {
            derivation.take(winners(serial.step(form)?)?)?;
        }
        derivation.require_end().map(|()| derivation)
    }

    /// The number of the form whose step comes next, or `None` if all have been taken.
    pub(super) fn next_form(&mut self) -> Option<usize> {
        while self.open.pop_if(|(form, _)| self.steps.contains_key(form)).is_some() {}
        self.open.last().filter(|_| !self.is_growing).map(|&(form, _)| form)
    }

    /// Takes the step of [`Derivation::next_form`], in which these candidates win.
    pub(super) fn take(&mut self, winners: Vec<usize>) -> Result<()> {
        let (form, parent) = self.open.pop().expect("there is a next form");
        let (step, mut results) = (self.serial.step(form)?, Vec::new());
        if self.steps.len() == MOST_STEPS {
            let cause = format!(
                "the ties of {} lead to more than {MOST_STEPS} steps, which is the limit",
                quoted(&self.word.text)
            );
            return Err(Error::input(cause, "break them with a `direction` or with `Align`"));
        }
        for own in winners.iter().rev().map(|&winner| &step.moves[winner]) {
            let next = self.serial.number(&own.form)?;
            self.is_growing |= own.is_too_long();
            self.open.extend((!own.is_end).then_some((next, Some(self.steps.len()))));
            results.push((next, own.is_end));
        }
        results.sort_unstable();
        results.dedup();
        let depth = 1 + parent.map_or(0, |parent| self.steps[parent].depth);
        self.steps.insert(form, Taken { step, winners, depth, parent, results });
        Ok(())
    }

    /// Each distinct output in alphabetical order, with the index of the step that converges on it.
    fn ends(&self) -> Vec<(&'a Move, usize)> {
        let mut ends = Vec::new();
        for (index, Taken { step, winners, .. }) in self.steps.values().enumerate() {
            ends.extend(
                winners
                    .iter()
                    .map(|&winner| (&step.moves[winner], index))
                    .filter(|(own, _)| own.is_end),
            );
        }
        ends.order_by_key(|(own, _)| own.text.as_str());
        ends.dedup_by_key(|(own, _)| own.text.as_str());
        ends
    }

    /// The outputs, in alphabetical order.
    pub fn outputs(&self) -> Vec<&'a str> {
        self.ends().into_iter().map(|(own, _)| own.text.as_str()).collect()
    }

    /// The inputs of the steps that lead to the step `index`, with its own.
    fn forms_up_to(&self, index: usize) -> Vec<&'a str> {
        let steps =
            std::iter::successors(Some(&self.steps[index]), |own| Some(&self.steps[own.parent?]));
        let mut forms = Vec::from_iter(steps.map(|own| own.step.tableau.input.as_str()));
        forms.reverse();
        forms
    }

    /// For each output, one sequence of forms from the word to it.
    pub fn paths(&self) -> Vec<Vec<&'a str>> {
        let path = |(end, index): (&'a Move, usize)| {
            let mut forms = self.forms_up_to(index);
            forms.extend(Some(end.text.as_str()).filter(|output| forms.last() != Some(output)));
            forms
        };
        self.ends().into_iter().map(path).collect()
    }

    /// The heard forms that are no output, and the outputs that were not heard.
    pub fn mismatches(&self) -> [Vec<&'a str>; 2] {
        let (heard, ends) = (&self.word.heard, self.ends());
        let sounds = Vec::from_iter(ends.iter().map(|(own, _)| self.serial.sounds(&own.form)));
        let missing =
            heard.iter().filter(|(own, _)| !sounds.contains(own)).map(|(_, text)| text.as_str());
        let unheard = ends.iter().zip(&sounds).filter(|(_, own)| !heard.contains_key(*own));
        [missing.collect(), unheard.map(|((own, _), _)| own.text.as_str()).collect()]
    }

    /// Whether its ties lead back to an earlier form, so that it could go round for ever.
    pub fn has_cycle(&self) -> bool {
        // Kahn's algorithm: take away steps that no other leads to, until none or only cycles are left.
        let onward = |index: usize| {
            let results = self.steps[index].results.iter().filter(|(_, is_end)| !is_end);
            results.filter_map(|(form, _)| self.steps.get_index_of(form))
        };
        let mut entering = vec![0; self.steps.len()];
        (0..self.steps.len()).flat_map(onward).for_each(|next| entering[next] += 1);
        let mut free = Vec::from_iter((0..self.steps.len()).filter(|&index| entering[index] == 0));
        while let Some(index) = free.pop() {
            for next in onward(index) {
                entering[next] -= 1;
                free.extend((entering[next] == 0).then_some(next));
            }
        }
        entering.iter().any(|&count| count > 0)
    }

    /// Fails if a form grows without limit, or if no branch converges.
    pub(super) fn require_end(&self) -> Result<()> {
        let converges = self.steps.values().flat_map(|own| &own.results).any(|&(_, is_end)| is_end);
        let how = match (self.is_growing, converges) {
            (false, true) => return Ok(()),
            (true, _) => format!("grows past {MOST_SEGMENTS} segments"),
            (false, false) => "goes round in a circle".to_owned(),
        };
        let forms = self.forms_up_to(self.steps.len() - 1);
        let (word, forms) =
            (quoted(&self.word.text), forms[..forms.len().min(SHOWN_FORMS)].join(" → "));
        let cause = format!("the derivation of {word} does not end, but {how}: {forms} → …");
        Err(Error::input(cause, "give every edit a faithfulness constraint that marks it"))
    }

    /// A key that is equal for two derivations that pass through the same forms in the same ways.
    pub(super) fn graph(&self) -> Graph {
        let mut graph =
            Vec::from_iter(self.steps.iter().map(|(&form, own)| (form, own.results.clone())));
        graph.order_by_key(|&(form, _)| form);
        graph
    }
}
