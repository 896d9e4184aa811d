//! How sure the population's weights are, from the curvature of the loss at its minimum.
//!
//! The variances are estimated from few members, and maximum likelihood makes them too small. So
//! intervals and tests take a [`Correction`]: Satterthwaite's degrees of freedom, and the growth in
//! a sampling variance that one Newton step toward restricted maximum likelihood (REML) would bring.

use super::arrow::Arrow;
use super::search::{Scale, floored_variances};
use super::{Effect, Mixed};
use crate::likelihood::Settings;
use crate::likelihood::distributions::Correction;
use crate::likelihood::statistics::{Blend, Uncertainty, judge, null_space};
use crate::maths::lbfgs::dot;
use crate::maths::matrix::Matrix;
use crate::maths::shards::add;
use rankle_data::Result;
use std::ops::Range;

/// The most parameters whose curvature comes from differences, which take a pass over the data each.
const MOST_DIFFERENCES: usize = 40;
/// The step of a difference, in harmony or in a variance's coordinate.
const STEP: f64 = 1e-4;
/// The share by which each variance's information is raised, since the data may settle only a sum.
const RIDGE: f64 = 1e-3;

/// An optimum, as a point of the search.
struct Place {
    point: Vec<f64>,
    scales: Vec<Scale>,
    /// The weights that are not at a bound.
    free: Vec<usize>,
    /// The variances that are above 0.
    varying: Vec<usize>,
}

/// The Fisher information of the linear mixed model that approximates the fit at its mode, in the
/// free weights and then some variances' coordinates x.
///
/// The data measure the deviations z with the precision W = P − P (H + P)⁻¹ P. Raising a weight is
/// like adding u, its column r of R, to the z of every member of one grouping, so the weights' block
/// M has the entries uᵀ W u′. Each member adds ½ (rᵀ W r′)² to the entry of two variances.
struct Information {
    free: Vec<usize>,
    /// The matrix, without the weights' priors.
    matrix: Matrix,
    /// Its Cholesky factor L, with them. The weights' own block is M = L₁ L₁ᵀ.
    factor: Matrix,
    /// For each variance v and each member, √(dv/dx) L₁⁻¹ J, where J has rᵀ W u for each weight. The
    /// derivative of M by v is −Σ J Jᵀ.
    responses: Vec<Vec<Vec<f64>>>,
    /// L⁻¹ t, where t is minus the gradient of REML's further term ½ log det M by the coordinates x.
    toward_reml: Vec<f64>,
}

impl Mixed<'_> {
    /// The uncertainty of each of the population's `weights`, at an optimum. It allows for that of
    /// the variances.
    pub fn uncertainties(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        effects: &[Effect],
    ) -> Result<Vec<Uncertainty>> {
        let place = self.place(settings, weights, effects)?;
        // A variance of 0 is an estimate too, and often too low for a baseline weight.
        let information =
            self.information(settings, &place, &Vec::from_iter(0..place.scales.len()))?;
        let hessian = match place.free.len() + place.varying.len() <= MOST_DIFFERENCES {
            true => self.hessian(&place)?,
            false => Matrix(information.matrix.0[..place.free.len()].to_vec()),
        };
        let mut all = judge(hessian, settings, weights, &self.scales, &[]);
        for (constraint, one) in all.iter_mut().enumerate() {
            one.interval = one.standard_error.map(|error| {
                let reach =
                    information.correction(&[unit(constraint, weights.len())]).reach() * error;
                [weights[constraint] - reach, weights[constraint] + reach]
            });
        }
        Ok(all)
    }

    /// The correction for a test of this model, at its optimum, against the one that `blend` makes.
    pub fn correction(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        effects: &[Effect],
        blend: &Blend,
    ) -> Result<Correction> {
        // Gram-Schmidt: the contrasts under test are what the unit vectors add to the span of the
        // blend and of the changes that the data cannot see.
        let untested = [blend.clone(), null_space(self.dataset)].concat();
        let units = (0..weights.len()).map(|at| unit(at, weights.len()));
        let (mut basis, mut shared) = (Vec::<Vec<f64>>::new(), 0);
        for (index, mut vector) in untested.iter().cloned().chain(units).enumerate() {
            for known in &basis {
                let along = dot(&vector, known) / dot(known, known);
                add(&mut vector, -along, known);
            }
            if dot(&vector, &vector) > 1e-12 {
                shared += usize::from(index < untested.len());
                basis.push(vector);
            }
        }
        // The smaller model's fit lets a variance of 0 rise, so the statistic already allows for those.
        let place = self.place(settings, weights, effects)?;
        Ok(self.information(settings, &place, &place.varying)?.correction(&basis[shared..]))
    }

    fn place(&mut self, settings: &Settings, weights: &[f64], effects: &[Effect]) -> Result<Place> {
        let (scales, mut point) = (self.variance_scales()?, weights.to_vec());
        let variances = Vec::from_iter(effects.iter().flat_map(|it| it.variances.clone()));
        point.extend(scales.iter().zip(&variances).map(|(scale, &own)| scale.coordinate(own)));
        let varying = (0..variances.len()).filter(|&at| variances[at] > 0.0).collect();
        Ok(Place { point, scales, free: settings.free(weights), varying })
    }

    /// The Hessian in the parameters that are not at a bound, from forward differences of the gradient.
    fn hessian(&mut self, Place { point, scales, free, varying }: &Place) -> Result<Matrix> {
        let coordinates = varying.iter().map(|at| self.scales.len() + at);
        let moving = Vec::from_iter(free.iter().copied().chain(coordinates));
        let [mut here, mut there] = [(); 2].map(|()| vec![0.0; point.len()]);
        self.at_point(point, scales, None, &mut here)?;
        let mut hessian = Matrix::zero(moving.len());
        for (row, &at) in moving.iter().enumerate() {
            let (step, mut moved) = (STEP / self.scales.get(at).unwrap_or(&1.0), point.clone());
            moved[at] += step;
            self.at_point(&moved, scales, None, &mut there)?;
            // Each entry is the mean of its two estimates, which keeps a flat direction flat.
            for (column, &by) in moving.iter().enumerate() {
                let share = if column == row { 1.0 } else { 0.5 };
                hessian[[row, column]] += share * (there[by] - here[by]) / step;
            }
        }
        // The data may settle only a sum of variances, so each coordinate has a prior with an SD of 10.
        (free.len()..moving.len()).for_each(|row| hessian[[row, row]] += 0.01);
        Ok(hessian)
    }

    /// The information in the free weights and in `variances`, whose indices rise.
    fn information(
        &mut self,
        settings: &Settings,
        place: &Place,
        variances: &[usize],
    ) -> Result<Information> {
        let (weights, coordinates) = place.point.split_at(self.scales.len());
        let [prior, posterior] =
            self.precisions(weights, &floored_variances(&place.scales, coordinates))?;
        let dv_dx = |at: usize| place.scales[at].unit * libm::exp(coordinates[at]);
        let (free, mut shifts) = (place.free.clone(), Vec::new());
        let (mut matrix, mut w_us) = (Matrix::zero(free.len() + variances.len()), Vec::new());
        for (row, &constraint) in free.iter().enumerate() {
            let mut u = vec![0.0; self.deviations.len()];
            self.columns(constraint).for_each(|(places, r)| u[places].copy_from_slice(r));
            let mut w_u = prior.times(&u);
            let explained = prior.times(&posterior.solve(w_u.clone()));
            add(&mut w_u, -1.0, &explained);
            shifts.push(u);
            matrix.0[row] = shifts.iter().map(|u| dot(&w_u, u)).collect();
            w_us.push(w_u);
        }
        let between = self.variance_information(&prior, &posterior.inverse());
        for (row, &one) in variances.iter().enumerate() {
            let entries = variances[..=row]
                .iter()
                .map(|&other| dv_dx(one) * between[[one, other]] * dv_dx(other));
            let own = &mut matrix.0[free.len() + row][free.len()..];
            own.iter_mut().zip(entries).for_each(|(own, entry)| *own = entry);
            own[row] *= 1.0 + RIDGE;
        }
        let factor = settings.factor_with_priors(matrix.clone(), &free);
        let of_variance = |&at: &usize| {
            let of_member = |(places, r): (Range<usize>, &[f64])| {
                let size = dv_dx(at).sqrt();
                factor.under(w_us.iter().map(|w_u| size * dot(r, &w_u[places.clone()])).collect())
            };
            self.columns(at).map(of_member).collect()
        };
        let responses: Vec<Vec<Vec<f64>>> = variances.iter().map(of_variance).collect();
        let t = responses.iter().map(|all| all.iter().map(|it| dot(it, it)).sum::<f64>() / 2.0);
        let toward_reml = factor.under(free.iter().map(|_| 0.0).chain(t).collect());
        Ok(Information { free, matrix, factor, responses, toward_reml })
    }

    /// Σ ½ (rᵀ W r′)² over the members, for each two variances. `covariance` is (H + P)⁻¹.
    fn variance_information(&self, precision: &Arrow, covariance: &Arrow) -> Matrix {
        let count = self.scales.len();
        let mut sum = Matrix::zero(count * self.groups.len());
        for (first, group) in (0..).step_by(count).zip(&self.groups) {
            for basis in group.members.values() {
                let [p, c] = [precision, covariance].map(|all| all.square(basis.places()));
                for (index, (one, r)) in basis.columns.iter().enumerate() {
                    let mut w_r = p.times(r);
                    let explained = p.times(&c.times(&w_r));
                    add(&mut w_r, -1.0, &explained);
                    for (other, r) in &basis.columns[..=index] {
                        sum[[first + one, first + other]] += dot(&w_r, r).powi(2) / 2.0;
                    }
                }
            }
        }
        sum
    }

    /// For the grouping and the constraint of one variance, and each member that has data on it: the
    /// places of the member's deviations, and the constraint's column of its R.
    fn columns(&self, variance: usize) -> impl Iterator<Item = (Range<usize>, &[f64])> {
        let (group, constraint) = (variance / self.scales.len(), variance % self.scales.len());
        self.groups[group].members.values().filter_map(move |basis| {
            let at = basis.columns.binary_search_by_key(&constraint, |column| column.0).ok()?;
            Some((basis.places(), &basis.columns[at].1[..]))
        })
    }
}

impl Information {
    /// The correction for these contrasts among the weights, as the mean of each one's.
    ///
    /// Let s be a contrast's sampling variance cᵀ M⁻¹ c, g the gradient of log s by the variances'
    /// coordinates, and A their covariance. Then s has 2 / gᵀ A g degrees of freedom, and falls
    /// short by the share gᵀ A t. For a mean of n members, those are n and 1 / n.
    fn correction(&self, contrasts: &[Vec<f64>]) -> Correction {
        let (mut scatter, mut shortfall, mut count) = (0.0, 0.0, 0.0_f64);
        for contrast in contrasts {
            let contrast = self.factor.under(self.free.iter().map(|&at| contrast[at]).collect());
            let s = dot(&contrast, &contrast);
            if s > 0.0 {
                let slope = |all: &Vec<Vec<f64>>| {
                    all.iter().map(|response| dot(response, &contrast).powi(2)).sum::<f64>() / s
                };
                let g = self.free.iter().map(|_| 0.0).chain(self.responses.iter().map(slope));
                let g = self.factor.under(g.collect());
                scatter += dot(&g, &g);
                shortfall += dot(&g, &self.toward_reml);
                count += 1.0;
            }
        }
        Correction::new(2.0 * count.max(1.0) / scatter, shortfall / count.max(1.0))
    }
}

fn unit(index: usize, len: usize) -> Vec<f64> {
    (0..len).map(|at| f64::from(at == index)).collect()
}
