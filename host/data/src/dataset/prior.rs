//! A Gaussian prior on a weight.

/// A normal prior on one weight. An infinite variance is no prior at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// The weight that it prefers.
    pub mean: f64,
    /// The square of its standard deviation.
    pub variance: f64,
}

impl Prior {
    /// The default prior. It barely moves a weight that the data determine, and keeps finite one whose
    /// maximum-likelihood estimate is infinite.
    pub const WEAK: Self = Self::centred(1e5);

    /// A prior with mean 0.
    pub const fn centred(variance: f64) -> Self {
        Self { mean: 0.0, variance }
    }
}
