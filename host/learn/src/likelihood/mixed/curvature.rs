//! Standard errors and test corrections for the population's weights, from the optimum's Hessian.
//!
//! The variances are estimated from few members, and maximum likelihood makes them too small. So
//! intervals and tests take a [`Correction`]: Satterthwaite's degrees of freedom, and the growth in
//! a sampling variance that one Newton step toward restricted maximum likelihood (REML) would bring.

use super::arrowhead::Arrowhead;
use super::search::{Scale, floored_variances};
use super::{Effect, Mixed};
use crate::likelihood::Settings;
use crate::likelihood::distributions::Correction;
use crate::likelihood::statistics::{Embedding, Uncertainty, from_hessian, null_space};
use crate::maths::lbfgs::dot;
use crate::maths::matrix::Matrix;
use crate::maths::shards::add;
use rankle_data::Result;
use std::ops::Range;

/// Up to this many parameters, the Hessian comes from finite differences, at one evaluation each. With more,
/// the Fisher [`Information`] stands in for it.
const MOST_DIFFERENCES: usize = 40;
/// The finite-difference step, in units of harmony or of a variance's coordinate.
const STEP: f64 = 1e-4;
/// A relative ridge on each variance's information: the data may identify only a sum of variances.
const RIDGE: f64 = 1e-3;

/// An optimum in search coordinates: the weights, then x = log(1 + v / u) for each variance.
struct Estimate {
    point: Vec<f64>,
    scales: Vec<Scale>,
    /// The indices of the weights that are not at a bound.
    free: Vec<usize>,
    /// The indices of the variances that are above 0.
    varying: Vec<usize>,
}

/// The Fisher information of the linear mixed model that approximates the fit at its mode, in the
/// free weights and then some variances' coordinates x.
///
/// With P the prior precision of the deviations z and H the data's Hessian, the marginal precision
/// is the Schur complement W = P − P (H + P)⁻¹ P. Raising a weight by 1 equals adding a vector u to
/// z, which holds the weight's column r of R for every member of one grouping. So the weights'
/// block M has the entries uᵀ W u′. Each member adds ½ (rᵀ W r′)² to the entry of two variances.
struct Information {
    free: Vec<usize>,
    /// The information matrix, without the weights' priors.
    matrix: Matrix,
    /// The Cholesky factor L of `matrix` + the priors' precisions. L₁ is its block for the weights.
    factor: Matrix,
    /// For each variance v and each member, √(dv/dx) L₁⁻¹ J, where J has rᵀ W u for each weight. The
    /// derivative of M by v is −Σ J Jᵀ.
    responses: Vec<Vec<Vec<f64>>>,
    /// L⁻¹ t, where t is minus the gradient of REML's further term ½ log det M by the coordinates x.
    toward_reml: Vec<f64>,
}

impl Mixed<'_> {
    /// The uncertainty of each of the population's `weights`, at an optimum. It allows for the
    /// variances being estimates too.
    pub fn uncertainties(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        effects: &[Effect],
    ) -> Result<Vec<Uncertainty>> {
        let fit = self.locate(settings, weights, effects)?;
        // Include the variances that are estimated at 0: they are uncertain too, and leaving them
        // out would make intervals too narrow.
        let information = self.information(settings, &fit, &Vec::from_iter(0..fit.scales.len()))?;
        let hessian = match fit.free.len() + fit.varying.len() <= MOST_DIFFERENCES {
            true => self.hessian(&fit)?,
            false => Matrix(information.matrix.0[..fit.free.len()].to_vec()),
        };
        let mut all = from_hessian(hessian, settings, weights, &self.scales, &[], self.watcher)?;
        for (constraint, one) in all.iter_mut().enumerate() {
            one.interval = one.standard_error.map(|error| {
                let half_width =
                    information.correction(&[unit(constraint, weights.len())]).half_width() * error;
                [weights[constraint] - half_width, weights[constraint] + half_width]
            });
        }
        Ok(all)
    }

    /// The small-sample correction for a test of this model, at its optimum, against the nested
    /// model that `embedding` defines.
    pub fn correction(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        effects: &[Effect],
        embedding: &Embedding,
    ) -> Result<Correction> {
        // Find the contrasts under test by Gram-Schmidt: they are the orthogonal complement of the
        // span of the embedding and of the null space.
        let untested = [embedding.clone(), null_space(self.dataset)].concat();
        let units = (0..weights.len()).map(|at| unit(at, weights.len()));
        let (mut basis, mut shared) = (Vec::<Vec<f64>>::new(), 0);
        for (index, mut vector) in untested.iter().cloned().chain(units).enumerate() {
            self.watcher.check()?;
            for known in &basis {
                let along = dot(&vector, known) / dot(known, known);
                add(&mut vector, -along, known);
            }
            if dot(&vector, &vector) > 1e-12 {
                shared += usize::from(index < untested.len());
                basis.push(vector);
            }
        }
        // Leave out variances of 0: the null model can raise them, so the test statistic covers them.
        let fit = self.locate(settings, weights, effects)?;
        Ok(self.information(settings, &fit, &fit.varying)?.correction(&basis[shared..]))
    }

    fn locate(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        effects: &[Effect],
    ) -> Result<Estimate> {
        let (scales, mut point) = (self.variance_scales()?, weights.to_vec());
        let variances = Vec::from_iter(effects.iter().flat_map(|it| it.variances.clone()));
        point.extend(scales.iter().zip(&variances).map(|(scale, &own)| scale.coordinate(own)));
        let varying = (0..variances.len()).filter(|&at| variances[at] > 0.0).collect();
        Ok(Estimate { point, scales, free: settings.free(weights), varying })
    }

    /// The Hessian in the parameters that are not at a bound, from forward differences of the gradient.
    fn hessian(&mut self, Estimate { point, scales, free, varying }: &Estimate) -> Result<Matrix> {
        let coordinates = varying.iter().map(|at| self.scales.len() + at);
        let moving = Vec::from_iter(free.iter().copied().chain(coordinates));
        let [mut here, mut there] = [(); 2].map(|()| vec![0.0; point.len()]);
        self.at_point(point, scales, None, &mut here)?;
        let mut hessian = Matrix::zero(moving.len());
        for (row, &at) in moving.iter().enumerate() {
            let (step, mut moved) = (STEP / self.scales.get(at).unwrap_or(&1.0), point.clone());
            moved[at] += step;
            self.at_point(&moved, scales, None, &mut there)?;
            // Average the two estimates of each entry, so that zero curvature stays zero.
            for (column, &by) in moving.iter().enumerate() {
                let share = if column == row { 1.0 } else { 0.5 };
                hessian[[row, column]] += share * (there[by] - here[by]) / step;
            }
        }
        // The data may identify only a sum of variances, so each coordinate has a prior of SD 10.
        (free.len()..moving.len()).for_each(|row| hessian[[row, row]] += 0.01);
        Ok(hessian)
    }

    /// The Fisher information for the free weights and the `variances` (ascending indices).
    fn information(
        &mut self,
        settings: &Settings,
        fit: &Estimate,
        variances: &[usize],
    ) -> Result<Information> {
        let (weights, coordinates) = fit.point.split_at(self.scales.len());
        let [prior, posterior] =
            self.precisions(weights, &floored_variances(&fit.scales, coordinates))?;
        let dv_dx = |at: usize| fit.scales[at].unit * libm::exp(coordinates[at]);
        let (free, mut shifts) = (fit.free.clone(), Vec::new());
        let (mut matrix, mut w_us) = (Matrix::zero(free.len() + variances.len()), Vec::new());
        for (row, &constraint) in free.iter().enumerate() {
            self.watcher.check()?;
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
                factor.solve_lower(
                    w_us.iter().map(|w_u| size * dot(r, &w_u[places.clone()])).collect(),
                )
            };
            self.columns(at).map(of_member).collect()
        };
        let responses: Vec<Vec<Vec<f64>>> = variances.iter().map(of_variance).collect();
        let t = responses.iter().map(|all| all.iter().map(|it| dot(it, it)).sum::<f64>() / 2.0);
        let toward_reml = factor.solve_lower(free.iter().map(|_| 0.0).chain(t).collect());
        Ok(Information { free, matrix, factor, responses, toward_reml })
    }

    /// The Fisher information of the variances: Σ ½ (rᵀ W r′)² over the members, for each pair.
    /// `precision` is P, and `covariance` is (H + P)⁻¹.
    fn variance_information(&self, precision: &Arrowhead, covariance: &Arrowhead) -> Matrix {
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

    /// For each member that has data on the constraint of `variance`, in its grouping: the indices
    /// of the member's deviations, and that constraint's column of the member's R.
    fn columns(&self, variance: usize) -> impl Iterator<Item = (Range<usize>, &[f64])> {
        let (group, constraint) = (variance / self.scales.len(), variance % self.scales.len());
        self.groups[group].members.values().filter_map(move |basis| {
            let at = basis.columns.binary_search_by_key(&constraint, |column| column.0).ok()?;
            Some((basis.places(), &basis.columns[at].1[..]))
        })
    }
}

impl Information {
    /// The correction for a joint test of `contrasts`, averaged over the single contrasts.
    ///
    /// Let s be a contrast's sampling variance cᵀ M⁻¹ c, g the gradient of log s by the variances'
    /// coordinates, and A their covariance. Then s has 2 / gᵀ A g degrees of freedom, and falls
    /// short by the share gᵀ A t. For a mean of n members, those are n and 1 / n.
    fn correction(&self, contrasts: &[Vec<f64>]) -> Correction {
        let (mut scatter, mut shortfall, mut count) = (0.0, 0.0, 0.0_f64);
        for contrast in contrasts {
            let contrast =
                self.factor.solve_lower(self.free.iter().map(|&at| contrast[at]).collect());
            let s = dot(&contrast, &contrast);
            if s > 0.0 {
                let partial = |all: &Vec<Vec<f64>>| {
                    all.iter().map(|response| dot(response, &contrast).powi(2)).sum::<f64>() / s
                };
                let g = self.free.iter().map(|_| 0.0).chain(self.responses.iter().map(partial));
                let g = self.factor.solve_lower(g.collect());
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
