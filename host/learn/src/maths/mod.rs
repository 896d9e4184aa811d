//! Numerical tools that know nothing of grammars.

pub mod lbfgs;
pub(crate) mod matrix;
pub(crate) mod penalised;
pub(crate) mod shards;

/// The `f64` with the same shortest decimal form as `number`: 0.1, and not 0.10000000149.
pub fn widen(number: f32) -> f64 {
    // Whole numbers convert exactly. The cast to `u8` is a fast path for violation counts.
    if f32::from(number as u8) == number || number.fract() == 0.0 {
        number.into()
    } else {
        number.to_string().parse().unwrap_or(number.into())
    }
}
