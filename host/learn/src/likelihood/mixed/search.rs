//! The search for the population's weights and the variances.
//!
//! A point of the search is the weights, and then a coordinate x ≥ 0 for each variance v, with
//! v = u (eˣ − 1). The unit u is about the sampling variance of one member's weight. The information
//! about v is then ∝ 1 / (v + u)², so that about x is constant, and a variance can reach 0.

use super::{Effect, Member, Mixed};
use crate::likelihood::statistics::Blend;
use crate::likelihood::{Likelihood, Optimum, Prior, Settings};
use crate::maths::lbfgs::{self, Stop, dot};
use crate::maths::shards::add;
use rankle_data::{Result, Watcher};
use std::ops::ControlFlow;

/// A variance of 0 is computed with as this many units, which keeps the prior's precision finite.
const FLOOR: f64 = 1e-6;

/// The scale of one variance.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The unit u.
    pub unit: f64,
    /// How many members have data on its constraint.
    members: f64,
}

impl Scale {
    fn variance(self, coordinate: f64) -> f64 {
        self.unit * libm::expm1(coordinate)
    }

    pub fn coordinate(self, variance: f64) -> f64 {
        libm::log1p(variance / self.unit)
    }
}

impl Mixed<'_> {
    /// Finds the population's weights and the variances that make the data most probable, given the
    /// priors. The search begins at the fit that pools the data. `watcher` is told the iterations.
    pub fn maximise(
        &mut self,
        settings: &Settings,
        watcher: Watcher<'_>,
    ) -> Result<(Optimum, Vec<Effect>)> {
        let weights = Likelihood::of(self.dataset)?.maximise(settings, watcher)?.weights;
        let variances = self.scales.iter().map(|scale| (0.5 / scale).powi(2));
        let variances = Vec::from_iter(variances).repeat(self.groups.len());
        self.search(settings, weights, &variances, None, watcher)
    }

    /// The same where the population has the fewer constraints that `blend` makes of these, and the
    /// members still deviate on all. `settings` are for the fewer, and have a start. The variances
    /// start at those of `effects`.
    pub fn maximise_within(
        &mut self,
        blend: &Blend,
        settings: &Settings,
        effects: &[Effect],
        watcher: Watcher<'_>,
    ) -> Result<Optimum> {
        let variances = Vec::from_iter(effects.iter().flat_map(|it| it.variances.clone()));
        Ok(self.search(settings, settings.start.clone(), &variances, Some(blend), watcher)?.0)
    }

    /// The scale of each variance, from the information in the data at weights of 0.
    pub(super) fn variance_scales(&mut self) -> Result<Vec<Scale>> {
        let (all, zero) = (Vec::from_iter(0..self.scales.len()), vec![0.0; self.scales.len()]);
        let mut information = zero.clone();
        for cell in &mut self.cells {
            let hessian = cell.likelihood.hessian(&zero, &all)?;
            information.iter_mut().zip(hessian.diagonal()).for_each(|(sum, own)| *sum += own.abs());
        }
        let mut scales = Vec::new();
        for group in &self.groups {
            let mut members = zero.clone();
            let columns = group.members.values().flat_map(|basis| &basis.columns);
            columns.for_each(|(constraint, _)| members[*constraint] += 1.0);
            scales.extend(all.iter().map(|&at| {
                // A member counts as having at least a tenth of a token's worth.
                let least = 0.025 * self.scales[at].powi(2);
                let each = (information[at] / members[at].max(1.0)).max(least);
                Scale { unit: 2.0 / each, members: members[at] }
            }));
        }
        Ok(scales)
    }

    fn search(
        &mut self,
        settings: &Settings,
        mut point: Vec<f64>,
        variances: &[f64],
        blend: Option<&Blend>,
        watcher: Watcher<'_>,
    ) -> Result<(Optimum, Vec<Effect>)> {
        let (count, scales, mut failure) = (point.len(), self.variance_scales()?, None);
        let start = |(scale, &variance): (&Scale, &f64)| {
            if scale.members > 0.0 { scale.coordinate(variance) } else { 0.0 }
        };
        point.extend(scales.iter().zip(variances).map(start));
        let mut bounds = vec![settings.bounds(); count];
        bounds.resize(point.len(), [0.0, f64::INFINITY]);
        let search = lbfgs::Settings {
            own_bounds: Some(&bounds),
            curvature: Some(&self.guess_curvature(&scales, variances, blend)),
            memory: 50,
            iterations: 2000,
            gradient_tolerance: 1e-5,
            // The loss is of the order of the tokens, so this is about 0.0001 in ten iterations.
            value_tolerance: 1e-4 / self.dataset.data.iter().map(|it| it.frequency).sum::<f64>(),
            ..lbfgs::Settings::default()
        };
        let objective = |point: &[f64], gradient: &mut [f64]| {
            // The line search backs away from a failure, and the deviations go back with it.
            let before = self.deviations.clone();
            match self.at_point(point, &scales, blend, gradient) {
                Ok(loss) => loss + penalise(settings, point, &scales, gradient),
                Err(error) => {
                    (failure, self.deviations) = (Some(error), before);
                    f64::INFINITY
                }
            }
        };
        let (end, stop) = lbfgs::minimise(&mut point, &search, objective, |_, progress| {
            watcher.report(progress.iterations as u64, None);
            ControlFlow::Continue(())
        });
        if let Some(error) = failure.filter(|_| stop == Stop::NotFinite) {
            return Err(error);
        }
        let log_likelihood = -self.at_point(&point, &scales, blend, &mut vec![0.0; point.len()])?;
        let variances = scales.iter().zip(point.split_off(count));
        let effects = self.effects(&Vec::from_iter(variances.map(|(scale, x)| scale.variance(x))));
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

    /// A guess at the Hessian's diagonal. With n members, a weight has the sampling variance
    /// (v + u) / n, and a variance's coordinate has 2 / n.
    fn guess_curvature(
        &self,
        scales: &[Scale],
        variances: &[f64],
        blend: Option<&Blend>,
    ) -> Vec<f64> {
        let count = self.scales.len();
        let sampling = |at: usize| (variances[at] + scales[at].unit) / scales[at].members.max(1.0);
        let of_weight = |at| (at..scales.len()).step_by(count).map(sampling).sum::<f64>().recip();
        let mut curvature = Vec::from_iter((0..count).map(of_weight));
        if let Some(blend) = blend {
            let blended = |parts: &Vec<f64>| {
                parts.iter().zip(&curvature).map(|(part, own)| part * part * own).sum::<f64>()
            };
            curvature = blend.iter().map(|parts| blended(parts).max(1e-6)).collect();
        }
        curvature.extend(scales.iter().map(|scale| scale.members.max(1.0) / 4.0));
        curvature
    }

    /// The members' latest deviations, under these `variances`.
    fn effects(&self, variances: &[f64]) -> Vec<Effect> {
        let count = self.scales.len();
        let each = self.groups.iter().zip(variances.chunks(count)).zip(self.scores.chunks(count));
        each.map(|((group, variances), scores)| {
            // Adding 0 makes one number of the two zeros.
            let member = |(at, name): (usize, &&str)| Member {
                name: (*name).into(),
                deviations: variances
                    .iter()
                    .zip(scores)
                    .map(|(v, own)| v * own[at] + 0.0)
                    .collect(),
            };
            Effect {
                by: group.by,
                variances: variances.to_vec(),
                variance: variances.iter().sum::<f64>() / count as f64,
                members: group.members.keys().enumerate().map(member).collect(),
            }
        })
        .collect()
    }

    /// [`Mixed::loss`] at a point of the search.
    pub(super) fn at_point(
        &mut self,
        point: &[f64],
        scales: &[Scale],
        blend: Option<&Blend>,
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (own, coordinates) = point.split_at(point.len() - scales.len());
        let variances = floored_variances(scales, coordinates);
        let mut weights = own.to_vec();
        if let Some(blend) = blend {
            weights = vec![0.0; self.scales.len()];
            blend.iter().zip(own).for_each(|(parts, &weight)| add(&mut weights, weight, parts));
        }
        let mut slopes = vec![0.0; weights.len() + variances.len()];
        let loss = self.loss(&weights, &variances, &mut slopes)?;
        let (by_weight, by_variance) = slopes.split_at(weights.len());
        let (by_own, by_coordinate) = gradient.split_at_mut(own.len());
        for (at, slope) in by_own.iter_mut().enumerate() {
            *slope = blend.map_or(by_weight[at], |blend| dot(&blend[at], by_weight));
        }
        for (at, slope) in by_coordinate.iter_mut().enumerate() {
            *slope = by_variance[at] * scales[at].unit * libm::exp(coordinates[at]);
        }
        Ok(loss)
    }
}

/// The variances that the loss is computed with, at these coordinates.
pub(super) fn floored_variances(scales: &[Scale], coordinates: &[f64]) -> Vec<f64> {
    scales
        .iter()
        .zip(coordinates)
        .map(|(scale, &x)| scale.variance(x) + FLOOR * scale.unit)
        .collect()
}

/// Returns the penalty of the priors, and adds its slopes. A standard deviation has the weak prior,
/// which keeps it finite where every member is categorical.
fn penalise(settings: &Settings, point: &[f64], scales: &[Scale], gradient: &mut [f64]) -> f64 {
    let (weights, coordinates) = point.split_at(point.len() - scales.len());
    let (mut penalty, _) = settings.penalise(weights, gradient);
    for ((scale, &x), slope) in scales.iter().zip(coordinates).zip(&mut gradient[weights.len()..]) {
        penalty += scale.variance(x) / (2.0 * Prior::WEAK.variance);
        *slope += (scale.variance(x) + scale.unit) / (2.0 * Prior::WEAK.variance);
    }
    penalty
}
