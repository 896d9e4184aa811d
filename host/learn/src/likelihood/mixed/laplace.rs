//! The likelihood with the deviations integrated out, by Laplace's approximation, and its gradient.
//!
//! With P the prior precision of the deviations z, and H the Hessian of the data's loss by them,
//!
//! loss = data's loss + ½ zᵀ P z + ½ log det (H + P) − ½ log det P,
//!
//! at the z that minimise the first two terms, which are the *joint* loss.

use super::arrow::Arrow;
use super::{Cell, Mixed};
use crate::maths::lbfgs::dot;
use crate::maths::matrix::Matrix;
use crate::maths::shards::add;
use rankle_data::Result;

/// The most steps of Newton's method.
const MOST_STEPS: usize = 100;

/// The most probable deviations' joint loss, the factors of H + P, and each cell there.
struct Mode {
    loss: f64,
    factors: Arrow,
    locals: Vec<Local>,
}

/// A cell's loss near some weights.
struct Local {
    weights: Vec<f64>,
    gradient: Vec<f64>,
    hessian: Matrix,
}

impl Cell<'_> {
    /// `base`, plus those of all the `deviations` that bear on this cell.
    fn shifted(&self, base: &[f64], deviations: &[f64]) -> Vec<f64> {
        let mut sum = base.to_vec();
        self.deviations.iter().for_each(|&(constraint, at)| sum[constraint] += deviations[at]);
        sum
    }

    /// Adds `slopes` by the cell's weights to `all`, the slopes by the deviations.
    fn spread(&self, slopes: &[f64], all: &mut [f64]) {
        self.deviations.iter().for_each(|&(constraint, at)| all[at] += slopes[constraint]);
    }

    /// Visits each unordered pair of its deviations, with their constraints and their places.
    fn each_pair(&self, mut visit: impl FnMut([usize; 2], [usize; 2])) {
        for (index, &(one, at)) in self.deviations.iter().enumerate() {
            for &(other, other_at) in &self.deviations[index..] {
                visit([one, other], [at, other_at]);
            }
        }
    }

    /// The covariance of the cell's weights, given that of all the deviations.
    fn covariance(&self, all: &Arrow) -> Matrix {
        let mut own = Matrix::zero(self.likelihood.weights);
        self.each_pair(|constraints, places| {
            let is_twice = constraints[0] == constraints[1] && places[0] != places[1];
            own[constraints] += if is_twice { 2.0 * all[places] } else { all[places] };
        });
        own
    }
}

impl Mixed<'_> {
    /// Returns minus the log likelihood, and writes its slopes by the population's `weights` and then
    /// by the `variances`.
    pub(super) fn loss(
        &mut self,
        weights: &[f64],
        variances: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let prior = self.prior_covariance(variances).factor().ok_or(rankle::Error::NotFinite)?;
        let (prior_volume, precision) = (prior.log_determinant(), prior.inverse());
        let Mode { loss, factors, locals } = self.mode(weights, &precision)?;
        let volume = factors.log_determinant() + prior_volume;

        gradient.fill(0.0);
        let (by_weight, by_variance) = gradient.split_at_mut(weights.len());
        let (covariance, mut skews) = (factors.clone().inverse(), vec![0.0; self.deviations.len()]);
        for (cell, local) in self.cells.iter_mut().zip(&locals) {
            let own = cell.covariance(&covariance);
            let skew = cell.likelihood.skew(&local.weights, own, &self.scales)?;
            cell.spread(&skew, &mut skews);
            add(by_weight, 1.0, &skew);
            add(by_weight, 1.0, &local.gradient);
        }
        // The mode moves with the parameters, and the determinant with the mode.
        let (pulls, zero) = (factors.solve(skews), vec![0.0; weights.len()]);
        for (cell, local) in self.cells.iter().zip(&locals) {
            add(by_weight, -1.0, &local.hessian.times(&cell.shifted(&zero, &pulls)));
        }
        self.by_variance(&precision, &covariance, &pulls, by_variance);
        Ok(loss + volume / 2.0 + self.constant)
    }

    /// P, and the factors of H + P at the mode.
    pub(super) fn precisions(&mut self, weights: &[f64], variances: &[f64]) -> Result<[Arrow; 2]> {
        let prior = self.prior_covariance(variances).factor().ok_or(rankle::Error::NotFinite)?;
        let precision = prior.inverse();
        let Mode { factors, .. } = self.mode(weights, &precision)?;
        Ok([precision, factors])
    }

    /// The covariance of the deviations before the data are seen: a block R V Rᵀ for each member.
    fn prior_covariance(&self, variances: &[f64]) -> Arrow {
        let mut bases = Vec::from_iter(self.groups.iter().flat_map(|group| group.members.values()));
        bases.sort_by_key(|basis| basis.start);
        let blocks = Vec::from_iter(bases.iter().map(|basis| basis.pivots.len()));
        let mut covariance = Arrow::zero(&blocks, self.deviations.len());
        for (group, own) in self.groups.iter().zip(variances.chunks(self.scales.len())) {
            for basis in group.members.values() {
                for (constraint, column) in &basis.columns {
                    covariance.add_square(basis.start, own[*constraint], column);
                }
            }
        }
        covariance
    }

    /// Adds the loss's slope by each variance to `slopes`, and keeps the members' scores.
    ///
    /// Let r be a constraint's column in a member's basis, y = P r, and C = (H + P)⁻¹. The score is
    /// y·z, and the member adds ½ (y·r − yᵀ C y − (y·z)²) + (y·pulls)(y·z) to the slope.
    fn by_variance(
        &mut self,
        precision: &Arrow,
        covariance: &Arrow,
        pulls: &[f64],
        slopes: &mut [f64],
    ) {
        let count = self.scales.len();
        self.scores.clear();
        for (group, slopes) in self.groups.iter().zip(slopes.chunks_mut(count)) {
            let mut scores = vec![vec![0.0; group.members.len()]; count];
            for (member, basis) in group.members.values().enumerate() {
                let [p, c] = [precision, covariance].map(|all| all.square(basis.places()));
                for (constraint, r) in &basis.columns {
                    let y = p.times(r);
                    let (y_r, y_c_y) = (dot(&y, r), dot(&y, &c.times(&y)));
                    let [score, pull] =
                        [&self.deviations, pulls].map(|it| dot(&y, &it[basis.places()]));
                    slopes[*constraint] += (y_r - y_c_y - score * score) / 2.0 + pull * score;
                    scores[*constraint][member] = score;
                }
            }
            self.scores.extend(scores);
        }
    }

    /// Moves the deviations to their most probable values, by Newton's method.
    fn mode(&mut self, weights: &[f64], precision: &Arrow) -> Result<Mode> {
        let (all, mut last) = (Vec::from_iter(0..weights.len()), f64::INFINITY);
        let (mut loss, mut gradient, mut locals) = self.joint(weights, precision)?;
        for _ in 0..MOST_STEPS {
            for (cell, local) in self.cells.iter_mut().zip(&mut locals) {
                local.hessian = cell.likelihood.hessian(&local.weights, &all)?;
            }
            let factors = self.joint_hessian(&locals, precision)?;
            let step = factors.solve(gradient.clone());
            let fall = dot(&step, &gradient);
            // Near the mode, rounding hides the fall of the loss, and at last that of the gradient.
            let is_near = fall < 1e-6;
            if fall < 1e-17 || is_near && fall > last / 2.0 {
                return Ok(Mode { loss, factors, locals });
            }
            let (start, before) = (self.deviations.clone(), loss);
            for halvings in 0..50 {
                self.deviations.copy_from_slice(&start);
                add(&mut self.deviations, -libm::exp2(-f64::from(halvings)), &step);
                (loss, gradient, locals) = self.joint(weights, precision)?;
                if is_near || loss <= before {
                    break;
                }
            }
            last = fall;
        }
        Err(rankle::Error::NotFinite.into())
    }

    /// The joint loss, its slopes by the deviations, and each cell's own, as yet without its Hessian.
    fn joint(&mut self, weights: &[f64], precision: &Arrow) -> Result<(f64, Vec<f64>, Vec<Local>)> {
        let mut slopes = precision.times(&self.deviations);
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

    /// The factors of H + P. Where hidden structure makes that indefinite, P is multiplied until it
    /// is not.
    fn joint_hessian(&self, locals: &[Local], precision: &Arrow) -> Result<Arrow> {
        let stiffened = |power: i32| {
            let mut sum = Arrow::zero(&self.blocks(), self.deviations.len());
            for (cell, Local { hessian, .. }) in self.cells.iter().zip(locals) {
                cell.each_pair(|constraints, places| sum[places] += hessian[constraints]);
            }
            sum.add(4f64.powi(power), precision);
            sum.factor()
        };
        (0..20).find_map(stiffened).ok_or(rankle::Error::NotFinite.into())
    }
}
