//! Rankings one by one, and streams from them: the brute force that learners are held to.

#![allow(dead_code, reason = "each test file uses a part")]

use rankle::learn::Method;
use rankle::store::{Snapshot, Unnamed};
use rankle::structure::Shape;
use rankle::{Evidence, Learner, Outcome, Random, Start, Tableau};

/// Constraints, from the highest down.
pub type Order = Vec<usize>;

pub fn all_orders(constraints: usize) -> Vec<Order> {
    (0..constraints).fold(vec![Vec::new()], |orders: Vec<Order>, next| {
        let with = |order: &Order, place| [&order[..place], &[next], &order[place..]].concat();
        orders.iter().flat_map(|order| (0..=next).map(move |place| with(order, place))).collect()
    })
}

pub fn any_order(constraints: usize, random: &mut Random) -> Order {
    let mut order = Vec::new();
    (0..constraints).for_each(|next| order.insert(random.below(next + 1), next));
    order
}

pub fn order_of(values: &[f32]) -> Order {
    let mut order: Order = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

pub fn log2_factorial(count: usize) -> f64 {
    (1..=count).map(|factor| (factor as f64).log2()).sum()
}

/// A tableau, and the candidate that was heard.
#[derive(Clone, Debug)]
pub struct Case {
    pub constraints: usize,
    pub marks: Vec<u8>,
    pub heard: usize,
}

impl Case {
    /// Two candidates, of which `higher` prefers the one that is heard and `lower` the other.
    pub fn pair(constraints: usize, higher: &[usize], lower: &[usize]) -> Self {
        let row = |marked: &[usize]| {
            (0..constraints).map(|c| u8::from(marked.contains(&c))).collect::<Vec<_>>()
        };
        Self { constraints, marks: [row(lower), row(higher)].concat(), heard: 0 }
    }

    /// Two candidates that differ on four constraints.
    pub fn sparse(constraints: usize, random: &mut Random) -> Self {
        let (order, cut) = (any_order(constraints, random), 1 + random.below(3));
        Self::pair(constraints, &order[..cut], &order[cut..4])
    }

    pub fn dense(constraints: usize, candidates: usize, random: &mut Random) -> Self {
        let marks = (0..constraints * candidates).map(|_| [0, 0, 1, 2][random.below(4)]).collect();
        Self { constraints, marks, heard: 0 }
    }

    /// The same tableau, in which the winner under `order` is heard, or with probability `noise`
    /// another candidate.
    pub fn said(mut self, order: &[usize], noise: f32, random: &mut Random) -> Self {
        self.heard = self.winners(order)[0];
        if random.uniform() < noise {
            self.heard = (self.heard + 1 + random.below(self.candidates() - 1)) % self.candidates();
        }
        self
    }

    pub fn tableau(&self) -> Tableau<'_> {
        Tableau::new(self.constraints, self.marks.as_slice()).unwrap()
    }

    pub fn candidates(&self) -> usize {
        self.marks.len() / self.constraints
    }

    fn mark(&self, candidate: usize, constraint: usize) -> u8 {
        self.marks[candidate * self.constraints + constraint]
    }

    pub fn winners(&self, order: &[usize]) -> Vec<usize> {
        let mut alive: Vec<usize> = (0..self.candidates()).collect();
        for &constraint in order {
            let fewest = alive.iter().map(|&candidate| self.mark(candidate, constraint)).min();
            alive.retain(|&candidate| Some(self.mark(candidate, constraint)) == fewest);
        }
        alive
    }

    /// How many constraints of `order` prefer a rival that ties with what was heard on all above.
    pub fn charge(&self, order: &[usize]) -> u32 {
        let (mut tied, mut charge): (Vec<usize>, _) = ((0..self.candidates()).collect(), 0);
        for &constraint in order {
            let own = self.mark(self.heard, constraint);
            charge += u32::from(tied.iter().any(|&rival| self.mark(rival, constraint) < own));
            tied.retain(|&rival| self.mark(rival, constraint) == own);
        }
        charge
    }
}

/// A learner with its scratch.
#[derive(Clone)]
pub struct Pupil<M> {
    pub learner: Learner<M, Vec<u32>>,
    pub scratch: Vec<u32>,
}

impl<M: Method> Pupil<M> {
    pub fn new(method: M, start: Start<'_>) -> Self {
        let words = vec![0; method.layout(start.constraints()).words()];
        // Scratch may hold anything.
        let scratch = vec![0x7fc0_5555; method.scratch_words(Shape::list(start.constraints(), 16))];
        Self { learner: Learner::new(method, start, words).unwrap(), scratch }
    }

    pub fn flat(method: M, constraints: usize) -> Self {
        Self::new(method, Start::flat(constraints))
    }

    pub fn observe(&mut self, case: &Case) -> Outcome {
        self.hear(case, Evidence::Candidate(case.heard as u32))
    }

    pub fn hear(&mut self, case: &Case, evidence: Evidence<'_>) -> Outcome {
        self.learner.observe(&case.tableau(), evidence, &mut self.scratch).unwrap()
    }

    pub fn predict(&mut self, case: &Case) -> usize {
        let mut output = [0];
        self.learner.predict(&case.tableau(), &mut output, &mut self.scratch).unwrap();
        output[0] as usize
    }

    pub fn shares(&mut self, case: &Case) -> Vec<f32> {
        let mut shares = vec![0.0; case.candidates()];
        self.learner.probabilities(&case.tableau(), &mut shares, &mut self.scratch).unwrap();
        shares
    }

    pub fn values(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.learner.constraints()];
        self.learner.values(&mut values).unwrap();
        values
    }

    pub fn mistakes(&self) -> u64 {
        self.learner.progress().mistakes
    }

    pub fn save(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.learner.snapshot_size(&Unnamed)];
        let len = self.learner.save(&Unnamed, &mut bytes).unwrap();
        bytes[..len].to_vec()
    }

    /// A new learner that has taken over from this one, and whether it kept all that it could.
    pub fn carried(&self, method: M, start: Start<'_>, origins: &[u32]) -> (Self, bool) {
        let (mut heir, bytes) = (Self::new(method, start), self.save());
        let carried = heir.learner.carry_over(&Snapshot::open(&bytes).unwrap(), &Unnamed, origins);
        (heir, carried.unwrap().reset == 0)
    }

    /// Checks that a copy made through a snapshot goes on bit for bit.
    pub fn assert_resumes(&mut self, mut teach: impl FnMut(&mut Self, &mut Random)) {
        let (mut copy, bytes) =
            (Self::flat(*self.learner.method(), self.learner.constraints()), self.save());
        copy.learner.restore(&Snapshot::open(&bytes).unwrap(), &Unnamed).unwrap();
        for pupil in [&mut copy, &mut *self] {
            let random = &mut Random::new(5);
            (0..100).for_each(|_| teach(pupil, random));
        }
        assert_eq!(copy.save(), self.save());
    }
}
