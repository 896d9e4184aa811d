//! Sums over examples on all cores, with the same bits on any number of them.

use rankle::structure::Structure;
use rankle_data::Result;
use rayon::prelude::*;

/// How many features some structures have, and how large they are.
#[derive(Clone, Debug)]
pub(crate) struct FeatureSizes {
    /// How many features all the parts have together.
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

    /// Counts the features of a structure that is met this often.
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

    /// A guess at the diagonal of a smooth loss's Hessian, given that of its penalty.
    pub fn curvature(&self, penalty: impl Fn(usize) -> f64) -> Vec<f64> {
        // Features that overlap bend the loss far less than their squares say, so their number is
        // damped. Past a hundred, their scale counts in full.
        let guess = |(index, (square, scale)): (usize, (&f64, f64))| {
            (penalty(index) + 0.01 * square).max(1e-12).sqrt() * (scale / 100.0).max(1.0)
        };
        self.squares.iter().zip(self.scales()).enumerate().map(guess).collect()
    }

    /// How many of these `examples` make one core's task. It depends on the data alone, and so
    /// does the order of every sum.
    pub fn shard(&self, examples: usize) -> usize {
        // A task must outweigh both waking a core and adding up a vector of weights.
        let shards = (self.total / (8 * self.squares.len() as u64 + 50_000)).clamp(1, 32);
        examples.div_ceil(shards.next_power_of_two() as usize).max(1)
    }
}

/// Sums the numbers that `visit` returns for each example, and adds to `vector` what it adds to its
/// last argument. Each task of `shard` examples has a workspace of its own.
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
    // In waves, so that no more vectors are alive than there are cores.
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
