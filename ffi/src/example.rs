//! Examples: the candidates, and what was heard.

use crate::growable::{self, growable};
use crate::memory;
use crate::structures::Structure;
use core::ffi::c_void;
use rankle::error::ensure;
use rankle::grammar::Evaluation;
use rankle::learn::{Evidence, Observation};
use rankle::structure::{self, Cost, Shape};
use rankle::tableau::Marks;
use rankle::{Error, Random, Result, Tableau};

/// In `rankle_example.cost`: one for each wrong label, or for any wrong candidate.
pub const RANKLE_COST_HAMMING: u32 = 0;
/// In `rankle_example.cost`: one for any wrong output.
pub const RANKLE_COST_ZERO_ONE: u32 = 1;
/// In `rankle_example.cost`: `costs` has a row for each gold label, a column for each predicted one.
pub const RANKLE_COST_MATRIX: u32 = 2;
/// In `rankle_example.cost`: `costs` has a cost for each candidate, or other part.
pub const RANKLE_COST_PARTS: u32 = 3;

/// The candidates of one input and, for learning, what was heard. Leave unused fields zero.
///
/// Give the candidates as `counts`, as `reals` or as a `structure`. What was heard is
/// `likelihoods` if they are set, else `output` if that is set, else `heard`.
#[repr(C)]
pub struct Example {
    /// `sizeof(rankle_example)`.
    pub size: u32,
    /// The number of columns in `counts` or `reals`.
    pub constraints: u32,
    /// The number of rows in `counts` or `reals`.
    pub candidates: u32,
    /// The index of the candidate that was heard.
    pub heard: u32,
    /// Marks of a byte each, candidate after candidate.
    pub counts: *const u8,
    /// Marks of a `float` each, at any alignment.
    pub reals: *const c_void,
    /// A prepared tableau, a list, a chain, a lattice, or a structure of your own.
    pub structure: *const Structure,
    /// For each candidate (or other part), ln P(what was heard | candidate), plus any constant.
    /// `-INFINITY` rules it out.
    pub likelihoods: *const f32,
    /// The parts of the output that was heard.
    pub output: *const u32,
    /// The costs if `cost` is `RANKLE_COST_MATRIX` or `RANKLE_COST_PARTS`; else null.
    pub costs: *const f32,
    /// How many parts `output` has.
    pub output_length: u32,
    /// How bad each wrong output is, for learners with a margin: a `RANKLE_COST_` constant.
    pub cost: u32,
    /// How many `costs` there are.
    pub cost_count: u32,
    /// The example's place in the training set, from 0, for `eg`.
    pub number: u32,
    /// How many times the example counts, for learners of weights. 0 stands for 1.
    pub weight: f32,
    /// Leave it zero.
    pub reserved: u32,
}

growable!(Example: constraints, candidates, heard, counts, reals, structure, likelihoods, output,
    costs, output_length, cost, cost_count, number, weight, reserved);

impl Example {
    /// An example of `tableau` in which nothing has been heard yet.
    #[inline(always)]
    pub(crate) fn of(tableau: &Tableau<'_>) -> Self {
        let mut example = Self::of_structure(core::ptr::null());
        (example.constraints, example.candidates) =
            (tableau.constraints() as u32, tableau.candidates() as u32);
        match tableau.cells() {
            Marks::Counts(counts) => example.counts = counts.as_ptr(),
            Marks::Reals(reals) => example.reals = reals.as_ptr().cast(),
        }
        example
    }

    /// An example of `structure` in which nothing has been heard yet.
    pub(crate) fn of_structure(structure: *const Structure) -> Self {
        // SAFETY: every field is an integer or a raw pointer.
        let zero = unsafe { core::mem::zeroed() };
        Self {
            size: size_of::<Self>() as u32,
            heard: crate::status::RANKLE_NONE,
            structure,
            ..zero
        }
    }

    pub(crate) unsafe fn candidates<'a>(&self) -> Result<Candidates<'a>> {
        let cells = (self.constraints as usize).saturating_mul(self.candidates as usize);
        let marks = match (self.counts.is_null(), self.reals.is_null(), self.structure.is_null()) {
            (false, true, true) => Marks::Counts(memory::slice(self.counts, cells)?),
            (true, false, true) => Marks::Reals(memory::slice(self.reals.cast(), cells)?),
            (true, true, _) => return Structure::open(self.structure).map(Candidates::Structure),
            _ => return Err(Error::BadShape),
        };
        Tableau::new(self.constraints as usize, marks).map(Candidates::Tableau)
    }

    pub(crate) unsafe fn tableau<'a>(&self) -> Result<Tableau<'a>> {
        match self.candidates()? {
            Candidates::Tableau(tableau) => Ok(tableau),
            Candidates::Structure(structure) => structure.tableau().ok_or(Error::Unsupported),
        }
    }

    #[inline]
    pub(crate) unsafe fn observation<'a>(
        &self,
        candidates: &Candidates<'_>,
    ) -> Result<Observation<'a>> {
        let parts = if self.likelihoods.is_null() { 0 } else { candidates.parts() };
        let evidence = match (
            memory::optional(self.likelihoods, parts)?,
            memory::optional(self.output, self.output_length as usize)?,
        ) {
            (Some(likelihoods), _) => Evidence::Likelihoods(likelihoods),
            (None, Some(output)) => Evidence::Output(output),
            (None, None) => Evidence::Candidate(self.heard),
        };
        let costs = memory::slice(self.costs, self.cost_count as usize)?;
        let cost = match self.cost {
            RANKLE_COST_HAMMING => Cost::Hamming,
            RANKLE_COST_ZERO_ONE => Cost::ZeroOne,
            RANKLE_COST_MATRIX => Cost::Matrix(costs),
            RANKLE_COST_PARTS => Cost::Parts(costs),
            _ => return Err(Error::BadSetting),
        };
        ensure(self.cost >= RANKLE_COST_MATRIX || costs.is_empty(), Error::BadSetting)?;
        Ok(Observation {
            evidence,
            cost,
            number: Some(self.number),
            weight: if self.weight == 0.0 { 1.0 } else { self.weight },
        })
    }
}

/// The one type of example that learners are compiled for here.
///
/// A tableau is called directly, so a program links only those of its decoders that the learner
/// uses. Any other structure is linked only if the program makes one.
#[derive(Clone, Copy)]
pub(crate) enum Candidates<'a> {
    Tableau(Tableau<'a>),
    Structure(&'a dyn structure::Example),
}

impl Candidates<'_> {
    /// Not inlined, so that the `Shape` is off the stack again when the learner runs.
    #[inline(never)]
    fn parts(&self) -> usize {
        structure::Structure::shape(self).parts
    }
}

/// Passes calls on to the tableau or the structure. A microcontroller links one learner, and gains
/// from inlining them all. Elsewhere the learners share one copy of each decoder.
macro_rules! forward {
    ($(#[$inline:meta] $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[cfg_attr(target_os = "none", inline(always))]
        #[cfg_attr(not(target_os = "none"), $inline)]
        fn $name(&self, $($argument: $type),*) -> $result {
            match self {
                Self::Tableau(tableau) => <Tableau<'_> as Forwarded>::$name(tableau, $($argument),*),
                Self::Structure(structure) => structure.$name($($argument),*),
            }
        }
    )*};
}

const _: () = {
    use structure::Structure as Forwarded;

    impl Forwarded for Candidates<'_> {
        forward! {
            #[inline(always)] shape() -> Shape;
            #[inline(always)] features(part: usize, visit: &mut dyn FnMut(usize, f32)) -> ();
            #[inline(never)] score(weights: &[f32], scores: &mut [f32]) -> ();
            #[inline(never)] add(amounts: &[f32], weights: &mut [f32]) -> ();
            #[inline(always)] check(output: &[u32]) -> Result<()>;
            #[inline(never)] costs(gold: &[u32], cost: Cost<'_>, costs: &mut [f32]) -> Result<()>;
            #[inline(never)] best(scores: &[f32], output: &mut [u32], scratch: &mut [u32]) -> Result<usize>;
            #[inline(never)] k_best(scores: &[f32], outputs: &mut [u32], lengths: &mut [u32], scratch: &mut [u32]) -> Result<usize>;
            #[inline(never)] expect(scores: &[f32], amounts: &mut [f32], scratch: &mut [u32]) -> Result<f32>;
            #[inline(never)] slack_best(scores: &[f32], costs: &[f32], gold: &[u32], output: &mut [u32], scratch: &mut [u32]) -> Result<usize>;
        }
    }
};

const _: () = {
    use structure::Example as Forwarded;

    impl Forwarded for Candidates<'_> {
        forward! {
            #[inline(always)] tableau() -> Option<Tableau<'_>>;
            #[inline(always)] alternatives(first: usize) -> usize;
            #[inline(always)] listed_features(part: usize) -> Option<(&[u16], f32)>;
            #[inline(always)] perturb(values: &[f32], noise: f32, random: &mut Random, drawn: &mut [f32]) -> ();
            #[inline(never)] winner(evaluation: &Evaluation<'_>, likelihoods: Option<&[f32]>, random: Option<&mut Random>, output: &mut [u32], scratch: &mut [u32]) -> Result<usize>;
            #[inline(never)] shares(evaluation: &Evaluation<'_>, shares: &mut [f32], scratch: &mut [u32]) -> Result<()>;
            #[inline(never)] count(grammar: &Evaluation<'_>, noise: f32, samples: u32, random: &mut Random, counts: &mut [u32], scratch: &mut [u32]) -> Result<()>;
            #[inline(never)] rival(evaluation: &Evaluation<'_>, observed: &[u32], marks: &mut [f32], scratch: &mut [u32]) -> Result<bool>;
            #[inline(always)] marks(output: &[u32], marks: &mut [f32]) -> ();
        }
    }
};

/// The candidates of the example at `example`.
pub(crate) unsafe fn candidates<'a>(example: *const Example) -> Result<Candidates<'a>> {
    growable::read(example)?.candidates()
}
