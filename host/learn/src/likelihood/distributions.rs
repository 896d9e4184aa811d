//! The tails of the χ² and F distributions, and a test's correction for a small sample.

/// The upper tail P(χ² > x), by the finite series for a whole number of degrees of freedom.
pub(super) fn chi_squared_tail(x: f64, degrees: usize) -> f64 {
    if x <= 0.0 {
        return 1.0;
    }
    let (half, odd) = (x / 2.0, degrees % 2 == 1);
    let powers = (0..degrees / 2).map(|index| index as f64 + if odd { 0.5 } else { 0.0 });
    let terms =
        powers.map(|power| libm::exp(power * libm::log(half) - half - libm::lgamma(power + 1.0)));
    terms.fold(if odd { libm::erfc(half.sqrt()) } else { 0.0 }, |sum, term| sum + term).min(1.0)
}

/// The regularised incomplete beta function Iₓ(a, b).
fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    // The series converges slowly near x = 1. There use Iₓ(a, b) = 1 − I₁₋ₓ(b, a), which loses
    // precision only if the result is tiny.
    let is_near_one = x > (a + 1.0) / (a + b + 2.0) || x > 0.5 && a * (1.0 - x) < b + 8.0;
    if is_near_one { 1.0 - beta_series(1.0 - x, b, a) } else { beta_series(x, a, b) }
}

/// Iₓ(a, b) = xᵃ (1 − x)ᵇ / (a B(a, b)) · Σ xⁿ (a + b)ₙ / (a + 1)ₙ.
fn beta_series(x: f64, a: f64, b: f64) -> f64 {
    let (mut sum, mut term, mut n) = (0.0, 1.0, 0.0);
    while term > 1e-16 * sum {
        sum += term;
        term *= x * (a + b + n) / (a + 1.0 + n);
        n += 1.0;
    }
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    libm::exp(a * libm::log(x) + b * libm::log1p(-x) - log_beta) * sum / a
}

/// A small-sample correction for variances that were estimated from few speakers or items.
///
/// In a normal regression with n points and p coefficients, `size` is n and `degrees` is n − p, and
/// the results are exactly those of the F test and of Student's interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    size: f64,
    /// The denominator degrees of freedom of the F distribution.
    pub degrees: f64,
}

impl Correction {
    /// The correction for a sampling variance that is estimated from `size` effective observations,
    /// and is biased low by the fraction `shortfall`.
    pub(super) fn new(size: f64, shortfall: f64) -> Self {
        let size = size.clamp(2.0, 1e5);
        Self { size, degrees: (size * (1.0 - shortfall.min(0.8))).clamp(1.0, size) }
    }

    /// The p-value of a likelihood-ratio `statistic` on `tested` degrees of freedom: the upper tail
    /// of F = (exp(statistic / size) − 1) · degrees / tested.
    pub(super) fn tail(self, statistic: f64, tested: usize) -> f64 {
        match tested {
            0 => f64::from(statistic <= 0.0),
            _ => incomplete_beta(
                libm::exp(-statistic / self.size),
                self.degrees / 2.0,
                tested as f64 / 2.0,
            ),
        }
    }

    /// The half-width of a 95% interval in standard errors, t · √(size / degrees), by bisection.
    pub(super) fn half_width(self) -> f64 {
        let (mut low, mut high) = (0.0, 4.0);
        while self.tail(high, 1) > 0.05 {
            high *= 2.0;
        }
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            *if self.tail(middle, 1) > 0.05 { &mut low } else { &mut high } = middle;
        }
        (self.size * libm::expm1(low / self.size)).sqrt()
    }
}

#[test]
fn a_correction_gives_the_tables_of_t_and_f() {
    // The mean of 10 points has t = 2.2622, and 3 of 4 coefficients on 24 points have F = 3.0984.
    assert!((Correction::new(10.0, 0.1).half_width() * 0.9_f64.sqrt() - 2.2622).abs() < 1e-4);
    let statistic = 24.0 * libm::log1p(3.0 * 3.0984 / 20.0);
    assert!((Correction::new(24.0, 4.0 / 24.0).tail(statistic, 3) - 0.05).abs() < 1e-5);
    assert!((Correction::new(f64::INFINITY, 0.0).half_width() - 1.96).abs() < 1e-3);
}
