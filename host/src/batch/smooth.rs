//! L-BFGS on the log or the exp loss.

use super::lbfgs::{self, Settings};
use super::{Loss, Problem, Record};
use crate::Result;
use std::cell::RefCell;
use std::ops::ControlFlow;

pub(super) fn train(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    let mut weights = problem.zeros();
    if problem.loss == Loss::Exp {
        // At zero the exp loss counts the outputs, which on a long chain is past any float. The
        // log loss brings the weights to where it is tame.
        let mut scouting = Record::new(problem, 0.1, Some(200), &|_, _| {});
        descend(problem, Loss::Log, &mut weights, &mut scouting)?;
    }
    descend(problem, problem.loss, &mut weights, record)
}

fn descend(
    problem: &Problem<'_>,
    loss: Loss,
    weights: &mut [f64],
    record: &mut Record<'_>,
) -> Result<()> {
    // Features that overlap bend the loss far less than their squares say, so this is damped.
    let curvature: Vec<f64> =
        problem.squares.iter().map(|square| (problem.c + 0.01 * square).sqrt()).collect();
    let settings = Settings {
        bounds: problem.floor.is_finite().then_some([problem.floor, f64::INFINITY]),
        curvature: Some(&curvature),
        iterations: usize::MAX,
        gradient_tolerance: 0.0,
        ..Settings::default()
    };
    let (record, mut failure) = (RefCell::new(record), None);
    let evaluate = |weights: &[f64], out: &mut [f64]| match problem.slope(loss, weights) {
        Ok((objective, gradient)) => {
            record.borrow_mut().reach(weights, objective);
            let room = problem.room(weights, &gradient);
            if room < objective {
                record.borrow_mut().prove(objective - room);
            }
            // The logarithm of the exp loss has the same minimum, and no cliffs.
            let (value, scale) = match loss {
                Loss::Exp => (libm::log1p(objective), 1.0 / (1.0 + objective)),
                _ => (objective, 1.0),
            };
            out.iter_mut().zip(gradient).for_each(|(out, slope)| *out = scale * slope);
            value
        }
        Err(error) => {
            failure = Some(error);
            f64::INFINITY
        }
    };
    record.borrow_mut().goes_on();
    let (_, stop) = lbfgs::minimise(weights, &settings, evaluate, |_, _| {
        if record.borrow_mut().goes_on() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    // The line search backs away from a later failure, which can only be an overflow.
    failure.filter(|_| stop == lbfgs::Stop::NotFinite).map_or(Ok(()), Err)
}
