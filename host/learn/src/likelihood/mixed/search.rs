//! The search for the population's weights and the variances.
//!
//! A point of the search is the weights, and then a coordinate x ≥ 0 for each variance v, with
//! v = u (eˣ − 1). The unit u is about the sampling variance of one member's weight. The information
//! about v is then ∝ 1 / (v + u)², so that about x is constant, and a variance can reach 0.

use super::{Effect, Member, Mixed};
use crate::likelihood::statistics::Embedding;
use crate::likelihood::{Likelihood, Optimum, Prior, Settings};
use crate::maths::lbfgs::{self, dot};
use crate::maths::penalised::Penalty;
use crate::maths::shards::add;
use rankle_data::Result;

/// Every variance is raised by this many units u, so that a variance of 0 has a finite precision.
const FLOOR: f64 = 1e-6;

/// The map between one variance v and its search coordinate x = log(1 + v / u).
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The u in x = log(1 + v / u): about the sampling variance of one member's weight.
    pub unit: f64,
    /// The number of speakers or items that have data on this variance's constraint.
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
    /// priors. The search begins at the fit that pools the data.
    pub fn maximise(&mut self, settings: &Settings) -> Result<(Optimum, Vec<Effect>)> {
        let weights = Likelihood::of(self.dataset)?.maximise(settings, self.watcher)?.weights;
        let variances = self.scales.iter().map(|scale| (0.5 / scale).powi(2));
        let variances = Vec::from_iter(variances).repeat(self.groups.len());
        self.search(settings, weights, &variances, None)
    }

    /// Fits the null model of a test: the population's weights are restricted to the image of
    /// `embedding`, while members still deviate on every constraint. `settings` are those of the
    /// smaller model, and must have a start. The variances start at those of `effects`.
    pub fn maximise_within(
        &mut self,
        embedding: &Embedding,
        settings: &Settings,
        effects: &[Effect],
    ) -> Result<Optimum> {
        let variances = Vec::from_iter(effects.iter().flat_map(|it| it.variances.clone()));
        Ok(self.search(settings, settings.start.clone(), &variances, Some(embedding))?.0)
    }

    /// The scale of each variance, from the Fisher information of the data at weights of 0.
    pub(super) fn variance_scales(&mut self) -> Result<Vec<Scale>> {
        let (all, zero) = (Vec::from_iter(0..self.scales.len()), vec![0.0; self.scales.len()]);
        let mut information = zero.clone();
        for cell in &mut self.cells {
            let hessian = cell.likelihood.hessian(&zero, &all, self.watcher)?;
            information.iter_mut().zip(hessian.diagonal()).for_each(|(sum, own)| *sum += own.abs());
        }
        let mut scales = Vec::new();
        for group in &self.groups {
            let mut members = zero.clone();
            let columns = group.members.values().flat_map(|basis| &basis.columns);
            columns.for_each(|(constraint, _)| members[*constraint] += 1.0);
            scales.extend(all.iter().map(|&at| {
                // Floor a member's information at a tenth of that of one 50:50 token (scale² / 4).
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
        embedding: Option<&Embedding>,
    ) -> Result<(Optimum, Vec<Effect>)> {
        let (count, scales, watcher) = (point.len(), self.variance_scales()?, self.watcher);
        let start = |(scale, &variance): (&Scale, &f64)| {
            if scale.members > 0.0 { scale.coordinate(variance) } else { 0.0 }
        };
        point.extend(scales.iter().zip(variances).map(start));
        let mut bounds = vec![settings.bounds(); count];
        bounds.resize(point.len(), [0.0, f64::INFINITY]);
        let search = lbfgs::Settings {
            own_bounds: Some(&bounds),
            curvature: Some(&self.guess_curvature(&scales, variances, embedding)),
            memory: 50,
            iterations: 2000,
            gradient_tolerance: 1e-5,
            // The tolerance is relative and loss ≈ token count, so this is a change of about 0.0001.
            value_tolerance: 1e-4 / self.dataset.data.iter().map(|it| it.frequency).sum::<f64>(),
            ..lbfgs::Settings::default()
        };
        let objective = &mut |point: &[f64], gradient: &mut [f64]| {
            // After an error the line search backtracks, so restore the deviations that it starts from.
            let before = self.deviations.clone();
            let loss = self.at_point(point, &scales, embedding, gradient);
            Ok(loss.inspect_err(|_| self.deviations = before)?
                + penalise(settings, point, &scales, gradient))
        };
        let (end, stop) = lbfgs::minimise(&mut point, &search, watcher, objective, &mut |now| {
            watcher.report(now.iterations as u64, None);
            false
        })?;
        let log_likelihood =
            -self.at_point(&point, &scales, embedding, &mut vec![0.0; point.len()])?;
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
        embedding: Option<&Embedding>,
    ) -> Vec<f64> {
        let count = self.scales.len();
        let sampling = |at: usize| (variances[at] + scales[at].unit) / scales[at].members.max(1.0);
        let of_weight = |at| (at..scales.len()).step_by(count).map(sampling).sum::<f64>().recip();
        let mut curvature = Vec::from_iter((0..count).map(of_weight));
        if let Some(embedding) = embedding {
            let embedded = |parts: &Vec<f64>| {
                parts.iter().zip(&curvature).map(|(part, own)| part * part * own).sum::<f64>()
            };
            curvature = embedding.iter().map(|parts| embedded(parts).max(1e-6)).collect();
        }
        curvature.extend(scales.iter().map(|scale| scale.members.max(1.0) / 4.0));
        curvature
    }

    /// The random effects at the latest mode: deviation = variance × the member's score.
    fn effects(&self, variances: &[f64]) -> Vec<Effect> {
        let count = self.scales.len();
        let each = self.groups.iter().zip(variances.chunks(count)).zip(self.scores.chunks(count));
        each.map(|((group, variances), scores)| {
            // Adding 0.0 turns −0.0 into 0.0.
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

    /// [`Mixed::loss`] and its gradient at a search point, by the chain rule through `embedding`
    /// and v = u (eˣ − 1).
    pub(super) fn at_point(
        &mut self,
        point: &[f64],
        scales: &[Scale],
        embedding: Option<&Embedding>,
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (own, coordinates) = point.split_at(point.len() - scales.len());
        let variances = floored_variances(scales, coordinates);
        let mut weights = own.to_vec();
        if let Some(embedding) = embedding {
            weights = vec![0.0; self.scales.len()];
            embedding.iter().zip(own).for_each(|(parts, &weight)| add(&mut weights, weight, parts));
        }
        let mut partials = vec![0.0; weights.len() + variances.len()];
        let loss = self.loss(&weights, &variances, &mut partials)?;
        let (by_weight, by_variance) = partials.split_at(weights.len());
        let (by_own, by_coordinate) = gradient.split_at_mut(own.len());
        for (at, partial) in by_own.iter_mut().enumerate() {
            *partial = embedding.map_or(by_weight[at], |embedding| dot(&embedding[at], by_weight));
        }
        for (at, partial) in by_coordinate.iter_mut().enumerate() {
            *partial = by_variance[at] * scales[at].unit * libm::exp(coordinates[at]);
        }
        Ok(loss)
    }
}

/// The variances at these coordinates, each raised by [`FLOOR`] units.
pub(super) fn floored_variances(scales: &[Scale], coordinates: &[f64]) -> Vec<f64> {
    scales
        .iter()
        .zip(coordinates)
        .map(|(scale, &x)| scale.variance(x) + FLOOR * scale.unit)
        .collect()
}

/// Returns the priors' penalty, and adds its gradient. Each standard deviation has [`Prior::WEAK`],
/// which keeps it finite when no member's outputs vary.
fn penalise(settings: &Settings, point: &[f64], scales: &[Scale], gradient: &mut [f64]) -> f64 {
    let (weights, coordinates) = point.split_at(point.len() - scales.len());
    let (mut penalty, _) = Penalty::Gaussian(&settings.priors).add(0.0, weights, gradient, None);
    for ((scale, &x), partial) in scales.iter().zip(coordinates).zip(&mut gradient[weights.len()..])
    {
        penalty += scale.variance(x) / (2.0 * Prior::WEAK.variance);
        *partial += (scale.variance(x) + scale.unit) / (2.0 * Prior::WEAK.variance);
    }
    penalty
}
