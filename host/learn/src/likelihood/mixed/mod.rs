//! MaxEnt with random effects: each speaker or item has the population's weights plus a deviation
//! for each constraint. The deviations are independent and normal, and each constraint has a variance
//! of its own in each grouping. In lme4's notation that is `(0 + A + B || speaker)`.

mod arrow;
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
use rankle_data::{Dataset, Error, Result, Watcher};
use serde::Serialize;

/// The most multiplications in one pass over the data, of which a fit takes some hundreds.
const MOST_WORK: f64 = 1e9;

/// How the members of one grouping differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// The grouping.
    pub by: Grouping,
    /// The variance of the deviations on each constraint.
    pub variances: Vec<f64>,
    /// The mean of those variances.
    pub variance: f64,
    /// Its members, in file order.
    pub members: Vec<Member>,
}

/// One speaker or item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// What it most probably adds to the population's weight of each constraint.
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
        _ => Mixed::of(dataset, groupings)?.maximise(settings, watcher),
    }
}

/// The likelihood of grouped data, as a function of the population's weights and the variances.
pub struct Mixed<'a> {
    dataset: &'a Dataset,
    groups: Vec<Group<'a>>,
    cells: Vec<Cell<'a>>,
    /// The latest most probable deviations, in the members' bases. The larger grouping comes first.
    deviations: Vec<f64>,
    /// For each grouping and constraint, each member's latest deviation divided by the variance.
    scores: Vec<Vec<f64>>,
    /// The size of a typical mark of each constraint.
    scales: Vec<f64>,
    /// The part of the loss that nothing changes.
    constant: f64,
}

struct Group<'a> {
    by: Grouping,
    members: IndexMap<&'a str, Basis>,
}

/// The data that share all their members.
struct Cell<'a> {
    /// Each deviation that bears on them: its constraint, and its place.
    deviations: Vec<(usize, usize)>,
    likelihood: Likelihood<'a>,
}

impl<'a> Mixed<'a> {
    /// The likelihood of `dataset`, with deviations by each of `groupings`.
    pub fn of(dataset: &'a Dataset, groupings: &[Grouping]) -> Result<Self> {
        Self::if_feasible(dataset, groupings)?.ok_or_else(|| {
            Error::input(
                "the speakers, items and constraints are too many for a fit with deviations",
                "use fewer constraints or one grouping, or pool the data with <option:random=none>",
            )
        })
    }

    /// The same, unless a pass would take more than [`MOST_WORK`].
    fn if_feasible(dataset: &'a Dataset, groupings: &[Grouping]) -> Result<Option<Self>> {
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
        work += arrow::work(&mixed.blocks(), mixed.deviations.len());
        Ok((work <= MOST_WORK).then_some(mixed))
    }

    /// The number of deviations of each member of the larger grouping.
    fn blocks(&self) -> Vec<usize> {
        let larger = self.groups.iter().min_by_key(|group| std::cmp::Reverse(group.size()));
        larger.iter().flat_map(|group| group.members.values()).map(|it| it.pivots.len()).collect()
    }

    /// The log likelihood. `variances` has one above 0 for each constraint: first the speakers', then
    /// the items'.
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

/// `groupings` in their usual order, if the data allow them.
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

/// The members of each grouping, and where their deviations lie.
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
    larger_first.sort_by_key(|group| std::cmp::Reverse(group.size()));
    for basis in larger_first.into_iter().flat_map(|group| group.members.values_mut()) {
        basis.start = end;
        end = basis.places().end;
    }
    groups
}

/// The gradient of each speaker's loss at `weights`, if there are several speakers.
pub fn speakers_slopes(dataset: &Dataset, weights: &[f64]) -> Result<Vec<Vec<f64>>> {
    let speakers = Grouping::Speaker.members(dataset);
    let slopes = |data: &Vec<&Datum>| {
        let mut slopes = vec![0.0; weights.len()];
        Likelihood::of_part(dataset, data)?.loss(weights, &mut slopes).map(|_| slopes)
    };
    speakers.values().filter(|_| speakers.len() > 1).map(slopes).collect()
}
