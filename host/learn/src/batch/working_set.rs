//! The trainers with a working set of outputs for each example: cutting planes and structured SMO.

use super::planes::Dual;
use super::{Monitor, Problem, shuffle};
use rankle::Random;
use rankle_data::Result;

/// SMO decodes this many examples in parallel, and then updates their duals one by one.
const BLOCK: usize = 256;

/// The cutting planes of Tsochantaridis and others (2005), with a slack for each example.
pub(super) fn cutting_plane(problem: &Problem<'_>, monitor: &mut Monitor<'_>) -> Result<()> {
    let (mut dual, mut random) = (Dual::new(problem), Random::new(1));
    let all: Vec<u32> = (0..problem.cases.len() as u32).collect();
    loop {
        monitor.raise_bound(dual.settle(5));
        let cuts = problem.map(&all, |index, buffers| dual.separate(index, buffers))?;
        let loss: f64 = cuts.iter().map(|(loss, _)| loss).sum();
        monitor.record(&dual.weights, problem.penalty(&dual.weights) + loss);
        if !monitor.next_epoch()? {
            return Ok(());
        }
        cuts.into_iter().enumerate().for_each(|(index, (_, plane))| dual.add(index, plane));
        // The next epoch adds planes, so solve the restricted dual only to a fifth of the gap.
        solve(&mut dual, &all, 50, &mut random, monitor)?;
    }
}

/// The structured SMO of Taskar, Guestrin and Koller (2003). It keeps only outputs with dual mass.
pub(super) fn smo(problem: &Problem<'_>, monitor: &mut Monitor<'_>) -> Result<()> {
    let (mut dual, mut random) = (Dual::new(problem), Random::new(1));
    let mut order: Vec<u32> = (0..problem.cases.len() as u32).collect();
    loop {
        monitor.raise_bound(dual.settle(0));
        monitor.record(&dual.weights, problem.objective(&dual.weights)?);
        if !monitor.next_epoch()? {
            return Ok(());
        }
        shuffle(&mut order, &mut random);
        for block in order.chunks(BLOCK) {
            monitor.watcher.check()?;
            let cuts = problem.map(block, |index, buffers| dual.separate(index, buffers))?;
            for (&index, (_, plane)) in block.iter().zip(cuts) {
                dual.add(index as usize, plane);
                dual.step(index as usize);
            }
        }
        // Further steps within the working set are cheap, since they need no decoding.
        solve(&mut dual, &order, 10, &mut random, monitor)?;
    }
}

/// Runs SMO steps until the duality gap within the working set is a fifth of the overall gap, for
/// at most about `effort` steps per example. An example with no gap skips later sweeps (shrinking).
fn solve(
    dual: &mut Dual<'_>,
    examples: &[u32],
    effort: usize,
    random: &mut Random,
    monitor: &Monitor<'_>,
) -> Result<()> {
    let mut open = examples.to_vec();
    open.retain(|&index| dual.is_open(index as usize));
    let mut steps_left = effort * open.len();
    while steps_left > 0 {
        monitor.watcher.check()?;
        steps_left = steps_left.saturating_sub(open.len());
        shuffle(&mut open, random);
        let mut gap = 0.0;
        open.retain(|&index| {
            let own = dual.step(index as usize);
            gap += own;
            own > 0.0
        });
        if gap <= 0.2 * monitor.gap() {
            break;
        }
    }
    Ok(())
}
