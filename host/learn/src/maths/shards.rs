//! Parallel sums over examples, whose results are bit-identical for any number of threads.

use rankle::structure::Structure;
use rankle_data::Result;
use rayon::prelude::*;

/// Statistics of the feature values of some structures, for preconditioning and for dividing work.
#[derive(Clone, Debug)]
pub(crate) struct FeatureSizes {
    /// The number of feature occurrences over all parts, which measures the cost of one pass.
    pub total: u64,
    /// For each weight, the sum over all parts of its squared feature, times the frequency.
    pub squares: Vec<f64>,
    /// For each weight, the summed frequency of the parts that have its feature.
    uses: Vec<f64>,
}

impl FeatureSizes {
    pub fn new(weights: usize) -> Self {
        Self { total: 0, squares: vec![0.0; weights], uses: vec![0.0; weights] }
    }

    /// Adds the features of `structure`, weighted by `frequency`.
    pub fn add(&mut self, structure: &dyn Structure<f64>, frequency: f64) -> Result<()> {
        let (shape, mut is_finite) = (structure.shape(), true);
        rankle::error::ensure(shape.weights == self.squares.len(), rankle::Error::BadShape)?;
        for part in 0..shape.parts {
            structure.features(part, &mut |index, value| {
                self.squares[index] += frequency * value * value;
                self.uses[index] += if value == 0.0 { 0.0 } else { frequency };
                self.total += 1;
                is_finite &= self.squares[index].is_finite();
            });
        }
        Ok(rankle::error::ensure(is_finite, rankle::Error::NotFinite)?)
    }

    /// The root mean square of each feature where it is not 0.
    pub fn scales(&self) -> impl Iterator<Item = f64> {
        let scale = |(&square, uses): (&f64, &f64)| match square > 0.0 {
            true => (square / uses).sqrt(),
            false => 1.0,
        };
        self.squares.iter().zip(&self.uses).map(scale)
    }

    /// A preconditioner for L-BFGS. `penalty` gives the penalty's second derivative by each weight.
    pub fn curvature(&self, penalty: impl Fn(usize) -> f64) -> Vec<f64> {
        // A heuristic: with correlated features the sum of squares overstates the curvature, so
        // take a hundredth of it, and a square root. A feature whose scale is above 100 is then
        // multiplied by scale / 100.
        let guess = |(index, (square, scale)): (usize, (&f64, f64))| {
            (penalty(index) + 0.01 * square).max(1e-12).sqrt() * (scale / 100.0).max(1.0)
        };
        self.squares.iter().zip(self.scales()).enumerate().map(guess).collect()
    }

    /// How many of `examples` go in one parallel task. It does not depend on the number of threads,
    /// so neither does the order of the additions.
    pub fn shard(&self, examples: usize) -> usize {
        // A task must cost more than its overhead: waking a thread, and adding up one gradient.
        let shards = (self.total / (8 * self.squares.len() as u64 + 50_000)).clamp(1, 32);
        examples.div_ceil(shards.next_power_of_two() as usize).max(1)
    }
}

/// For each of the `weights`, the indices of the `structures` that have its feature.
pub(crate) fn users<'a>(
    weights: usize,
    structures: impl Iterator<Item = &'a (dyn Structure<f64> + Sync)>,
) -> Vec<Vec<u32>> {
    let mut users = vec![Vec::new(); weights];
    for (structure, number) in structures.zip(0..) {
        for part in 0..structure.shape().parts {
            structure.features(part, &mut |index, _| {
                if users[index].last() != Some(&number) {
                    users[index].push(number);
                }
            });
        }
    }
    users
}

/// Calls `visit` on each example, in parallel tasks of `shard` examples. Returns the sums of its
/// results. Whatever it adds to its last argument is accumulated in `vector`.
pub(crate) fn sum<E: Sync, W: Default, const N: usize>(
    examples: &[E],
    shard: usize,
    vector: &mut [f64],
    visit: impl Fn(&E, &mut W, &mut [f64]) -> Result<[f64; N]> + Sync,
) -> Result<[f64; N]> {
    let len = vector.len();
    let task = |examples: &[E]| -> Result<_> {
        let (mut workspace, mut sums, mut vector) = (W::default(), [0.0; N], vec![0.0; len]);
        for example in examples {
            add(&mut sums, 1.0, &visit(example, &mut workspace, &mut vector)?);
        }
        Ok((sums, vector))
    };
    let mut sums = [0.0; N];
    // Run the tasks in waves of one per thread, to hold only one partial vector per thread in memory.
    for wave in examples.chunks(shard * rayon::current_num_threads()) {
        for result in wave.par_chunks(shard).map(task).collect::<Vec<_>>() {
            let (more_sums, more) = result?;
            add(&mut sums, 1.0, &more_sums);
            add(vector, 1.0, &more);
        }
    }
    Ok(sums)
}

/// Adds `amount` times `vector` to `sum`.
#[inline]
pub(crate) fn add(sum: &mut [f64], amount: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, number)| *sum += amount * number);
}
