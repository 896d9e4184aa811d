//! The sampled rankings' vote on one example, and the pairs that the example teaches them.

use super::SampledMajority;
use super::block::{self, LANES, Places};
use crate::grammar::pairs::Pairs;
use crate::grammar::{Evaluation, Ties};
use crate::learn::ranking::Contrast;
use crate::learn::{Evidence, Outcome};
use crate::memory::{self, Assured, Carve};
use crate::number::{Random, Real};
use crate::structure::list::pick;
use crate::structure::{Example, sum_over};
use crate::{Error, Result};

/// The limit on the winner-loser pairs that one example adds.
pub(super) const MOST_RIVALS: usize = 4;

/// The winner that each sampled ranking picks for one example, and the tally of those votes.
pub(super) struct Votes<'p, 'a> {
    blocks: &'p [Places],
    /// Scratch for the values of one ranking.
    ranking: &'a mut [f32],
    /// A row for each ranking: the length of its winner, and then its parts.
    winners: &'a mut [u32],
    /// Each output's votes, at the index of the first ranking that picked it. Other entries are 0.
    counts: &'a mut [u32],
    width: usize,
}

impl<'p, 'a> Votes<'p, 'a> {
    pub fn count<E: Example + ?Sized>(
        blocks: &'p [Places],
        rankings: usize,
        example: &E,
        scratch: &mut &'a mut [u32],
    ) -> Result<Self> {
        let width = example.shape().longest.saturating_add(1);
        let votes = Self {
            blocks,
            ranking: scratch.carve(example.shape().weights)?,
            winners: scratch.carve(rankings.saturating_mul(width))?,
            counts: scratch.carve(rankings)?,
            width,
        };
        votes.counts.fill(0);
        for voter in 0..rankings {
            let row = memory::row_mut(votes.winners, width, voter);
            let (len, output) = row.split_first_mut().ok_or(Error::ShortScratch)?;
            let evaluation = ranking(blocks, voter, votes.ranking);
            *len = example.winner(&evaluation, None, None, output, scratch)? as u32;
            let first =
                (0..voter).find(|&other| votes.winner(other).iter().eq(votes.winner(voter)));
            *votes.counts.get_mut(first.unwrap_or(voter)).ok_or(Error::BadIndex)? += 1;
        }
        Ok(votes)
    }

    pub fn winner(&self, voter: usize) -> &[u32] {
        let row = memory::row(self.winners, self.width, voter).split_first();
        row.and_then(|(&len, parts)| parts.get(..len as usize)).assured()
    }

    /// Finds the `eligible` output with the most votes. Returns the first ranking that picked it.
    pub fn leader(&self, eligible: impl Fn(&[u32]) -> bool) -> Option<usize> {
        let voted = self.counts.iter().enumerate().filter(|&(_, &votes)| votes > 0);
        let running = voted.filter(|&(voter, _)| eligible(self.winner(voter)));
        running.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
    }
}

/// The ranking of one voter, written to `values`.
pub(super) fn ranking<'v>(
    blocks: &[Places],
    voter: usize,
    values: &'v mut [f32],
) -> Evaluation<'v> {
    block::values(memory::row(blocks, values.len(), voter / LANES), voter, values);
    Evaluation::ranking(values, Ties::ByIndex)
}

/// The pairs that one example teaches, each with its weight.
pub(super) struct NewPairs<'a> {
    pub contrast: Contrast<'a>,
    pub pairs: &'a mut [u32],
    pub weights: [f32; MOST_RIVALS],
    pub count: usize,
}

impl NewPairs<'_> {
    /// Adds the pair in `contrast`, unless it is a duplicate, or all rankings or none satisfy it.
    fn add(&mut self, weight: f32) {
        let (width, excess) = (Pairs::width(self.contrast.right.len()), self.contrast.excess());
        let open = excess.clone().any(|more| more > 0.0) && excess.clone().any(|more| more < 0.0);
        let count = self.count;
        Pairs::write(excess, memory::row_mut(self.pairs, width, count));
        let pair = |index: usize| memory::row(self.pairs, width, index);
        if open && weight > 0.0 && (0..count).all(|index| pair(index) != pair(count)) {
            memory::row_mut(&mut self.weights, 1, count).fill(weight);
            self.count += 1;
        }
    }
}

impl SampledMajority {
    /// Returns whether the rankings' vote was right, and fills `new` with winner-loser pairs. The losers are
    /// the rivals that got votes, and then the strongest rivals under one random ranking. Without those last
    /// pairs, evidence for what the learner already believes would go uncounted.
    pub(super) fn vote_and_compare<E: Example + ?Sized>(
        &self,
        blocks: &[Places],
        example: &E,
        evidence: &Evidence<'_>,
        random: &mut Random,
        new: &mut NewPairs<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let parse = scratch.carve(example.shape().longest)?;
        let votes = Votes::count(blocks, self.rankings as usize, example, &mut scratch)?;
        let (likelihoods, anyone) = (evidence.likelihoods(), random.below(votes.counts.len()));
        let fit = |output: &[u32]| likelihoods.map(|all| sum_over(output, all));
        let heard = match evidence.output() {
            Some(output) => output,
            None => {
                let evaluation = ranking(votes.blocks, anyone, votes.ranking);
                let len = example.winner(&evaluation, likelihoods, None, parse, scratch)?;
                let parse = parse.get(..len).assured();
                let voted = votes.leader(|output| fit(output) >= fit(parse));
                voted.map_or(parse, |voter| votes.winner(voter))
            }
        };
        example.marks(heard, new.contrast.right);
        let best_fit = fit(heard);
        // A rival counts as min(1, ln(its likelihood / the best likelihood) / ln β) of an error.
        let weight = |output: &[u32]| match (best_fit, fit(output)) {
            (Some(best), Some(fit)) => ((fit - best) / Real::ln(self.beta)).min(1.0),
            _ => 1.0,
        };

        let mut outcome = None;
        while let Some(voter) = votes.leader(|_| true).filter(|_| new.count < MOST_RIVALS) {
            let (output, contrast) = (votes.winner(voter), &mut new.contrast);
            example.marks(output, contrast.wrong);
            let right = weight(output) <= 0.0 || contrast.excess().all(|more| more == 0.0);
            outcome.get_or_insert(Outcome::of(right));
            new.add(weight(output));
            *votes.counts.get_mut(voter).ok_or(Error::BadIndex)? = 0;
        }
        if let Some(tableau) = example.tableau() {
            let evaluation = ranking(votes.blocks, anyone, votes.ranking);
            let could_win = |&rival: &u32| {
                let mut marks = tableau.row(rival as usize).iter().zip(&*new.contrast.right);
                weight(&[rival]) > 0.0 && marks.any(|(rival, &heard)| rival < heard)
            };
            let beats = |a: u32, b: u32| {
                matches!(
                    evaluation.decider(tableau.row(b as usize), tableau.row(a as usize)),
                    Some((_, true))
                )
            };
            let mut strongest = [0; MOST_RIVALS];
            let found = pick::top(
                (0..tableau.candidates() as u32).filter(could_win),
                &mut strongest,
                beats,
            );
            for rival in strongest.into_iter().take(found) {
                if new.count < MOST_RIVALS {
                    example.marks(&[rival], new.contrast.wrong);
                    new.add(weight(&[rival]));
                }
            }
        }
        outcome.ok_or(Error::NoMatch)
    }
}
