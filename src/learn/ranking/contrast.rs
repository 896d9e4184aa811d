//! Finding the error to learn from: the marks of what was heard, and of what the learner says.

use crate::Result;
use crate::grammar::{Evaluation, Grammar};
use crate::learn::{Choice, Evidence};
use crate::memory::{self, Assured, Carve};
use crate::number::{Random, Real};
use crate::structure::{Example, Shape, sum_over};

/// How a learner with noise interprets an overt form (Jarosz 2013).
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Parse {
    /// Robust interpretive parsing: one draw of noise picks both the parse and the learner's own output.
    Rip = 0,
    /// Resampled RIP: the parse and the learner's own output are picked under separate draws of noise.
    Rrip = 1,
    /// Expected interpretive parsing: a draw from the grammar's outputs, given what was heard.
    Eip = 2,
}

impl Choice for Parse {
    const NAMES: &[(&str, Self)] = &[("rip", Self::Rip), ("rrip", Self::Rrip), ("eip", Self::Eip)];
}

/// How many samples expected interpretive parsing draws before it gives up, as in Praat.
const TRIES: usize = 1000;

/// The violation marks of the correct form and of the learner's wrong output.
#[derive(Debug)]
pub struct Contrast<'s> {
    /// The marks of what was heard, or of its parse.
    pub right: &'s mut [f32],
    /// The marks of the learner's own output.
    pub wrong: &'s mut [f32],
}

impl<'s> Contrast<'s> {
    /// The words of scratch for a `Contrast` and [`Contrast::find`]. They also suffice to query a noiseless
    /// grammar.
    pub const fn scratch_words(shape: Shape) -> usize {
        memory::total([shape.weights, shape.weights, shape.longest, shape.longest, shape.workspace])
    }

    /// Takes room for a contrast from `scratch`.
    #[inline(always)]
    pub fn carve(constraints: usize, scratch: &mut &'s mut [u32]) -> Result<Self> {
        Ok(Self { right: scratch.carve(constraints)?, wrong: scratch.carve(constraints)? })
    }

    /// `wrong` − `right` for each constraint. A positive excess means that the constraint prefers what was
    /// heard.
    #[inline(always)]
    pub fn excess(&self) -> impl Iterator<Item = f32> + Clone + '_ {
        self.wrong.iter().zip(&*self.right).map(|(wrong, right)| wrong - right)
    }

    /// The index and value of the highest-ranked constraint whose excess has the sign of `side`. A
    /// tie goes to the lowest index.
    #[inline]
    pub(super) fn highest(&self, values: &[f32], side: f32) -> Option<(usize, f32)> {
        let on_side = values
            .iter()
            .zip(self.excess())
            .enumerate()
            .filter(|(_, (_, excess))| excess * side > 0.0);
        let valued = on_side.map(|(constraint, (&value, _))| (constraint, value));
        valued.reduce(|top, next| if next.1 > top.1 { next } else { top })
    }

    /// Returns whether the learner errs without noise, and if so fills `right` and `wrong`. A tie with a
    /// rival whose marks differ is an error. An overt form is taken as its best parse.
    #[inline]
    pub fn find<E: Example + ?Sized>(
        &mut self,
        example: &E,
        evaluation: &Evaluation<'_>,
        evidence: &Evidence<'_>,
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let parse = scratch.carve(example.shape().longest)?;
        let heard = match evidence.output() {
            Some(output) => output,
            None => {
                let len =
                    example.winner(evaluation, evidence.likelihoods(), None, parse, scratch)?;
                parse.get(..len).assured()
            }
        };
        example.marks(heard, self.right);
        example.rival(evaluation, heard, self.wrong, scratch)
    }

    /// Draws one noisy output, and returns whether it was a mistake. `drawn` is left with the
    /// latest noisy values. If no parse of an overt form is found, both rows of marks are equal, so
    /// that no value moves.
    #[inline(always)]
    pub(super) fn sample<E: Example + ?Sized>(
        &mut self,
        example: &E,
        (grammar, parse): (&Grammar<'_>, Parse),
        evidence: &Evidence<'_>,
        random: &mut Random,
        drawn: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let Some(heard) = evidence.output() else {
            let own = scratch.carve(example.shape().longest)?;
            let likelihoods = evidence.likelihoods().assured();
            let mut interpreter =
                Interpreter { example, grammar, likelihoods, random, drawn, scratch };
            return interpreter.interpret(parse, own, self);
        };
        let evaluation = grammar.draw(example, random, drawn);
        self.against(example, &evaluation, heard, random, scratch)
    }

    /// Returns whether the winner under `evaluation` has other marks than `heard`. If so, stores both rows.
    #[inline(always)]
    pub(super) fn against<E: Example + ?Sized>(
        &mut self,
        example: &E,
        evaluation: &Evaluation<'_>,
        heard: &[u32],
        random: &mut Random,
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let own = scratch.carve(example.shape().longest)?;
        let len = example.winner(evaluation, None, Some(random), own, scratch)?;
        let own = own.get(..len).assured();
        if own.len() == heard.len() && own.iter().zip(heard).all(|(own, heard)| own == heard) {
            return Ok(false);
        }
        example.marks(heard, self.right);
        example.marks(own, self.wrong);
        Ok(self.excess().fold(false, |differ, excess| differ | (excess != 0.0)))
    }
}

/// Interpretive parsing of an overt form under a noisy grammar.
struct Interpreter<'a, E: ?Sized> {
    example: &'a E,
    grammar: &'a Grammar<'a>,
    likelihoods: &'a [f32],
    random: &'a mut Random,
    drawn: &'a mut [f32],
    scratch: &'a mut [u32],
}

impl<E: Example + ?Sized> Interpreter<'_, E> {
    #[inline(never)]
    fn interpret(
        &mut self,
        parse: Parse,
        output: &mut [u32],
        contrast: &mut Contrast<'_>,
    ) -> Result<bool> {
        let best_fit = self.generate(Draw::Parse, output, contrast.right)?;
        let own = if parse == Parse::Rip { Draw::SameNoise } else { Draw::Fresh };
        let fit = self.generate(own, output, contrast.wrong)?;
        let mistake = fit < best_fit;
        if parse != Parse::Eip || !mistake {
            return Ok(mistake);
        }
        // Rejection sampling from the posterior. The learner's own output is the first try.
        let mut fit = fit;
        memory::copy(contrast.wrong, contrast.right);
        for _ in 0..TRIES {
            if self.random.uniform() < Real::exp(fit - best_fit) {
                return Ok(true);
            }
            fit = self.generate(Draw::Fresh, output, contrast.right)?;
        }
        memory::copy(contrast.wrong, contrast.right);
        Ok(true)
    }

    /// Draws one output, writes its marks, and returns the log likelihood of what was heard given
    /// that output.
    #[inline(never)]
    fn generate(&mut self, draw: Draw, output: &mut [u32], marks: &mut [f32]) -> Result<f32> {
        let evaluation = match draw {
            Draw::SameNoise => self.grammar.as_drawn(self.drawn),
            _ => self.grammar.draw(self.example, self.random, self.drawn),
        };
        let among = (draw == Draw::Parse).then_some(self.likelihoods);
        let len =
            self.example.winner(&evaluation, among, Some(self.random), output, self.scratch)?;
        let output = output.get(..len).assured();
        self.example.marks(output, marks);
        Ok(sum_over(output, self.likelihoods))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Draw {
    Parse,
    SameNoise,
    Fresh,
}
