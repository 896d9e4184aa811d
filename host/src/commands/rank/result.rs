//! What `rank` finds.

use crate::commands::Derived;
use crate::tableaux::Plain;
use rankle::Tableau;
use rankle_data::dataset::Parse;
use rankle_data::{Dataset, Note, OutputFile};
use rankle_learn::analysis::ranking::{self, Reason};
use serde::Serialize;
use std::borrow::Borrow;
use std::fmt;

/// A grammar for the winners of a file, or why there is none.
#[derive(Clone, Debug, Serialize)]
pub struct Ranked {
    /// The names of the constraints, in file order.
    pub constraints: Vec<String>,
    /// A phrase for messages that says which forms must win, such as "every winner".
    #[serde(skip)]
    pub to_pick: &'static str,
    /// Whether some grammar makes all the required forms win. `None` if the search gave up undecided.
    pub consistent: Option<bool>,
    /// The names in each stratum, from the top.
    pub strata: Vec<Vec<String>>,
    /// The constraints that were left unranked when constraint demotion met an inconsistency.
    pub unplaced: Vec<String>,
    /// A minimal inconsistent set of winner-loser pairs. Empty if there is none.
    pub conflict: Vec<Pair>,
    /// The fields specific to what was sought: a ranking, weights, or the fewest errors.
    #[serde(flatten)]
    pub finding: Finding,
    /// The losers with exactly their winner's marks.
    pub ties: Vec<Form>,
    /// Observed candidates that are treated as losers, since a rival is at least as frequent.
    pub outnumbered: Vec<Form>,
    /// If the heard forms have several parses, the one that the grammar picks for each input.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parses: Vec<Form>,
    /// Under serial rules, the derivations that the grammar makes of the heard forms.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derivations: Vec<Derived>,
    /// Remarks and doubts.
    pub notes: Vec<Note>,
    /// The files that the options asked for.
    #[serde(skip)]
    pub files: Vec<OutputFile>,
}

/// The part of the result that depends on what `rank` searched for.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Finding {
    /// For a ranking, with or without a bias.
    Ranking {
        /// The rankings that the data entail. `None` if the data conflict or the search ran out of budget.
        #[serde(skip_serializing_if = "Option::is_none")]
        required: Option<Vec<Requirement>>,
        /// The skeletal basis, if it was asked for and the data do not conflict.
        #[serde(skip_serializing_if = "Option::is_none")]
        basis: Option<Vec<Argument>>,
        /// The candidates that no ranking lets win.
        bounded: Vec<Bounded>,
    },
    /// For weights.
    Weights {
        /// The weight of each constraint, or `None` if no weights pick the winners.
        values: Option<Vec<f64>>,
        /// If there are no weights, a multiplier for each pair of the conflict. In the pairs'
        /// weighted sum no constraint prefers the winners.
        #[serde(skip_serializing_if = "Option::is_none")]
        multipliers: Option<Vec<f64>>,
    },
    /// For the fewest errors.
    FewestErrors(FewestErrors),
    /// For hidden parses or serial derivations, if no grammar gives all the heard forms.
    Underivable {
        /// Forms that no grammar derives together, though one does if any word is left out.
        underivable: Vec<Form>,
    },
}

/// The errors of the best ranking that was found.
#[derive(Clone, Debug, Serialize)]
pub struct FewestErrors {
    /// The total frequency of the observed forms that the ranking gets wrong.
    pub errors: Plain,
    /// No ranking makes fewer errors than this.
    pub lower_bound: Plain,
    /// The frequency of all forms.
    pub total: Plain,
    /// Whether it is proven that no ranking does better.
    pub exact: bool,
    /// The forms that it gets wrong.
    pub wrong: Vec<Wrong>,
}

/// An output, with its input.
#[derive(Clone, Debug, Serialize)]
pub struct Form {
    /// The input.
    pub input: String,
    /// The output.
    pub output: String,
}

/// An observed form that loses.
#[derive(Clone, Debug, Serialize)]
pub struct Wrong {
    /// What was heard.
    #[serde(flatten)]
    pub form: Form,
    /// The form's observed frequency.
    pub frequency: f64,
}

/// A candidate that loses under every ranking.
#[derive(Clone, Debug, Serialize)]
pub struct Bounded {
    /// The candidate.
    #[serde(flatten)]
    pub form: Form,
    /// A rival that harmonically bounds it alone, or `None` if it is only collectively bounded.
    pub by: Option<String>,
}

/// In every ranking that picks all the winners, at least one of `above` dominates `below`.
#[derive(Clone, Debug, Serialize)]
pub struct Requirement {
    /// The constraints of which at least one must dominate `below`.
    pub above: Vec<String>,
    /// The constraint that must be dominated.
    pub below: String,
    /// A minimal set of winner-loser pairs that entails the requirement.
    pub proof: Vec<Pair>,
    /// The indices of `above` and of `below`.
    #[serde(skip)]
    pub indices: (Vec<usize>, usize),
}

/// A row of a skeletal basis. It displays as `A or B >> C, D`.
#[derive(Clone, Debug, Serialize)]
pub struct Argument<Name = String> {
    /// The constraints with a W. At least one must dominate all of `below`.
    pub above: Vec<Name>,
    /// The constraints with an L.
    pub below: Vec<Name>,
}

/// A winner-loser pair, or an a-priori ranking. A pair displays as `input: winner beats loser`.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// The two candidates compared, or a mark that this is an a-priori ranking.
    #[serde(flatten)]
    pub origin: Origin,
    /// The constraints that prefer the winner.
    pub for_winner: Vec<String>,
    /// The constraints that prefer the loser.
    pub for_loser: Vec<String>,
    /// For each constraint that prefers either: its index, and loser's marks minus winner's.
    #[serde(skip)]
    pub differences: Vec<(usize, f64)>,
}

/// Where a pair comes from.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Origin {
    /// Two candidates.
    Candidates {
        /// The index of their tableau.
        tableau: usize,
        /// Its input.
        input: String,
        /// The output that must win.
        winner: String,
        /// The output that must lose.
        loser: String,
    },
    /// A ranking that is fixed in advance.
    Given {
        /// Always true.
        a_priori: bool,
    },
}

impl Form {
    pub(super) fn new(dataset: &Dataset, parse: Parse) -> Self {
        let input = dataset.tableaux[parse.tableau].input.clone();
        Self { input, output: dataset.candidate(parse).output.clone() }
    }
}

impl Argument {
    pub(super) fn new(dataset: &Dataset, argument: &ranking::Argument) -> Self {
        Self { above: dataset.names_of(&argument.above), below: dataset.names_of(&argument.below) }
    }
}

impl<Name: Borrow<str>> fmt::Display for Argument<Name> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} >> {}", self.above.join(" or "), self.below.join(", "))
    }
}

impl Pair {
    pub(super) fn new(dataset: &Dataset, tableaux: &[Tableau<'_>], reason: Reason) -> Self {
        let differences = reason.preferences(tableaux).enumerate();
        let differences: Vec<_> = differences.filter(|&(_, by)| by != 0.0).collect();
        let side = |sign: f64| {
            let members = differences.iter().filter(|&(_, by)| by * sign > 0.0);
            members.map(|&(constraint, _)| dataset.constraints[constraint].name.clone()).collect()
        };
        let origin = match reason {
            Reason::Pair { tableau, winner, loser } => {
                let form = |candidate| Form::new(dataset, Parse { tableau, candidate });
                let Form { input, output: winner } = form(winner);
                Origin::Candidates { tableau, input, winner, loser: form(loser).output }
            }
            Reason::Given { .. } => Origin::Given { a_priori: true },
        };
        Self { origin, for_winner: side(1.0), for_loser: side(-1.0), differences }
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::Candidates { input, winner, loser, .. } => {
                write!(formatter, "{input}: {winner} beats {loser}")
            }
            Origin::Given { .. } => {
                write!(formatter, "a priori: {} >> {}", self.for_winner[0], self.for_loser[0])
            }
        }
    }
}
