//! The likelihood marginalised over the deviations, by the Laplace approximation.
//!
//! With P the prior precision of the deviations z, and H the Hessian of the data's loss by them,
//!
//! loss = data's loss + ½ zᵀ P z + ½ log det (H + P) − ½ log det P,
//!
//! at the z that minimise the first two terms, which are the *joint* loss.

use super::arrowhead::Arrowhead;
use super::{Cell, Mixed};
use crate::maths::lbfgs::dot;
use crate::maths::matrix::Matrix;
use crate::maths::shards::add;
use rankle_data::Order;
use rankle_data::Result;

/// The limit on Newton iterations in the search for the deviations' posterior mode.
const MOST_STEPS: usize = 100;

/// At the deviations' posterior mode: the joint loss, the factors of H + P, and each cell's
/// [`Local`].
struct Mode {
    loss: f64,
    factors: Arrowhead,
    locals: Vec<Local>,
}

/// One cell's weights (the population's plus its deviations), and its gradient and Hessian there.
struct Local {
    weights: Vec<f64>,
    gradient: Vec<f64>,
    hessian: Matrix,
}

impl Cell<'_> {
    /// `base` with each of this cell's `deviations` added to its constraint's weight.
    fn shifted(&self, base: &[f64], deviations: &[f64]) -> Vec<f64> {
        let mut sum = base.to_vec();
        self.deviations.iter().for_each(|&(constraint, at)| sum[constraint] += deviations[at]);
        sum
    }

    /// The transpose of [`Cell::shifted`]: adds a gradient by the cell's weights to `all`, the
    /// gradient by the deviations.
    fn scatter(&self, partials: &[f64], all: &mut [f64]) {
        self.deviations.iter().for_each(|&(constraint, at)| all[at] += partials[constraint]);
    }

    /// Calls `visit` with the constraints and the indices of each unordered pair of this cell's
    /// deviations, including each with itself.
    fn each_pair(&self, mut visit: impl FnMut([usize; 2], [usize; 2])) {
        for (index, &(one, at)) in self.deviations.iter().enumerate() {
            for &(other, other_at) in &self.deviations[index..] {
                visit([one, other], [at, other_at]);
            }
        }
    }

    /// The covariance of this cell's weights, given `all`, the covariance of all the deviations.
    fn covariance(&self, all: &Arrowhead) -> Matrix {
        let mut own = Matrix::zero(self.likelihood.weights);
        self.each_pair(|constraints, places| {
            let is_twice = constraints[0] == constraints[1] && places[0] != places[1];
            own[constraints] += if is_twice { 2.0 * all[places] } else { all[places] };
        });
        own
    }
}

impl Mixed<'_> {
    /// Returns minus the marginal log likelihood, and writes its gradient: first by the
    /// population's `weights`, then by the `variances`.
    pub(super) fn loss(
        &mut self,
        weights: &[f64],
        variances: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let prior = self.prior_factors(variances)?;
        let (prior_log_det, precision) = (prior.log_determinant(), prior.inverse());
        let Mode { loss, factors, locals } = self.mode(weights, &precision)?;
        let log_det = factors.log_determinant() + prior_log_det;

        gradient.fill(0.0);
        let (by_weight, by_variance) = gradient.split_at_mut(weights.len());
        let (covariance, mut by_deviation) =
            (factors.clone().inverse(), vec![0.0; self.deviations.len()]);
        for (cell, local) in self.cells.iter_mut().zip(&locals) {
            self.watcher.check()?;
            let own = cell.covariance(&covariance);
            let own = cell.likelihood.log_det_gradient(&local.weights, own, &self.scales)?;
            cell.scatter(&own, &mut by_deviation);
            add(by_weight, 1.0, &own);
            add(by_weight, 1.0, &local.gradient);
        }
        // log det (H + P) also depends on the parameters through the mode z. By implicit
        // differentiation, that term needs adjoint = (H + P)⁻¹ ∂(½ log det)/∂z.
        let (adjoint, zero) = (factors.solve(by_deviation), vec![0.0; weights.len()]);
        for (cell, local) in self.cells.iter().zip(&locals) {
            add(by_weight, -1.0, &local.hessian.times(&cell.shifted(&zero, &adjoint)));
        }
        self.by_variance(&precision, &covariance, &adjoint, by_variance);
        Ok(loss + log_det / 2.0 + self.constant)
    }

    /// The deviations' prior precision P, and the factors of their posterior precision H + P.
    pub(super) fn precisions(
        &mut self,
        weights: &[f64],
        variances: &[f64],
    ) -> Result<[Arrowhead; 2]> {
        let precision = self.prior_factors(variances)?.inverse();
        let factors = self.mode(weights, &precision)?.factors;
        Ok([precision, factors])
    }

    /// The factors of the deviations' prior covariance, which has a block R V Rᵀ for each member.
    fn prior_factors(&self, variances: &[f64]) -> Result<Arrowhead> {
        let mut bases = Vec::from_iter(self.groups.iter().flat_map(|group| group.members.values()));
        bases.order_by_key(|basis| basis.start);
        let blocks = Vec::from_iter(bases.iter().map(|basis| basis.pivots.len()));
        let mut covariance = Arrowhead::zero(&blocks, self.deviations.len());
        for (group, own) in self.groups.iter().zip(variances.chunks(self.scales.len())) {
            for basis in group.members.values() {
                for (constraint, column) in &basis.columns {
                    covariance.add_outer(basis.start, own[*constraint], column);
                }
            }
        }
        Ok(covariance.factor().ok_or(rankle::Error::NotFinite)?)
    }

    /// Adds the loss's derivative by each variance to `partials`, and stores the members' scores.
    ///
    /// Let r be a constraint's column in a member's basis, y = P r, and C = (H + P)⁻¹. The score is
    /// y·z, and the member adds ½ (y·r − yᵀ C y − (y·z)²) + (y·adjoint)(y·z) to the derivative.
    fn by_variance(
        &mut self,
        precision: &Arrowhead,
        covariance: &Arrowhead,
        adjoint: &[f64],
        partials: &mut [f64],
    ) {
        let count = self.scales.len();
        self.scores.clear();
        for (group, partials) in self.groups.iter().zip(partials.chunks_mut(count)) {
            let mut scores = vec![vec![0.0; group.members.len()]; count];
            for (member, basis) in group.members.values().enumerate() {
                let [p, c] = [precision, covariance].map(|all| all.square(basis.places()));
                for (constraint, r) in &basis.columns {
                    let y = p.times(r);
                    let (y_r, y_c_y) = (dot(&y, r), dot(&y, &c.times(&y)));
                    let [score, y_adjoint] =
                        [&self.deviations, adjoint].map(|it| dot(&y, &it[basis.places()]));
                    partials[*constraint] +=
                        (y_r - y_c_y - score * score) / 2.0 + y_adjoint * score;
                    scores[*constraint][member] = score;
                }
            }
            self.scores.extend(scores);
        }
    }

    /// Moves the deviations to their most probable values, by Newton's method.
    fn mode(&mut self, weights: &[f64], precision: &Arrowhead) -> Result<Mode> {
        let (all, mut last) = (Vec::from_iter(0..weights.len()), f64::INFINITY);
        let (mut loss, mut gradient, mut locals) = self.joint(weights, precision)?;
        for _ in 0..MOST_STEPS {
            for (cell, local) in self.cells.iter_mut().zip(&mut locals) {
                local.hessian = cell.likelihood.hessian(&local.weights, &all, self.watcher)?;
            }
            let factors = self.joint_hessian(&locals, precision)?;
            let step = factors.solve(gradient.clone());
            let decrement = dot(&step, &gradient);
            // `decrement` is the squared Newton decrement. Near the mode, rounding hides changes in
            // the loss, so take full steps and stop once the decrement no longer halves.
            let is_near = decrement < 1e-6;
            if decrement < 1e-17 || is_near && decrement > last / 2.0 {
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
            last = decrement;
        }
        Err(rankle::Error::NotFinite.into())
    }

    /// The joint loss, its gradient by the deviations, and each cell's [`Local`] without Hessian.
    fn joint(
        &mut self,
        weights: &[f64],
        precision: &Arrowhead,
    ) -> Result<(f64, Vec<f64>, Vec<Local>)> {
        let mut partials = precision.times(&self.deviations);
        let (mut loss, mut locals) = (dot(&partials, &self.deviations) / 2.0, Vec::new());
        for cell in &mut self.cells {
            let mut gradient = vec![0.0; weights.len()];
            let weights = cell.shifted(weights, &self.deviations);
            loss += cell.likelihood.loss(&weights, &mut gradient)?;
            cell.scatter(&gradient, &mut partials);
            locals.push(Local { weights, gradient, hessian: Matrix::zero(0) });
        }
        Ok((loss, partials, locals))
    }

    /// The factors of the posterior precision H + P (data's Hessian + prior precision). If hidden structure
    /// makes that indefinite, uses H + 4ᵏ P with the least k that makes it positive definite.
    fn joint_hessian(&self, locals: &[Local], precision: &Arrowhead) -> Result<Arrowhead> {
        let stiffened = |power: i32| {
            let mut sum = Arrowhead::zero(&self.blocks(), self.deviations.len());
            for (cell, Local { hessian, .. }) in self.cells.iter().zip(locals) {
                cell.each_pair(|constraints, places| sum[places] += hessian[constraints]);
            }
            sum.add(4f64.powi(power), precision);
            sum.factor()
        };
        (0..20).find_map(stiffened).ok_or(rankle::Error::NotFinite.into())
    }
}
