//! MaxEnt with random effects: each speaker or item has the population's weights plus a deviation
//! for each constraint. The deviations of a grouping are normal, with one variance that is learnt.

mod arrow;
mod laplace;

use super::matrix::Matrix;
use super::shards::add;
use super::statistics::{Blend, Uncertainty, judge};
use super::{Likelihood, Optimum, Prior, Settings};
use crate::batch::lbfgs::{self, Stop, dot};
use crate::dataset::Datum;
use crate::{Dataset, Error, Result, Watcher};
use indexmap::{IndexMap, IndexSet};
use rankle::learn::Choice;
use serde::Serialize;
use std::ops::{ControlFlow, Range};

/// The least standard deviation of a grouping, which stands for none.
const LEAST_SPREAD: f64 = 1e-3;
/// The most multiplications in one pass over the data, of which a fit takes some hundreds.
const MOST_WORK: f64 = 1e9;

/// What the data may be grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// Who said it.
    Speaker,
    /// The word or stimulus, or else the input.
    Item,
}

impl Choice for Grouping {
    const NAMES: &[(&str, Self)] = &[("speaker", Self::Speaker), ("item", Self::Item)];
}

impl Grouping {
    /// The speaker or the item of a datum.
    fn member<'a>(self, dataset: &'a Dataset, datum: &'a Datum) -> &'a str {
        match self {
            Self::Speaker => datum.speaker.as_deref().unwrap_or_default(),
            Self::Item => {
                datum.item.as_ref().unwrap_or(&dataset.tableaux[datum.parses[0].tableau].input)
            }
        }
    }

    /// The speakers or the items that have data, in file order.
    pub fn members(self, dataset: &Dataset) -> Vec<&str> {
        let members = dataset.data.iter().map(|datum| self.member(dataset, datum));
        IndexSet::<&str>::from_iter(members).into_iter().collect()
    }
}

/// How the members of one grouping differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// The grouping.
    pub by: Grouping,
    /// The variance of each deviation.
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
    /// The latest most probable deviations, member after member. The larger grouping comes first.
    deviations: Vec<f64>,
    /// The size of a typical mark of each constraint.
    scales: Vec<f64>,
    /// The part of the loss that nothing changes.
    constant: f64,
}

struct Group<'a> {
    by: Grouping,
    members: IndexSet<&'a str>,
    /// Where their deviations lie.
    places: Range<usize>,
}

/// The data that share all their members.
struct Cell<'a> {
    /// Where the deviations of each member begin.
    starts: Vec<usize>,
    likelihood: Likelihood<'a>,
}

impl<'a> Mixed<'a> {
    /// The likelihood of `dataset`, with deviations by each of `groupings`.
    pub fn of(dataset: &'a Dataset, groupings: &[Grouping]) -> Result<Self> {
        let (pooled, constraints) = (Likelihood::of(dataset)?, dataset.constraints.len());
        let groups = groups(dataset, groupings)?;
        let mut cells = IndexMap::<Vec<usize>, Vec<&Datum>>::new();
        for datum in &dataset.data {
            let start = |group: &Group<'_>| {
                let member = group.members.get_index_of(group.by.member(dataset, datum));
                group.places.start + constraints * member.expect("every datum has one")
            };
            cells.entry(groups.iter().map(start).collect()).or_default().push(datum);
        }
        let sizes = groups.iter().map(|group| group.places.len());
        let (size, full) =
            (sizes.clone().sum::<usize>(), sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0));
        let work = size as f64 * ((constraints + full) as f64).powi(2)
            + cells.len() as f64 * (constraints as f64).powi(3);
        if work > MOST_WORK {
            return Err(Error::input(
                format!("{size} deviations on {constraints} constraints are too many to fit"),
                "use fewer constraints or one grouping, or pool the data with <option:random=none>",
            ));
        }
        let cell = |(starts, data): (Vec<usize>, Vec<&Datum>)| {
            Ok(Cell { starts, likelihood: Likelihood::of_part(dataset, &data)? })
        };
        Ok(Self {
            dataset,
            groups,
            cells: cells.into_iter().map(cell).collect::<Result<_>>()?,
            deviations: vec![0.0; size],
            scales: pooled.scales(),
            constant: -pooled.constant,
        })
    }

    /// The log likelihood, given a variance for each grouping: first the speakers', then the items'.
    pub fn at(&mut self, weights: &[f64], variances: &[f64]) -> Result<f64> {
        let fits = weights.len() == self.scales.len() && variances.len() == self.groups.len();
        rankle::error::ensure(fits, rankle::Error::BadShape)?;
        Ok(-self.loss(weights, variances, &mut vec![0.0; weights.len() + variances.len()])?)
    }

    /// Finds the population's weights and the variances that make the data most probable, given the
    /// priors. The search begins at the fit that pools the data. `watcher` is told the iterations.
    pub fn maximise(
        &mut self,
        settings: &Settings,
        watcher: Watcher<'_>,
    ) -> Result<(Optimum, Vec<Effect>)> {
        let start = Likelihood::of(self.dataset)?.maximise(settings, watcher)?.weights;
        self.search(settings, start, None, watcher)
    }

    /// The same where the population has the fewer constraints that `blend` makes of these, and the
    /// members still deviate on all. `settings` are for the fewer, and have a start.
    pub(crate) fn maximise_within(
        &mut self,
        blend: &Blend,
        settings: &Settings,
        watcher: Watcher<'_>,
    ) -> Result<Optimum> {
        Ok(self.search(settings, settings.start.clone(), Some(blend), watcher)?.0)
    }

    /// A point of the search is the weights, and then the [`variance`] of each grouping.
    fn search(
        &mut self,
        settings: &Settings,
        mut point: Vec<f64>,
        blend: Option<&Blend>,
        watcher: Watcher<'_>,
    ) -> Result<(Optimum, Vec<Effect>)> {
        if settings.upper_bound.is_some() {
            let cause = "a fit with deviations for speakers or items has no <option:upper-bound>";
            return Err(Error::usage(cause, "leave it out, or give <option:random=none>"));
        }
        let (count, mut failure) = (point.len(), None);
        let typical = self.scales.iter().sum::<f64>() / self.scales.len() as f64;
        point.extend(self.groups.iter().map(|_| coordinate((0.5 / typical).powi(2)).max(1.0)));
        let search = lbfgs::Settings {
            bounds: Some(settings.bounds()),
            memory: 30,
            iterations: 2000,
            gradient_tolerance: 1e-6,
            value_tolerance: 1e-10,
            ..lbfgs::Settings::default()
        };
        let objective = |point: &[f64], gradient: &mut [f64]| {
            // The line search backs away from a failure, and the deviations go back with it.
            let before = self.deviations.clone();
            match self.at_point(point, blend, gradient) {
                Ok(loss) => loss + penalise(settings, point, count, gradient),
                Err(error) => {
                    (failure, self.deviations) = (Some(error), before);
                    f64::INFINITY
                }
            }
        };
        let (end, stop) = lbfgs::minimise(&mut point, &search, objective, |_, progress| {
            watcher(progress.iterations as u64, None);
            ControlFlow::Continue(())
        });
        if let Some(error) = failure.filter(|_| stop == Stop::NotFinite) {
            return Err(error);
        }
        let log_likelihood = -self.at_point(&point, blend, &mut vec![0.0; point.len()])?;
        let effects = self.groups.iter().zip(point.split_off(count)).map(|(group, coordinate)| {
            let deviations = self.deviations[group.places.clone()].chunks(self.scales.len());
            let member = |(name, own): (&&str, &[f64])| Member {
                name: (*name).into(),
                deviations: own.into(),
            };
            let members = group.members.iter().zip(deviations).map(member).collect();
            Effect { by: group.by, variance: variance(coordinate), members }
        });
        let effects = effects.collect();
        let (objective, iterations) = (end.value, end.iterations);
        let optimum = Optimum {
            weights: point,
            log_likelihood,
            objective,
            lower_bound: None,
            iterations,
            stop,
        };
        Ok((optimum, effects))
    }

    /// [`Mixed::loss`] at a point of the search.
    fn at_point(
        &mut self,
        point: &[f64],
        blend: Option<&Blend>,
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (own, coordinates) = point.split_at(point.len() - self.groups.len());
        let variances: Vec<f64> = coordinates.iter().copied().map(variance).collect();
        let Some(blend) = blend else { return self.loss(own, &variances, gradient) };
        let mut weights = vec![0.0; self.scales.len()];
        blend.iter().zip(own).for_each(|(parts, &weight)| add(&mut weights, weight, parts));
        let mut slopes = vec![0.0; weights.len() + variances.len()];
        let loss = self.loss(&weights, &variances, &mut slopes)?;
        let (by_weight, by_spread) = slopes.split_at(weights.len());
        let slopes =
            blend.iter().map(|parts| dot(parts, by_weight)).chain(by_spread.iter().copied());
        gradient.iter_mut().zip(slopes).for_each(|(own, slope)| *own = slope);
        Ok(loss)
    }

    /// The uncertainty of each of the population's `weights`, at an optimum. It allows for that of
    /// the variances.
    pub fn uncertainties(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        effects: &[Effect],
    ) -> Result<Vec<Uncertainty>> {
        let (free, mut point) = (settings.free(weights), weights.to_vec());
        point.extend(effects.iter().map(|effect| coordinate(effect.variance)));
        // A variance that has all but vanished is at its bound.
        let spreads = (weights.len()..point.len()).filter(|&at| point[at] > 3.0);
        let moving: Vec<usize> = free.iter().copied().chain(spreads).collect();
        let (mut hessian, mut gradient) = (Matrix::zero(moving.len()), vec![0.0; point.len()]);
        for (place, &at) in moving.iter().enumerate() {
            for step in [1e-3, -1e-3].map(|step| step / self.scales.get(at).unwrap_or(&1.0)) {
                let mut moved = point.clone();
                moved[at] += step;
                self.at_point(&moved, None, &mut gradient)?;
                // Each entry is the mean of its two estimates, which keeps a flat direction flat.
                for (other, &by) in moving.iter().enumerate() {
                    let share = if other == place { 0.5 } else { 0.25 };
                    hessian.0[place.max(other)][place.min(other)] += share * gradient[by] / step;
                }
            }
        }
        Ok(judge(hessian, settings, weights, &self.scales, &[]))
    }
}

/// The members of each grouping, and where their deviations lie.
fn groups<'a>(dataset: &'a Dataset, groupings: &[Grouping]) -> Result<Vec<Group<'a>>> {
    if !dataset.has_counts() {
        let cause = "the frequencies are not whole numbers, and learning a variance takes counts";
        return Err(Error::input(cause, "give how many times each form was observed"));
    }
    let mut groups = Vec::new();
    for &(name, by) in Grouping::NAMES.iter().filter(|(_, by)| groupings.contains(by)) {
        let members = IndexSet::from_iter(by.members(dataset));
        if members.len() < 2 || by == Grouping::Item && dataset.lacks_inputs() {
            let column = if by == Grouping::Item { "input" } else { "speaker" };
            return Err(Error::input(
                format!("a deviation for each {name} takes data from two or more"),
                format!("name them in a column `{column}`"),
            ));
        }
        groups.push(Group { by, members, places: 0..0 });
    }
    let (mut larger_first, mut end) = (Vec::from_iter(&mut groups), 0);
    larger_first.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    for group in larger_first {
        group.places = end..end + group.members.len() * dataset.constraints.len();
        end = group.places.end;
    }
    Ok(groups)
}

/// The variance that a coordinate of the search stands for. Like a weight, that stops at 0.
fn variance(coordinate: f64) -> f64 {
    (LEAST_SPREAD * libm::exp(coordinate)).powi(2)
}

fn coordinate(variance: f64) -> f64 {
    libm::log(variance.sqrt() / LEAST_SPREAD)
}

/// Returns the penalty of the priors, and adds its slopes. A standard deviation has the weak prior,
/// which keeps it finite where every member is categorical.
fn penalise(settings: &Settings, point: &[f64], weights: usize, gradient: &mut [f64]) -> f64 {
    let (mut penalty, _) = settings.penalise(&point[..weights], gradient);
    for (&coordinate, slope) in point.iter().zip(gradient).skip(weights) {
        let pull = variance(coordinate) / Prior::WEAK.variance;
        (penalty, *slope) = (penalty + pull / 2.0, *slope + pull);
    }
    penalty
}

/// The gradient of each speaker's loss at `weights`, if there are several speakers.
pub(crate) fn speakers_slopes(dataset: &Dataset, weights: &[f64]) -> Result<Vec<Vec<f64>>> {
    let mut speakers = IndexMap::<&str, Vec<&Datum>>::new();
    for datum in &dataset.data {
        speakers.entry(Grouping::Speaker.member(dataset, datum)).or_default().push(datum);
    }
    let slopes = |data: &Vec<&Datum>| {
        let mut slopes = vec![0.0; weights.len()];
        Likelihood::of_part(dataset, data)?.loss(weights, &mut slopes).map(|_| slopes)
    };
    speakers.values().filter(|_| speakers.len() > 1).map(slopes).collect()
}
