//! Why a candidate loses, in sentences.

use super::competition::list;
use super::{Evaluation, Tableaux, strongest_first};
use rankle::Theory;
use rankle_data::message::{number, with_minus_sign};

/// A loser beside the winner of its tableau.
struct Pair<'a> {
    tableaux: &'a Tableaux,
    evaluation: &'a Evaluation,
    tableau: usize,
    winner: usize,
    loser: usize,
}

impl Tableaux {
    /// Why `candidate` of `tableau` loses. `None` if it wins, if there is no such candidate, or without a grammar.
    pub fn reason(&self, tableau: usize, candidate: usize) -> Option<String> {
        let evaluation = self.evaluation.as_ref()?;
        let (competition, labelled) =
            (evaluation.competitions.get(tableau)?, &self.dataset.tableaux[tableau]);
        if competition.wins(candidate) || candidate >= labelled.candidates.len() {
            return None;
        }
        if let Some(undecided) =
            competition.undecided.as_ref().filter(|_| competition.could_win(candidate))
        {
            return Some(format!(
                "The ranking leaves it open: {}.",
                undecided.worded(&self.dataset, labelled)
            ));
        }
        let pair = Pair {
            tableaux: self,
            evaluation,
            tableau,
            winner: *competition.winners.first()?,
            loser: candidate,
        };
        let is_variant =
            evaluation.noise > 0.0 && evaluation.prediction.probabilities[tableau][candidate] > 0.0;
        let noise = if is_variant { " With noise, it sometimes wins." } else { "" };
        Some(format!("{}{noise} {}", pair.defeat(), pair.remedy()))
    }

    /// [`Tableaux::reason`], if the selection asks for reasons.
    pub(super) fn asked_reason(&self, tableau: usize, candidate: usize) -> Option<String> {
        self.picked.why.then(|| self.reason(tableau, candidate)).flatten()
    }
}

impl Pair<'_> {
    /// The outputs of the loser and the winner.
    fn outputs(&self) -> [&str; 2] {
        let candidates = &self.tableaux.dataset.tableaux[self.tableau].candidates;
        [self.loser, self.winner].map(|row| candidates[row].output.as_str())
    }

    /// How the loser loses: on its fatal mark, in harmony, or in probability.
    fn defeat(&self) -> String {
        let Self { tableaux, evaluation, tableau, winner, loser } = *self;
        let labelled = &tableaux.dataset.tableaux[tableau];
        let (view, [lost, won]) = (labelled.view(), self.outputs());
        let figure = |value: f64| with_minus_sign(&number(value, 3));
        if let Some((fatal, allowed)) = tableaux.fatal(tableau, &view, loser) {
            let (name, marks) =
                (&tableaux.dataset.constraints[fatal].name, view.mark(loser, fatal));
            let how = match labelled.loci_of(fatal) {
                Some(_) => "which reaches one of its marks sooner".into(),
                None => {
                    let noun = if marks == 1.0 { "mark" } else { "marks" };
                    format!(
                        "with {} {noun} against {}",
                        figure(marks.into()),
                        figure(allowed.into())
                    )
                }
            };
            return format!("{lost} loses to {won} on {name}, {how}.");
        }
        let harmonies = [loser, winner].map(|row| evaluation.harmony(&view, row));
        let (measure, [own, other]) = match harmonies {
            [Some(own), Some(other)] if own < other => ("harmony", [own, other]),
            _ => (
                "probability",
                [loser, winner].map(|row| evaluation.prediction.probabilities[tableau][row]),
            ),
        };
        format!(
            "{lost} loses to {won}, with a {measure} of {} against {}.",
            figure(own),
            figure(other)
        )
    }

    /// What a grammar would need for the loser to beat the winner.
    fn remedy(&self) -> String {
        let (dataset, [lost, won]) = (&self.tableaux.dataset, self.outputs());
        let (view, order) =
            (dataset.tableaux[self.tableau].view(), strongest_first(&self.evaluation.values));
        let preferring = |one: usize, other: usize| {
            let prefer =
                order.iter().filter(|&&column| view.mark(one, column) < view.mark(other, column));
            Vec::from_iter(prefer.map(|&column| dataset.constraints[column].name.as_str()))
                .into_iter()
        };
        let (for_loser, for_winner) =
            (preferring(self.loser, self.winner), preferring(self.winner, self.loser));
        let is_ranking = self.evaluation.theory == Theory::Ot;
        match (for_loser.len(), for_winner.len()) {
            (0, 0) => "They have the same marks.".into(),
            (0, _) => format!("No constraint prefers it to {won}, so it is harmonically bounded."),
            (_, 0) => format!("Yet no constraint prefers {won} to it."),
            _ if is_ranking => {
                format!(
                    "For {lost} to beat {won}, {} must outrank {}.",
                    list(for_loser, "or"),
                    list(for_winner, "and")
                )
            }
            _ => format!(
                "It would gain from more weight on {}, or less on {}.",
                list(for_loser, "or"),
                list(for_winner, "or")
            ),
        }
    }
}
