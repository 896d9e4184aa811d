//! Simulated annealing over rankings. A move takes one constraint out, and reinserts it at a place
//! drawn by Gibbs sampling.

use super::problem::{Problem, highest, places};
use rankle::{Random, bits};
use rankle_data::{Result, Watcher};

/// Annealing makes up to `ROUNDS` cooling runs, each of up to `SWEEPS` sweeps over the constraints.
const ROUNDS: u64 = 4;
const SWEEPS: u64 = 60;

/// The best ranking found by annealing from `order`, in about `effort` steps.
pub(super) fn improve(
    problem: &Problem,
    mut order: Vec<usize>,
    effort: u64,
    watcher: Watcher<'_>,
) -> Result<Vec<usize>> {
    let mut concerned = vec![Vec::new(); problem.constraints];
    let mut sweep_cost = problem.constraints.pow(2);
    for (index, form) in problem.forms.iter().enumerate() {
        let members = |pair: usize| {
            let pair = problem.pair(pair);
            bits::members(pair.for_winner).chain(bits::members(pair.for_loser))
        };
        let size = form.pairs().flat_map(members).count();
        for constraint in form.pairs().flat_map(members) {
            if concerned[constraint].last() != Some(&index) {
                concerned[constraint].push(index);
                sweep_cost += size + 8;
            }
        }
    }
    let mut weights: Vec<f64> = problem.forms.iter().map(|form| form.weight).collect();
    weights.sort_unstable_by(f64::total_cmp);
    let typical = weights.get(weights.len() / 2).copied().unwrap_or(1.0);

    let affordable = effort / sweep_cost as u64;
    let (sweeps, random) = (affordable.min(SWEEPS), &mut Random::new(1));
    let mut best = (problem.errors(&order), order.clone());
    for sweep in (0..ROUNDS.min(affordable / sweeps.max(1))).flat_map(|_| (0..sweeps).rev()) {
        if best.0 == 0.0 {
            break;
        }
        let temperature = typical * (sweep as f64 / sweeps as f64).powi(2);
        for (constraint, forms) in concerned.iter().enumerate() {
            watcher.check()?;
            let errors = errors_by_place(problem, &order, constraint, forms);
            // The Gumbel-max trick: draws a place with probability ∝ exp(−errors / temperature).
            let noise =
                |random: &mut Random| libm::log(-libm::log(f64::from(random.uniform()) + 1e-9));
            let noisy = errors.iter().map(|errors| errors + temperature * noise(random));
            let place =
                noisy.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            order.retain(|&other| other != constraint);
            order.insert(place, constraint);
        }
        let errors = problem.errors(&order);
        if errors < best.0 {
            best = (errors, order.clone());
        }
    }
    Ok(best.1)
}

/// Entry p is the weight of the wrong `forms` if `constraint` moves to rank p, up to a constant.
fn errors_by_place(
    problem: &Problem,
    order: &[usize],
    constraint: usize,
    forms: &[usize],
) -> Vec<f64> {
    let mut places = places(order);
    let old = std::mem::replace(&mut places[constraint], usize::MAX);
    places
        .iter_mut()
        .filter(|place| (old..usize::MAX).contains(place))
        .for_each(|place| *place -= 1);

    let (mut changes, mut spans) = (vec![0.0; order.len() + 1], Vec::new());
    for form in forms.iter().map(|&form| &problem.forms[form]) {
        // A parse wins if `constraint` has a rank in `first..end`. The form is right on their union.
        spans.clear();
        for parse in &form.parses {
            let (mut first, mut end) = (0, order.len());
            for pair in parse.clone().map(|pair| problem.pair(pair)) {
                let (winner, loser) =
                    (highest(pair.for_winner, &places), highest(pair.for_loser, &places));
                if loser < winner {
                    end = end.min(if bits::contains(pair.for_winner, constraint) {
                        loser + 1
                    } else {
                        0
                    });
                } else if bits::contains(pair.for_loser, constraint) {
                    first = first.max(winner + 1);
                }
            }
            spans.push((first, end));
        }
        spans.sort_unstable();
        let mut covered = 0;
        for &(first, end) in &spans {
            if first.max(covered) < end {
                changes[first.max(covered)] -= form.weight;
                changes[end] += form.weight;
                covered = end;
            }
        }
    }
    let running = |sum: &mut f64, change: &f64| {
        *sum += change;
        Some(*sum)
    };
    changes[..order.len()].iter().scan(0.0, running).collect()
}
