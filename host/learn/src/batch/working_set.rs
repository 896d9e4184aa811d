//! The two trainers that keep a few outputs of each example: cutting planes and structured SMO.

use super::planes::Dual;
use super::{Problem, Record, shuffle};
use rankle::Random;
use rankle_data::Result;

/// How many examples SMO decodes at once, on all cores, before it steps through them.
const BLOCK: usize = 256;

/// The cutting planes of Tsochantaridis and others (2005), with a slack for each example.
pub(super) fn cutting_plane(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    let (mut dual, mut random) = (Dual::new(problem), Random::new(1));
    let all: Vec<u32> = (0..problem.cases.len() as u32).collect();
    loop {
        record.prove(dual.settle(5));
        let cuts = problem.map(&all, |index, bench| dual.separate(index, bench))?;
        let loss: f64 = cuts.iter().map(|(loss, _)| loss).sum();
        record.reach(&dual.weights, problem.penalty(&dual.weights) + loss);
        if !record.goes_on() {
            return Ok(());
        }
        cuts.into_iter().enumerate().for_each(|(index, (_, plane))| dual.add(index, plane));
        // New planes will come, so solving for these much more finely than the gap is wasted.
        solve(&mut dual, &all, 0.2 * record.gap(), 50, &mut random);
    }
}

/// The structured SMO of Taskar, Guestrin and Koller (2003). It keeps only outputs that hold mass.
pub(super) fn smo(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    let (mut dual, mut random) = (Dual::new(problem), Random::new(1));
    let mut order: Vec<u32> = (0..problem.cases.len() as u32).collect();
    loop {
        record.prove(dual.settle(0));
        record.reach(&dual.weights, problem.objective(&dual.weights)?);
        if !record.goes_on() {
            return Ok(());
        }
        shuffle(&mut order, &mut random);
        for block in order.chunks(BLOCK) {
            let cuts = problem.map(block, |index, bench| dual.separate(index, bench))?;
            for (&index, (_, plane)) in block.iter().zip(cuts) {
                dual.add(index as usize, plane);
                dual.step(index as usize);
            }
        }
        // Steps among the outputs at hand need no decoding.
        solve(&mut dual, &order, 0.2 * record.gap(), 10, &mut random);
    }
}

/// Steps through the examples until the gap of the planes at hand is small enough. Examples that
/// have nothing to move sit out the later sweeps, which leaves the work to those that do.
fn solve(dual: &mut Dual<'_>, examples: &[u32], enough: f64, effort: usize, random: &mut Random) {
    let mut open = examples.to_vec();
    open.retain(|&index| dual.is_open(index as usize));
    let mut steps_left = effort * open.len();
    while steps_left > 0 {
        steps_left = steps_left.saturating_sub(open.len());
        shuffle(&mut open, random);
        let mut gap = 0.0;
        open.retain(|&index| {
            let own = dual.step(index as usize);
            gap += own;
            own > 0.0
        });
        if gap <= enough {
            break;
        }
    }
}
