//! What the features of the coach's two linear models have in common.

/// Gives a `#[repr(C)]` struct of `f32`s the methods of a feature vector.
macro_rules! feature_vector {
    ($name:ty) => {
        impl $name {
            /// The number of features.
            pub const COUNT: usize = size_of::<Self>() / 4;

            /// All zero.
            pub const NONE: Self = bytemuck::must_cast([0.0f32; Self::COUNT]);

            /// The features in the order of their fields.
            pub fn to_array(self) -> [f32; Self::COUNT] {
                bytemuck::cast(self)
            }

            /// The inverse of `to_array`.
            pub fn from_array(array: [f32; Self::COUNT]) -> Self {
                bytemuck::cast(array)
            }

            /// The model's log odds: the dot product of these features with `weights`.
            pub fn log_odds(self, weights: Self) -> f32 {
                self.to_array().into_iter().zip(weights.to_array()).map(|(x, w)| x * w).sum()
            }
        }
    };
}

pub(super) use feature_vector;
