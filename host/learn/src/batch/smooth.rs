//! L-BFGS on the log or the exp loss.

use super::{Loss, Problem, Record};
use crate::likelihood::{self, Optimum, Prior};
use crate::maths::lbfgs::{self, Settings};
use rankle_data::{Result, Watcher};
use std::cell::RefCell;
use std::ops::ControlFlow;

pub(super) fn train(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    if problem.loss == Loss::Exp {
        // At zero the exp loss counts the outputs, which on a long chain is past any float. The
        // log loss brings the weights to where it is tame.
        return descend(problem, most_probable(problem, 0.1, 200, &|_, _| ())?.weights, record);
    }
    let optimum = most_probable(problem, record.room(), record.most_epochs, record.watcher)?;
    record.reach(&optimum.weights, optimum.objective);
    record.prove(optimum.lower_bound.unwrap_or(0.0));
    record.epochs = optimum.iterations as u64;
    Ok(())
}

/// The minimum of the log loss, which is the maximum of the likelihood under a variance of 1/C.
fn most_probable(
    problem: &Problem<'_>,
    tolerance: f64,
    epochs: u64,
    watcher: Watcher<'_>,
) -> Result<Optimum> {
    let prior = |&mean: &f64| Prior { mean, variance: problem.c.recip() };
    let settings = likelihood::Settings {
        priors: problem.centre.iter().map(prior).collect(),
        allow_negative: problem.floor < 0.0,
        tolerance: Some(tolerance),
        iterations: Some(epochs.try_into().unwrap_or(usize::MAX)),
        ..likelihood::Settings::default()
    };
    problem.likelihood().maximise(&settings, watcher)
}

/// Minimises the exp loss.
fn descend(problem: &Problem<'_>, mut weights: Vec<f64>, record: &mut Record<'_>) -> Result<()> {
    let curvature = problem.sizes.curvature(|_| problem.c);
    let settings = Settings {
        bounds: problem.floor.is_finite().then_some([problem.floor, f64::INFINITY]),
        curvature: Some(&curvature),
        iterations: usize::MAX,
        gradient_tolerance: 0.0,
        ..Settings::default()
    };
    let (record, mut failure) = (RefCell::new(record), None);
    let evaluate = |weights: &[f64], out: &mut [f64]| match problem.slope(weights) {
        Ok((objective, gradient)) => {
            record.borrow_mut().reach(weights, objective);
            let room = problem.room(weights, &gradient);
            if room < objective {
                record.borrow_mut().prove(objective - room);
            }
            // The logarithm has the same minimum, and no cliffs.
            let scale = 1.0 / (1.0 + objective);
            out.iter_mut().zip(gradient).for_each(|(out, slope)| *out = scale * slope);
            libm::log1p(objective)
        }
        Err(error) => {
            failure = Some(error);
            f64::INFINITY
        }
    };
    record.borrow_mut().goes_on();
    let (_, stop) = lbfgs::minimise(&mut weights, &settings, evaluate, |_, _| {
        if record.borrow_mut().goes_on() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    // The line search backs away from a later failure, which can only be an overflow.
    failure.filter(|_| stop == lbfgs::Stop::NotFinite).map_or(Ok(()), Err)
}
