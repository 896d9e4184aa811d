//! A Gaussian prior on a weight.

/// A normal prior on one weight. An infinite variance is no prior at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// The mean μ of the prior.
    pub mean: f64,
    /// The variance σ² of the prior.
    pub variance: f64,
}

impl Prior {
    /// The default prior, N(0, 10⁵). It barely moves a well-determined weight, but keeps a weight finite when
    /// its maximum-likelihood estimate is infinite.
    pub const WEAK: Self = Self::centred(1e5);

    /// A prior with mean 0.
    pub const fn centred(variance: f64) -> Self {
        Self { mean: 0.0, variance }
    }
}
