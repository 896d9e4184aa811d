//! The languages of serial derivations (Staubs et al. 2010), and the search for one that has the heard forms.
//!
//! A language grows one step at a time, as a parallel one grows by tableaux. Its earlier winners decide which step
//! comes next, so the search is depth first.

use super::contests::Contests;
use super::parses::{Interpretation, least_failing};
use super::{Language, Partial, Settings, WINNER_STEPS, describe};
use crate::analysis::derivation::Derivation;
use foldhash::HashMap;
use indexmap::IndexMap;
use indexmap::map::Entry;
use rankle_data::rules::serial::{Serial, SerialWord};
use rankle_data::{Dataset, Order, Result, Watcher};
use std::rc::Rc;

/// A language, with the derivation of each word.
pub struct SerialLanguage<'a> {
    /// Its grammars. It has no basis if several sets of winners give these derivations.
    pub language: Language,
    /// The derivations, in the order of the words.
    pub derivations: Vec<Rc<Derivation<'a>>>,
}

/// A language up to some step.
#[derive(Clone)]
struct Branch<'a> {
    partial: Partial,
    /// The contest of each of `partial.choices`.
    contests: Vec<usize>,
    finished: Vec<Rc<Derivation<'a>>>,
    current: Option<Derivation<'a>>,
}

struct Search<'a, 's> {
    serial: &'a Serial,
    contests: Contests<'s>,
    /// The contest of each form whose step has been admitted.
    contest_of: HashMap<usize, usize>,
}

impl<'a: 's, 's> Search<'a, 's> {
    /// `first_steps` is [`Serial::first_steps`].
    fn new(
        serial: &'a Serial,
        first_steps: &'s Dataset,
        settings: &'s Settings,
        watcher: Watcher<'s>,
    ) -> Result<Self> {
        let mut contests = Contests::new(first_steps, settings, watcher)?;
        contests.tableaux.clear();
        Ok(Self { serial, contests, contest_of: HashMap::default() })
    }

    fn contest(&mut self, form: usize) -> Result<usize> {
        if !self.contest_of.contains_key(&form) {
            self.contests.tableaux.push(self.serial.step(form)?.tableau.view());
            self.contests.admit()?;
            self.contest_of.insert(form, self.contests.of_tableau[self.contest_of.len()]);
        }
        Ok(self.contest_of[&form])
    }

    /// Passes `found` each language of `words` whose every derivation `fits`, until it returns false.
    fn run(
        &mut self,
        words: &[&'a SerialWord],
        fits: &dyn Fn(&Derivation<'a>) -> Result<bool>,
        found: &mut dyn FnMut(&Contests<'s>, Branch<'a>) -> Result<bool>,
    ) -> Result<()> {
        let begin = |index: usize| words.get(index).map(|word| Derivation::new(self.serial, word));
        let mut derivations = Vec::from_iter((0..=words.len()).map(begin));
        let partial = Partial::root(&mut self.contests)?;
        let mut open = vec![Branch {
            partial,
            contests: Vec::new(),
            finished: Vec::new(),
            current: derivations[0].take(),
        }];
        while let Some(mut branch) = open.pop() {
            let Some(current) = &mut branch.current else {
                match found(&self.contests, branch)? {
                    true => continue,
                    false => break,
                }
            };
            let Some(form) = current.next_form() else {
                if fits(current)? {
                    let next = derivations[branch.finished.len() + 1].clone();
                    branch
                        .finished
                        .extend(std::mem::replace(&mut branch.current, next).map(Rc::new));
                    open.push(branch);
                }
                continue;
            };
            let contest = self.contest(form)?;
            let possible = branch.partial.possible(&mut self.contests, contest)?;
            let forks = possible.len();
            self.contests
                .spend(WINNER_STEPS * (1 + forks.saturating_sub(1) * words.len()) as u64)?;
            for (mut branch, choice) in
                std::iter::repeat_n(branch, forks).zip(possible.into_iter().rev())
            {
                branch.partial.choose(&mut self.contests, (contest, choice), forks > 1, true)?;
                branch.contests.push(contest);
                let winners = self.contests.list[contest].contenders[choice].clone();
                branch.current.as_mut().expect("it has a next form").take(winners)?;
                open.push(branch);
            }
        }
        Ok(())
    }

    /// The derivations of up to `most` languages that have the heard forms of `words`. With `is_exact`, no tie may
    /// add an output that was not heard.
    fn solutions(
        &mut self,
        words: &[&'a SerialWord],
        is_exact: bool,
        most: usize,
    ) -> Result<Vec<Vec<Rc<Derivation<'a>>>>> {
        let fits = |derivation: &Derivation<'a>| {
            let [missing, unheard] = derivation.mismatches();
            Ok(derivation.require_end().is_ok()
                && missing.is_empty()
                && (unheard.is_empty() || !is_exact))
        };
        let mut solutions = Vec::new();
        self.run(words, &fits, &mut |_, branch| {
            solutions.push(branch.finished);
            Ok(solutions.len() < most)
        })?;
        Ok(solutions)
    }
}

/// Finds every language. Two languages differ if any derivation does, even with the same outputs.
pub fn serial_typology<'a>(
    serial: &'a Serial,
    first_steps: &Dataset,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<Vec<SerialLanguage<'a>>> {
    let (mut search, mut branches) =
        (Search::new(serial, first_steps, settings, watcher)?, Vec::new());
    search.run(
        &Vec::from_iter(&serial.words),
        &|own| own.require_end().map(|()| true),
        &mut |contests, branch| {
            branches.push(branch);
            watcher.progress(branches.len() as u64, None)?;
            match branches.len() > settings.limit {
                true => {
                    Err(contests.too_large(&format!("has more than {} languages", settings.limit)))
                }
                false => Ok(true),
            }
        },
    )?;
    let partials =
        Vec::from_iter(branches.iter().map(|own| (&own.partial, own.contests.as_slice())));
    let grammars = describe(&mut search.contests, &partials, usize::MAX)?;
    // Two edits with different marks may make the same form. Then several branches are one language.
    let mut languages = IndexMap::<_, SerialLanguage<'a>>::new();
    for (language, Branch { finished: derivations, .. }) in grammars.into_iter().zip(branches) {
        match languages.entry(Vec::from_iter(derivations.iter().map(|own| own.graph()))) {
            Entry::Vacant(new) => _ = new.insert(SerialLanguage { language, derivations }),
            Entry::Occupied(same) => {
                let same = &mut same.into_mut().language;
                same.share = same.share.zip(language.share).map(|(one, other)| one + other);
                (same.strata, same.basis) = (same.strata.take().or(language.strata), None);
            }
        }
    }
    Ok(languages.into_values().collect())
}

/// Looks for a grammar under which the outputs of each word are its heard forms or, failing that, include them.
pub fn derive_heard<'a>(
    serial: &'a Serial,
    first_steps: &Dataset,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<Interpretation<Vec<Rc<Derivation<'a>>>, &'a SerialWord>> {
    let mut search = Search::new(serial, first_steps, settings, watcher)?;
    let mut words = Vec::from_iter(serial.words.iter().filter(|word| !word.heard.is_empty()));
    // Short words have few derivations, and narrow the grammar before the long ones are tried.
    words.order_by_key(|word| word.text.len());
    for is_exact in [true, false] {
        let mut solutions = search.solutions(&words, is_exact, 2)?;
        if !solutions.is_empty() {
            let (is_unique, mut derivations) = (solutions.len() == 1, solutions.swap_remove(0));
            derivations.order_by_key(|own| own.word.form);
            return Ok(Interpretation::Found { found: derivations, is_unique });
        }
    }
    // If a search passes its budget, its words are all kept.
    let conflict = least_failing(words, |some| {
        search.solutions(some, false, 1).is_ok_and(|own| own.is_empty())
    });
    watcher.check().map(|()| Interpretation::Impossible(conflict))
}
