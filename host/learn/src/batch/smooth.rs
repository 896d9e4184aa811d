//! L-BFGS on the log or the exp loss.

use super::{Loss, Monitor, Problem};
use crate::likelihood::{self, Optimum, Prior};
use crate::maths::lbfgs::{self, Settings};
use rankle_data::{Quiet, Result, Watcher};
use std::cell::RefCell;

pub(super) fn train(problem: &Problem<'_>, monitor: &mut Monitor<'_>) -> Result<()> {
    if problem.loss == Loss::Exp {
        // At w = 0 the exp loss is the number of wrong outputs, which overflows on a long chain. So
        // start from a rough minimum of the log loss.
        let rough = most_probable(problem, 0.1, 200, &Quiet(monitor.watcher))?;
        return descend(problem, rough.weights, monitor);
    }
    let (tolerance, epochs) = (monitor.search_tolerance(), monitor.most_iterations());
    monitor.adopt(&most_probable(problem, tolerance, epochs, monitor.watcher)?);
    Ok(())
}

/// Minimises the log loss: maximum a posteriori estimation under a Gaussian prior of variance 1/C.
fn most_probable(
    problem: &Problem<'_>,
    tolerance: f64,
    epochs: usize,
    watcher: Watcher<'_>,
) -> Result<Optimum> {
    let prior = |&mean: &f64| Prior { mean, variance: problem.c.recip() };
    let settings = likelihood::Settings {
        priors: problem.centre.iter().map(prior).collect(),
        allow_negative: problem.floor < 0.0,
        tolerance: Some(tolerance),
        iterations: Some(epochs),
        ..likelihood::Settings::default()
    };
    problem.likelihood().maximise(&settings, watcher)
}

/// Minimises the exp loss.
fn descend(problem: &Problem<'_>, mut weights: Vec<f64>, monitor: &mut Monitor<'_>) -> Result<()> {
    let curvature = problem.sizes.curvature(|_| problem.c);
    let settings = Settings {
        bounds: problem.floor.is_finite().then_some([problem.floor, f64::INFINITY]),
        curvature: Some(&curvature),
        iterations: usize::MAX,
        gradient_tolerance: 0.0,
        ..Settings::default()
    };
    monitor.next_epoch()?;
    let (watcher, monitor) = (monitor.watcher, RefCell::new(monitor));
    let evaluate = &mut |weights: &[f64], out: &mut [f64]| {
        let (objective, gradient) = problem.exp_objective(weights)?;
        let gap = problem.duality_gap(weights, &gradient);
        monitor.borrow_mut().record_with_gap(weights, objective, gap);
        // Minimise log(1 + J), which has the same minimiser as J and does not grow exponentially.
        let scale = 1.0 / (1.0 + objective);
        out.iter_mut().zip(gradient).for_each(|(out, partial)| *out = scale * partial);
        Ok(libm::log1p(objective))
    };
    let is_done = &mut |_: &_| monitor.borrow_mut().next_epoch() != Ok(true);
    lbfgs::minimise(&mut weights, &settings, watcher, evaluate, is_done)?;
    watcher.check()
}
