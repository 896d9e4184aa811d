//! Random tableaux, and the plainest possible evaluation to hold the library to.

// Each test program uses a part of this.
#![allow(unused)]

use rankle::learn::Method;
use rankle::{Learner, Random, Start, Tableau};

/// Marks, a row for each candidate.
#[derive(Clone, Debug)]
pub struct Case {
    pub constraints: usize,
    pub marks: Vec<u8>,
}

impl Case {
    /// About half of the cells are blank, and the rest go up to `most`.
    pub fn random(random: &mut Random, constraints: usize, candidates: usize, most: usize) -> Self {
        let marks = (0..constraints * candidates)
            .map(|_| (random.below(2) * (1 + random.below(most))) as u8);
        Self { constraints, marks: marks.collect() }
    }

    pub fn tableau(&self) -> Tableau<'_> {
        Tableau::new(self.constraints, self.marks.as_slice()).unwrap()
    }

    pub fn rows(&self) -> Vec<&[u8]> {
        self.marks.chunks(self.constraints).collect()
    }

    /// Each candidate's marks, pooled by stratum, from the top.
    pub fn costs(&self, values: &[f32]) -> Vec<Vec<u32>> {
        let mut levels = values.to_vec();
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup();
        let pooled = |row: &[u8], level: f32| {
            row.iter().zip(values).filter(|(_, v)| **v == level).map(|(&m, _)| u32::from(m)).sum()
        };
        self.rows()
            .iter()
            .map(|row| levels.iter().map(|&level| pooled(row, level)).collect())
            .collect()
    }

    /// The winners under a stratified ranking.
    pub fn winners(&self, values: &[f32]) -> Vec<usize> {
        let costs = self.costs(values);
        (0..costs.len())
            .filter(|&candidate| Some(&costs[candidate]) == costs.iter().min())
            .collect()
    }
}

/// The values 0, 1, ... in a random order.
pub fn total_ranking(random: &mut Random, constraints: usize) -> Vec<f32> {
    let mut values: Vec<f32> = (0..constraints).map(|value| value as f32).collect();
    (1..constraints).for_each(|index| values.swap(index, random.below(index + 1)));
    values
}

pub fn learner<M: Method>(method: M, start: Start<'_>) -> Learner<M, Vec<u32>> {
    Learner::new(method, start, vec![0; method.layout(start.constraints()).words()]).unwrap()
}

pub fn values<M: Method>(learner: &Learner<M, Vec<u32>>) -> Vec<f32> {
    let mut values = vec![0.0; learner.constraints()];
    learner.values(&mut values).unwrap();
    values
}
