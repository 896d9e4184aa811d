//! MaxEnt with random effects: each speaker or item has the population's weights plus a deviation
//! for each constraint. The deviations are independent and normal, and each constraint has a variance
//! of its own in each grouping. In lme4's notation that is `(0 + A + B || speaker)`.

mod arrowhead;
mod basis;
mod curvature;
mod grouping;
mod laplace;
mod search;

pub use grouping::Grouping;

use super::statistics::MOST_CONSTRAINTS;
use super::{Likelihood, Optimum, Settings};
use basis::Basis;
use indexmap::IndexMap;
use rankle::learn::Choice;
use rankle_data::dataset::Datum;
use rankle_data::{Dataset, Error, Order, Result, Watcher};
use serde::Serialize;

/// The limit on multiplications in one evaluation of the loss. A fit takes hundreds of evaluations.
const MOST_WORK: f64 = 1e9;

/// The random effect of one grouping: its variances, and each member's deviations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// Whether the members are speakers or items.
    pub by: Grouping,
    /// The variance of the deviations on each constraint.
    pub variances: Vec<f64>,
    /// The mean of `variances` over the constraints.
    pub variance: f64,
    /// The speakers or items with their deviations, in file order.
    pub members: Vec<Member>,
}

/// One speaker or item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    /// The name of the speaker or item.
    pub name: String,
    /// For each constraint, the posterior mode of what this member adds to the population's weight.
    pub deviations: Vec<f64>,
}

/// The most probable weights, with deviations by each of `groupings`. Without any, the data are pooled.
pub fn fit(
    dataset: &Dataset,
    groupings: &[Grouping],
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<(Optimum, Vec<Effect>)> {
    match groupings {
        [] => Ok((Likelihood::of(dataset)?.maximise(settings, watcher)?, Vec::new())),
        _ => Mixed::of(dataset, groupings, watcher)?.maximise(settings),
    }
}

/// The likelihood of grouped data, as a function of the population's weights and the variances.
pub struct Mixed<'a> {
    dataset: &'a Dataset,
    watcher: Watcher<'a>,
    groups: Vec<Group<'a>>,
    cells: Vec<Cell<'a>>,
    /// The posterior mode z of the deviations at the latest evaluation, in the members' bases. The
    /// grouping with more deviations comes first.
    deviations: Vec<f64>,
    /// For each grouping and constraint, each member's latest deviation divided by the variance.
    scores: Vec<Vec<f64>>,
    /// The size of a typical mark of each constraint.
    scales: Vec<f64>,
    /// The part of the loss that does not depend on any parameter.
    constant: f64,
}

struct Group<'a> {
    by: Grouping,
    members: IndexMap<&'a str, Basis>,
}

/// The data of one combination of members, such as one speaker on one item.
struct Cell<'a> {
    /// For each deviation of these members: its constraint, and its index in [`Mixed::deviations`].
    deviations: Vec<(usize, usize)>,
    likelihood: Likelihood<'a>,
}

impl<'a> Mixed<'a> {
    /// The likelihood of `dataset`, with deviations by each of `groupings`. `watcher` is told the
    /// iterations of a fit, and can cancel any method.
    pub fn of(dataset: &'a Dataset, groupings: &[Grouping], watcher: Watcher<'a>) -> Result<Self> {
        Self::if_feasible(dataset, groupings, watcher)?.ok_or_else(|| {
            Error::input(
                "the speakers, items and constraints are too many for a fit with deviations",
                "use fewer constraints or one grouping, or pool the data with <option:random=none>",
            )
        })
    }

    /// [`Mixed::of`], or `None` if one evaluation would cost more than [`MOST_WORK`].
    fn if_feasible(
        dataset: &'a Dataset,
        groupings: &[Grouping],
        watcher: Watcher<'a>,
    ) -> Result<Option<Self>> {
        let (pooled, constraints) = (Likelihood::of(dataset)?, dataset.constraints.len());
        let groupings = checked(dataset, groupings)?;
        let mut parts = IndexMap::<Vec<&str>, Vec<&Datum>>::new();
        for datum in &dataset.data {
            let members = groupings.iter().map(|by| by.member(dataset, datum));
            parts.entry(members.collect()).or_default().push(datum);
        }
        // Each cell keeps a Hessian, so this also bounds the memory.
        let mut work = 10.0 * parts.len() as f64 * (constraints as f64).powi(2);
        if work > MOST_WORK || constraints > MOST_CONSTRAINTS {
            return Ok(None);
        }
        let groups = groups(dataset, &groupings);
        let cell = |(names, data): (&Vec<&str>, &Vec<&Datum>)| {
            watcher.check()?;
            let contrasting = basis::contrasting(dataset, data);
            let bases = groups.iter().zip(names).map(|(group, name)| &group.members[*name]);
            let deviations = bases
                .flat_map(|basis| basis.pivots.iter().copied().zip(basis.places()))
                .filter(|(constraint, _)| contrasting.binary_search(constraint).is_ok());
            let likelihood = Likelihood::of_part(dataset, data)?;
            Ok(Cell { deviations: deviations.collect(), likelihood })
        };
        let mixed = Self {
            dataset,
            watcher,
            cells: parts.iter().map(cell).collect::<Result<_>>()?,
            deviations: vec![0.0; groups.iter().map(Group::size).sum()],
            scores: Vec::new(),
            scales: pooled.scales(),
            constant: -pooled.constant,
            groups,
        };
        // A lattice's Hessian takes two passes over its features for each constraint.
        let lattices = mixed.cells.iter().filter_map(|cell| cell.likelihood.cases.as_ref());
        work += 20.0 * constraints as f64 * lattices.map(|it| it.sizes.total as f64).sum::<f64>();
        work += arrowhead::work(&mixed.blocks(), mixed.deviations.len());
        Ok((work <= MOST_WORK).then_some(mixed))
    }

    /// The sizes of the Hessian's diagonal blocks: the number of deviations of each member of the
    /// grouping that has more deviations.
    fn blocks(&self) -> Vec<usize> {
        let larger = self.groups.iter().min_by_key(|group| std::cmp::Reverse(group.size()));
        larger.iter().flat_map(|group| group.members.values()).map(|it| it.pivots.len()).collect()
    }

    /// The marginal log likelihood, by the Laplace approximation. `variances` has a positive entry
    /// for each constraint and grouping: first the speakers', then the items'.
    pub fn at(&mut self, weights: &[f64], variances: &[f64]) -> Result<f64> {
        let count = self.scales.len();
        let fits = weights.len() == count && variances.len() == count * self.groups.len();
        rankle::error::ensure(fits, rankle::Error::BadShape)?;
        Ok(-self.loss(weights, variances, &mut vec![0.0; weights.len() + variances.len()])?)
    }
}

impl Group<'_> {
    /// The number of deviations of all its members.
    fn size(&self) -> usize {
        self.members.values().map(|basis| basis.pivots.len()).sum()
    }
}

/// `groupings` with speakers before items. It fails unless the frequencies are counts and each
/// grouping has two or more members.
fn checked(dataset: &Dataset, groupings: &[Grouping]) -> Result<Vec<Grouping>> {
    if !dataset.has_counts() {
        let cause = "the frequencies are not whole numbers, and learning a variance takes counts";
        return Err(Error::input(cause, "give how many times each form was observed"));
    }
    let lacks_items = dataset.lacks_inputs() && dataset.data.iter().any(|it| it.item.is_none());
    let check = |&(name, by): &(&str, Grouping)| {
        if by.members(dataset).len() < 2 || by == Grouping::Item && lacks_items {
            let cause = format!("a deviation for each {name} takes data from two or more");
            return Err(Error::input(cause, format!("name them in a column `{name}`")));
        }
        Ok(by)
    };
    Grouping::NAMES.iter().filter(|(_, by)| groupings.contains(by)).map(check).collect()
}

/// The members of each grouping with their bases. The grouping with more deviations is numbered
/// first.
fn groups<'a>(dataset: &'a Dataset, groupings: &[Grouping]) -> Vec<Group<'a>> {
    let group = |&by: &Grouping| {
        let members = by.members(dataset).into_iter();
        Group {
            by,
            members: members.map(|(name, data)| (name, Basis::of(dataset, &data))).collect(),
        }
    };
    let mut groups = Vec::from_iter(groupings.iter().map(group));
    let (mut larger_first, mut end) = (Vec::from_iter(&mut groups), 0);
    larger_first.order_by_key(|group| std::cmp::Reverse(group.size()));
    for basis in larger_first.into_iter().flat_map(|group| group.members.values_mut()) {
        basis.start = end;
        end = basis.places().end;
    }
    groups
}

/// The gradient of each speaker's loss at `weights`, if there are several speakers.
pub fn speaker_gradients(dataset: &Dataset, weights: &[f64]) -> Result<Vec<Vec<f64>>> {
    let speakers = Grouping::Speaker.members(dataset);
    let of_speaker = |data: &Vec<&Datum>| {
        let mut gradient = vec![0.0; weights.len()];
        Likelihood::of_part(dataset, data)?.loss(weights, &mut gradient).map(|_| gradient)
    };
    speakers.values().filter(|_| speakers.len() > 1).map(of_speaker).collect()
}
