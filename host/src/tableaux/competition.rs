//! The competition in one tableau: its winners, the losers' fatal marks, and whether the order
//! within a stratum matters.

use super::strongest_first;
use rankle::{Grammar, Tableau, Theory};
use rankle_data::dataset::Labelled;
use rankle_data::{Dataset, Order, Result};
use rankle_learn::analysis::survivors::{contenders_under, likeliest, noiseless_winners};

/// A sentence lists at most this many names.
const MOST_NAMED: usize = 6;

/// The outcome of one tableau. Candidates are in file order.
#[derive(Clone, Debug)]
pub(super) struct Competition {
    /// The likeliest candidates.
    pub winners: Vec<usize>,
    /// Under a ranking, the winner that losers are compared with to find their fatal violations. `None` if
    /// the most probable candidates differ from the winners without noise.
    optimum: Option<usize>,
    pub undecided: Option<Undecided>,
}

/// A winner that depends on the order within a stratum.
#[derive(Clone, Debug)]
pub(super) struct Undecided {
    /// The candidates that win under some order.
    pub candidates: Vec<usize>,
    /// The constraints whose order matters.
    pub constraints: Vec<usize>,
}

impl Competition {
    pub fn of_vote(probabilities: &[f64]) -> Self {
        Self { winners: likeliest(probabilities), optimum: None, undecided: None }
    }

    pub fn of_grammar(
        tableau: &Tableau<'_>,
        grammar: Grammar<'_>,
        probabilities: &[f64],
        is_estimate: bool,
    ) -> Result<Self> {
        let (is_ranking, is_noisy) = (grammar.theory() == Theory::Ot, grammar.noise() > 0.0);
        // Sampling error in estimated probabilities must not break a tie.
        let winners = match (is_estimate, is_noisy) {
            (true, false) => noiseless_winners(tableau, grammar)?,
            (true, true) => with_equal_marks(tableau, &likeliest(probabilities)),
            (false, _) => likeliest(probabilities),
        };
        let mut competition = Self { winners, optimum: None, undecided: None };
        if is_ranking && !is_noisy {
            competition.optimum = competition.winners.first().copied();
            competition.undecided =
                Undecided::find(tableau, grammar.values(), competition.winners[0]);
        } else if is_ranking && noiseless_winners(tableau, grammar)? == competition.winners {
            competition.optimum = competition.winners.first().copied();
        }
        Ok(competition)
    }

    pub fn wins(&self, candidate: usize) -> bool {
        self.winners.binary_search(&candidate).is_ok()
    }

    /// Whether the winner depends on the order within a stratum, and some order makes `candidate` win.
    pub fn could_win(&self, candidate: usize) -> bool {
        self.undecided
            .as_ref()
            .is_some_and(|open| open.candidates.binary_search(&candidate).is_ok())
    }

    /// The constraint on which `candidate` loses, and how many marks the winner has there.
    pub fn fatal(
        &self,
        tableau: &Tableau<'_>,
        grammar: Grammar<'_>,
        candidate: usize,
    ) -> Option<(usize, f32)> {
        let winner = self.optimum.filter(|_| !self.could_win(candidate))?;
        let fatal = grammar.fatal(tableau, winner, candidate).expect("both are in the tableau")?;
        Some((fatal, tableau.mark(winner, fatal)))
    }
}

impl Undecided {
    /// `None` if all total orders that refine the strata of `values` have the same winner. `winner`
    /// is the candidate that wins when the marks within each stratum are summed.
    fn find(tableau: &Tableau<'_>, values: &[f32], winner: usize) -> Option<Self> {
        // A rival can beat `winner` if a constraint that prefers the rival is in a stratum at least
        // as high as that of every constraint that prefers `winner`.
        let could_beat = |rival: usize| {
            let differences = tableau.row(rival).iter().zip(tableau.row(winner).iter()).zip(values);
            let (mut for_rival, mut for_winner) = (None, None);
            for ((rival, winner), &value) in differences.filter(|((a, b), _)| a != b) {
                let side = if rival < winner { &mut for_rival } else { &mut for_winner };
                *side = Some(side.map_or(value, |highest| value.max(highest)));
            }
            for_rival.is_some() && for_rival >= for_winner
        };
        if !(0..tableau.candidates()).any(could_beat) {
            return None;
        }
        let order = strongest_first(values);
        let strata = order.chunk_by(|&a, &b| values[a] == values[b]);
        let (groups, constraints) = contenders_under(tableau, strata);
        let mut candidates = groups.concat();
        candidates.order();
        (groups.len() > 1).then_some(Self { candidates, constraints })
    }

    /// A clause such as "x or y wins, depending on how A and B are ranked".
    pub fn worded(&self, dataset: &Dataset, tableau: &Labelled) -> String {
        let outputs = self.candidates.iter().map(|&index| &*tableau.candidates[index].output);
        let names = self.constraints.iter().map(|&index| &*dataset.constraints[index].name);
        format!("{} wins, depending on how {} are ranked", list(outputs, "or"), list(names, "and"))
    }
}

/// Names, as in "A, B and C".
pub(super) fn list<'a>(names: impl ExactSizeIterator<Item = &'a str>, conjunction: &str) -> String {
    let count = names.len();
    let mut names: Vec<&str> = names.take(MOST_NAMED).collect();
    let last = names.pop().unwrap_or_default();
    match count {
        0 | 1 => last.into(),
        2..=MOST_NAMED => format!("{} {conjunction} {last}", names.join(", ")),
        _ => format!("{} {conjunction} {} others", names.join(", "), count - names.len()),
    }
}

/// `candidates`, and all others that have the same marks as one of them.
fn with_equal_marks(tableau: &Tableau<'_>, candidates: &[usize]) -> Vec<usize> {
    let are_equal = |a: usize, b: usize| tableau.row(a).iter().eq(tableau.row(b).iter());
    let is_among = |&other: &usize| candidates.iter().any(|&one| are_equal(one, other));
    (0..tableau.candidates()).filter(is_among).collect()
}
