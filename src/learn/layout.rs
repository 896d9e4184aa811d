//! How a method's state is divided into fields. Saving and carrying over are driven by this layout.

/// What a field holds, which decides how it is saved and carried over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Rows of an `f32` for each constraint. Each row is initialised to the start, and is adjusted
    /// if the learner is carried over to a new start.
    Values = 0,
    /// Rows of an `f32` for each constraint, which follow their constraints when carried over.
    PerConstraint = 1,
    /// `f32`s that are not indexed by constraint.
    Reals = 2,
    /// `u32`s that the learner changes, such as counts and bit sets.
    Integers = 3,
    /// Data from the caller that learning never changes. It is saved; only the method itself carries it over.
    Given = 4,
    /// What the method can rebuild from the other fields. It is not saved.
    Cache = 5,
}

/// One array in a learner's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// What it holds.
    pub kind: Kind,
    /// How many words it takes.
    pub len: usize,
}

const MOST_FIELDS: usize = 7;

/// A method's fields, in order. The first holds its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    lens: [usize; MOST_FIELDS],
    kinds: [Kind; MOST_FIELDS],
    count: u8,
    words: usize,
}

impl Layout {
    /// A layout that has only a value for each constraint.
    pub const fn new(constraints: usize) -> Self {
        // The learner keeps the start in front of the method's fields.
        let start = Self {
            lens: [0; MOST_FIELDS],
            kinds: [Kind::Cache; MOST_FIELDS],
            count: 0,
            words: constraints,
        };
        start.with(Kind::Values, constraints)
    }

    /// Adds a field. Past seven fields, [`Layout::words`] becomes `usize::MAX`, so that no learner
    /// can be made.
    pub const fn with(mut self, kind: Kind, len: usize) -> Self {
        let index = self.count as usize;
        if index < MOST_FIELDS {
            (self.kinds[index], self.lens[index]) = (kind, len);
            self.count += 1;
            self.words = self.words.saturating_add(len);
        } else {
            self.words = usize::MAX;
        }
        self
    }

    /// The words that a learner with this layout needs.
    pub const fn words(&self) -> usize {
        self.words
    }

    /// The fields, in order.
    pub fn fields(&self) -> impl Iterator<Item = Field> + Clone + '_ {
        let fields = self.kinds.iter().zip(&self.lens).take(self.count.into());
        fields.map(|(&kind, &len)| Field { kind, len })
    }
}
