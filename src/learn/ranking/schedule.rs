//! How the GLA's plasticity and noise change as it learns.

use crate::error::ensure;
use crate::{Error, Result};

/// The most stages in a schedule.
pub const MOST_STAGES: usize = 10;

/// A run of examples with one plasticity and one noise.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Stage {
    /// How many examples this stage lasts. The last stage goes on for ever.
    pub data: u32,
    /// The size of a step.
    pub plasticity: f32,
    /// The standard deviation of the evaluation noise.
    pub noise: f32,
}

/// A learning schedule: a sequence of stages, each with its own plasticity and noise.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Schedule {
    /// How many of the stages are used: at least one.
    pub count: u32,
    /// The stages.
    pub stages: [Stage; MOST_STAGES],
}

impl Schedule {
    /// Boersma and Hayes's (2001) schedule for Finnish, which the first lecture in
    /// `docs/lectures.md` quotes.
    pub const LECTURE: [Stage; 5] = [
        Stage { data: 22_000, plasticity: 2.0, noise: 10.0 },
        Stage { data: 22_000, plasticity: 2.0, noise: 2.0 },
        Stage { data: 22_000, plasticity: 0.2, noise: 2.0 },
        Stage { data: 22_000, plasticity: 0.02, noise: 2.0 },
        Stage { data: 300_000, plasticity: 0.002, noise: 2.0 },
    ];

    /// One stage that never ends.
    pub const fn constant(plasticity: f32, noise: f32) -> Self {
        let mut stages = [Stage { data: 0, plasticity: 0.0, noise: 0.0 }; MOST_STAGES];
        stages[0] = Stage { data: 0, plasticity, noise };
        Self { count: 1, stages }
    }

    /// A schedule of these stages.
    pub fn new(stages: &[Stage]) -> Result<Self> {
        ensure((1..=MOST_STAGES).contains(&stages.len()), Error::BadSetting)?;
        let mut schedule = Self { count: stages.len() as u32, ..Self::constant(0.0, 0.0) };
        crate::memory::copy(stages, &mut schedule.stages);
        Ok(schedule)
    }

    /// The stages that are used.
    #[inline]
    pub fn stages(&self) -> &[Stage] {
        self.stages.get(..self.count as usize).unwrap_or_default()
    }

    /// The stage in effect after `data` examples.
    #[inline]
    pub fn at(&self, mut data: u64) -> Stage {
        let mut current = Stage::default();
        for &stage in self.stages() {
            current = stage;
            let Some(later) = data.checked_sub(stage.data.into()) else { break };
            data = later;
        }
        current
    }

    pub(super) fn set_noise(&mut self, noise: f32) {
        self.stages.iter_mut().take(self.count as usize).for_each(|stage| stage.noise = noise);
    }
}
