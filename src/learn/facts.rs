//! What a program needs to know about a learner in order to train it well, or to choose it.

/// The properties of one learner. Learning itself never reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// How the learner converges, which decides how many examples it should see.
    pub convergence: Convergence,
    /// Whether later examples can undo the effect of a wrongly labelled one.
    pub recovers: bool,
    /// What it must be told about the training set before it starts.
    pub training_set: TrainingSet,
    /// Its kind of update, if it is one of the [`linear`](super::linear) learners.
    pub linear: Option<LinearUpdate>,
    /// The name of a learner that approximates it in far less memory.
    pub approximation: Option<&'static str>,
}

/// How a learner converges on a fixed training set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convergence {
    /// It converges by small steps, over many examples.
    Gradual,
    /// It makes O(N²) mistakes if some ranking of the N constraints fits the data.
    MistakeBound,
    /// It keeps a posterior over rankings, so each example should be counted only once.
    Posterior {
        /// The MCMC burn-in, in updates, or 0 if the posterior is exact.
        burn_in: u32,
    },
    /// It converges by random restarts, which soon find a fit if each input has one output.
    Restarts,
    /// Its distance from the optimum falls as 1 / (passes over the training set).
    Sublinear,
}

/// What a learner must be told about its training set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrainingSet {
    /// Nothing: it learns from an endless stream.
    Unneeded,
    /// The total weight of the examples, as the setting `examples`.
    Size,
    /// The numbers of distinct examples and of their parts, as the settings `examples` and
    /// `capacity`. Each observation then carries the `number` and `weight` of its example.
    Numbered,
}

/// How a linear learner updates its weights, which decides their scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinearUpdate {
    /// A step of fixed size after each mistake.
    Perceptron,
    /// Steps until the gold output wins by a margin. A learner with the setting `loss` may use another loss.
    Margin,
    /// A step along the gradient of the log likelihood.
    Gradient,
    /// A step along the gradient of the log likelihood, divided by each weight's posterior precision.
    Bayesian,
}

impl Facts {
    /// A gradual, noise-tolerant learner of a stream of examples.
    pub const DEFAULT: Self = Self {
        convergence: Convergence::Gradual,
        recovers: true,
        training_set: TrainingSet::Unneeded,
        linear: None,
        approximation: None,
    };

    /// A learner that keeps only the rankings which fit all its examples, wrong ones included.
    pub const VERSION_SPACE: Self =
        Self { convergence: Convergence::MistakeBound, recovers: false, ..Self::DEFAULT };

    /// [`Facts::DEFAULT`], with `linear` set to `update`.
    pub const fn linear(update: LinearUpdate) -> Self {
        Self { linear: Some(update), ..Self::DEFAULT }
    }
}
