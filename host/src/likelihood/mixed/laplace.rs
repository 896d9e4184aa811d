//! The likelihood with the deviations integrated out, by Laplace's approximation, and its gradient.
//!
//! The loss is the joint one at the most probable deviations, plus half the log determinant of its
//! curvature there.

use super::arrow::Arrow;
use super::{Cell, Mixed};
use crate::Result;
use crate::batch::lbfgs::dot;
use crate::likelihood::matrix::Matrix;
use crate::likelihood::shards::add;

/// The most steps of Newton's method.
const MOST_STEPS: usize = 100;
/// The step of a second difference, in harmony.
const STEP: f64 = 3e-3;

/// A cell's loss near some weights.
struct Local {
    weights: Vec<f64>,
    gradient: Vec<f64>,
    hessian: Matrix,
}

/// The most probable deviations' joint loss, the factors of its curvature, and each cell there.
struct Mode {
    loss: f64,
    factors: Arrow,
    locals: Vec<Local>,
}

impl Cell<'_> {
    /// `base`, plus the part of `deviations` that belongs to each of its members.
    fn shifted(&self, base: &[f64], deviations: &[f64]) -> Vec<f64> {
        let mut sum = base.to_vec();
        self.starts
            .iter()
            .for_each(|&start| add(&mut sum, 1.0, &deviations[start..][..base.len()]));
        sum
    }

    /// Adds `slopes` to the part of `all` that belongs to each of its members.
    fn spread(&self, slopes: &[f64], all: &mut [f64]) {
        self.starts.iter().for_each(|&start| add(&mut all[start..][..slopes.len()], 1.0, slopes));
    }

    /// The slopes of half the trace of its Hessian times the covariance of its weights. They come
    /// from second differences of the gradient, along the columns of that covariance's factor.
    fn skew(&mut self, local: &Local, covariance: &Arrow, scales: &[f64]) -> Result<Vec<f64>> {
        let bent = local.hessian.diagonal().enumerate().filter(|&(_, bend)| bend != 0.0);
        let active: Vec<usize> = bent.map(|(constraint, _)| constraint).collect();
        let mut own = Matrix::zero(active.len());
        for (row, &one) in own.0.iter_mut().zip(&active) {
            for (entry, &other) in row.iter_mut().zip(&active) {
                let pairs =
                    self.starts.iter().flat_map(|a| self.starts.iter().map(move |b| (a, b)));
                *entry = pairs.map(|(a, b)| covariance[[a + one, b + other]]).sum();
            }
        }
        let Matrix(factor) = own.factor(1e-14);
        let [mut skew, mut gradient] = [(); 2].map(|()| vec![0.0; scales.len()]);
        for column in 0..active.len() {
            let along = factor.iter().zip(&active).skip(column).map(|(row, &at)| (at, row[column]));
            let size = along.clone().map(|(at, by)| by.abs() * scales[at]).fold(0.0, f64::max);
            for step in [STEP / size, -STEP / size].into_iter().filter(|step| step.is_finite()) {
                let mut moved = local.weights.clone();
                along.clone().for_each(|(at, by)| moved[at] += step * by);
                self.likelihood.loss(&moved, &mut gradient)?;
                add(&mut gradient, -1.0, &local.gradient);
                add(&mut skew, 0.5 / (step * step), &gradient);
            }
        }
        Ok(skew)
    }
}

impl Mixed<'_> {
    /// Returns minus the log likelihood, and writes its slopes by the population's `weights` and then
    /// by the log of each grouping's standard deviation.
    pub(super) fn loss(
        &mut self,
        weights: &[f64],
        variances: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let mut precisions = vec![0.0; self.deviations.len()];
        for (group, variance) in self.groups.iter().zip(variances) {
            precisions[group.places.clone()].fill(variance.recip());
        }
        let Mode { loss, factors, locals } = self.mode(weights, &precisions)?;
        let volume =
            factors.log_determinant() - precisions.iter().map(|&it| libm::log(it)).sum::<f64>();

        gradient.fill(0.0);
        let (by_weight, by_spread) = gradient.split_at_mut(weights.len());
        let (covariance, mut skews) = (factors.clone().inverse(), vec![0.0; precisions.len()]);
        for (cell, local) in self.cells.iter_mut().zip(&locals) {
            let skew = cell.skew(local, &covariance, &self.scales)?;
            cell.spread(&skew, &mut skews);
            add(by_weight, 1.0, &skew);
            add(by_weight, 1.0, &local.gradient);
        }
        // The mode moves with the parameters, and the determinant with the mode.
        let (pulls, zero) = (factors.solve(skews), vec![0.0; weights.len()]);
        for (cell, local) in self.cells.iter().zip(&locals) {
            add(by_weight, -1.0, &local.hessian.times(&cell.shifted(&zero, &pulls)));
        }
        for (slope, group) in by_spread.iter_mut().zip(&self.groups) {
            let of_deviation = |at: usize| {
                let own = self.deviations[at];
                1.0 - (own * own + covariance[[at, at]] - 2.0 * pulls[at] * own) * precisions[at]
            };
            *slope = group.places.clone().map(of_deviation).sum();
        }
        Ok(loss + volume / 2.0 + self.constant)
    }

    /// Moves the deviations to their most probable values, by Newton's method.
    fn mode(&mut self, weights: &[f64], precisions: &[f64]) -> Result<Mode> {
        let (all, mut last) = (Vec::from_iter(0..weights.len()), f64::INFINITY);
        let (mut loss, mut gradient, mut locals) = self.joint(weights, precisions)?;
        for _ in 0..MOST_STEPS {
            for (cell, local) in self.cells.iter_mut().zip(&mut locals) {
                local.hessian = cell.likelihood.hessian(&local.weights, &all)?;
            }
            let factors = self.curvature(&locals, precisions)?;
            let step = factors.solve(gradient.clone());
            let fall = dot(&step, &gradient);
            // Near the mode, rounding hides the fall of the loss, and at last that of the gradient.
            let is_near = fall < 1e-6;
            if fall < 1e-20 || is_near && fall > last / 2.0 {
                return Ok(Mode { loss, factors, locals });
            }
            let (start, before) = (self.deviations.clone(), loss);
            for halvings in 0..50 {
                self.deviations.copy_from_slice(&start);
                add(&mut self.deviations, -libm::exp2(-f64::from(halvings)), &step);
                (loss, gradient, locals) = self.joint(weights, precisions)?;
                if is_near || loss <= before {
                    break;
                }
            }
            last = fall;
        }
        Err(rankle::Error::NotFinite.into())
    }

    /// The loss of the data and the deviations together, its slopes by those, and each cell's own,
    /// as yet without its Hessian.
    fn joint(
        &mut self,
        weights: &[f64],
        precisions: &[f64],
    ) -> Result<(f64, Vec<f64>, Vec<Local>)> {
        let mut slopes = Vec::from_iter(self.deviations.iter().zip(precisions).map(|(a, b)| a * b));
        let (mut loss, mut locals) = (dot(&slopes, &self.deviations) / 2.0, Vec::new());
        for cell in &mut self.cells {
            let mut gradient = vec![0.0; weights.len()];
            let weights = cell.shifted(weights, &self.deviations);
            loss += cell.likelihood.loss(&weights, &mut gradient)?;
            cell.spread(&gradient, &mut slopes);
            locals.push(Local { weights, gradient, hessian: Matrix::zero(0) });
        }
        Ok((loss, slopes, locals))
    }

    /// The factors of the joint loss's Hessian. Where hidden structure bends it the wrong way, the
    /// prior is stiffened until it does not.
    fn curvature(&self, locals: &[Local], precisions: &[f64]) -> Result<Arrow> {
        let split = self.groups.iter().map(|group| group.places.len()).max().unwrap_or(0);
        let mut sum = Arrow::zero(self.scales.len(), split, precisions.len());
        for (Cell { starts, .. }, Local { hessian, .. }) in self.cells.iter().zip(locals) {
            for (one, row) in hessian.0.iter().enumerate() {
                for (other, &bend) in row.iter().enumerate().filter(|&(_, &bend)| bend != 0.0) {
                    starts.iter().for_each(|start| sum[[start + one, start + other]] += bend);
                    if let [first, second] = starts[..] {
                        sum[[first + one, second + other]] += bend;
                        sum[[first + other, second + one]] += if one == other { 0.0 } else { bend };
                    }
                }
            }
        }
        let stiffened = |power: i32| {
            let (mut sum, times) = (sum.clone(), 4f64.powi(power));
            precisions.iter().enumerate().for_each(|(at, own)| sum[[at, at]] += times * own);
            sum.factor()
        };
        (0..20).find_map(stiffened).ok_or(rankle::Error::NotFinite.into())
    }
}
