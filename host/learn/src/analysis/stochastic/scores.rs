//! Monte Carlo estimates of each form's probability under a noisy grammar, and of its score: the
//! gradient of its log probability.
//!
//! By the score-function identity, the derivative by a constraint's mean is that constraint's mean
//! noise over the draws that the form wins, under any theory. A form that seldom wins is estimated
//! by importance sampling, from noise whose mean is shifted in its favour.

use crate::analysis::survivors::contenders;
use crate::maths::lbfgs::dot;
use indexmap::IndexMap;
use rankle::grammar::{Evaluation, Ties};
use rankle::structure::{Example, Structure};
use rankle::{Grammar, Prepared, Random, Tableau, Theory};
use rankle_data::{Dataset, Result};

/// A form that wins fewer draws than this, and under one in 50, gets importance sampling.
const ENOUGH_WINS: usize = 30;
/// [`Form::shift_until_it_wins`] takes up to `SEARCH_STEPS` steps, of `SEARCH_STEP` × k / 10 SDs.
const SEARCH_STEPS: usize = 60;
const SEARCH_STEP: f64 = 0.3;

/// The sampling state of one tableau that has data.
pub(super) struct Sampler<'a> {
    tableau: Tableau<'a>,
    prepared: &'a Prepared<'a>,
    /// The constraints whose marks vary. Noises, shifts and scores have an entry for each.
    pub(super) varying: Vec<usize>,
    pub(super) forms: Vec<Form>,
    random: Random,
}

/// An observed form.
pub(super) struct Form {
    parses: Vec<usize>,
    /// The indices in `Dataset::data` of the observations of this form.
    pub(super) data: Vec<usize>,
    pub(super) frequency: f64,
    /// The mean of the proposal distribution of the noise, for importance sampling.
    shift: Vec<f64>,
    /// The latest estimate, unless the form never won.
    pub(super) estimate: Option<Estimate>,
}

/// The Monte Carlo estimates for one form.
pub(super) struct Estimate {
    /// −ln P(form).
    pub(super) surprisal: f64,
    /// The gradient of the log probability by the means of the varying constraints.
    pub(super) score: Vec<f64>,
    /// The approximate sampling variance of `surprisal`, and of each entry of `score`.
    pub(super) variance: f64,
}

/// A sampler for each tableau with data, and the indices of the data that no OT ranking generates.
pub(super) fn samplers<'a>(
    dataset: &'a Dataset,
    prepared: &'a [Prepared<'a>],
    theory: Theory,
    seed: u64,
) -> (Vec<Sampler<'a>>, Vec<usize>) {
    let mut heard = IndexMap::<usize, IndexMap<Vec<usize>, Vec<usize>>>::new();
    for (index, datum) in dataset.data.iter().enumerate() {
        let parses = datum.parses.iter().map(|parse| parse.candidate).collect();
        heard.entry(datum.parses[0].tableau).or_default().entry(parses).or_default().push(index);
    }
    let (mut samplers, mut impossible, mut seeds) = (Vec::new(), Vec::new(), Random::new(seed));
    for (index, heard) in heard {
        let tableau = dataset.tableaux[index].view();
        let varying: Vec<usize> =
            (0..tableau.constraints()).filter(|&at| tableau.varies(at)).collect();
        let winners = (theory == Theory::Ot).then(|| contenders(&tableau).concat());
        let mut forms = Vec::new();
        for (mut parses, data) in heard {
            parses.retain(|parse| winners.as_ref().is_none_or(|all| all.contains(parse)));
            if parses.is_empty() {
                impossible.extend(data);
                continue;
            }
            let frequency = data.iter().map(|&datum| dataset.data[datum].frequency).sum();
            let shift = vec![0.0; varying.len()];
            forms.push(Form { parses, data, frequency, shift, estimate: None });
        }
        let (prepared, random) = (&prepared[index], Random::new(seeds.bits().into()));
        samplers.push(Sampler { tableau, prepared, varying, forms, random });
    }
    (samplers, impossible)
}

impl Sampler<'_> {
    /// The total frequency of this tableau's observed forms.
    pub(super) fn frequency(&self) -> f64 {
        self.forms.iter().map(|form| form.frequency).sum()
    }

    /// The approximate time of one draw, in nanoseconds.
    pub(super) fn cost(&self) -> f64 {
        30.0 + self.varying.len() as f64 * (10.0 + self.tableau.candidates() as f64 / 4.0)
    }

    /// Renews the estimate of each form, from this many draws.
    pub(super) fn estimate(&mut self, grammar: &Grammar<'_>, draws: usize) -> Result<()> {
        let width = self.varying.len();
        let mut noisy = NoisyGrammar {
            grammar,
            prepared: self.prepared,
            varying: &self.varying,
            random: &mut self.random,
            noise: vec![0.0; width],
            drawn: grammar.values().to_vec(),
            scratch: vec![0; Grammar::scratch_words(Structure::<f32>::shape(self.prepared))],
        };
        let (mut wins, level) =
            (vec![Wins::default(); self.tableau.candidates()], vec![0.0; width]);
        for _ in 0..draws {
            wins[noisy.draw_winner(&level)?].add(1.0, &noisy.noise);
        }
        let all = Wins::joint(wins.iter()).mean();
        let joint = |form: &Form| Wins::joint(form.parses.iter().map(|&parse| &wins[parse]));
        let wins: Vec<Wins> = self.forms.iter().map(joint).collect();
        let enough = (draws / 50).clamp(1, ENOUGH_WINS) as f64;
        // Divide about `draws` further draws among the rare forms, at most a quarter for each.
        let rare = wins.iter().filter(|own| own.mass < enough).count();
        let rare_draws = (draws / rare.max(4)).max(32);
        for (form, own) in self.forms.iter_mut().zip(wins) {
            form.estimate = if own.mass >= enough {
                // A control variate: subtract the mean noise of all draws, whose expectation is 0,
                // to cancel shared sampling error.
                let score = own.mean().iter().zip(&all).map(|(own, all)| own - all).collect();
                let (share, least) = (own.mass / draws as f64, 0.5 / draws as f64);
                let variance = (1.0 - share) / own.mass;
                Some(Estimate { surprisal: (-libm::log(share)).max(least), score, variance })
            } else {
                form.estimate_rare(&self.tableau, &mut noisy, rare_draws)?
            };
        }
        Ok(())
    }
}

impl Form {
    /// Estimates a rare form by adaptive importance sampling. `shift` moves to the mean noise of
    /// the winning draws, and is kept for the next call.
    fn estimate_rare(
        &mut self,
        tableau: &Tableau<'_>,
        noisy: &mut NoisyGrammar<'_>,
        draws: usize,
    ) -> Result<Option<Estimate>> {
        let mut estimate = None;
        for _ in 0..3 {
            if estimate.is_none() && !self.shift_until_it_wins(tableau, noisy)? {
                self.shift.fill(0.0);
                break;
            }
            let (mut wins, length) = (Wins::default(), dot(&self.shift, &self.shift));
            for _ in 0..draws {
                if self.parses.contains(&noisy.draw_winner(&self.shift)?) {
                    let weight = libm::exp(length - dot(&self.shift, &noisy.noise));
                    wins.add(weight, &noisy.noise);
                }
            }
            if wins.mass == 0.0 {
                continue;
            }
            let (score, variance) = (wins.mean(), wins.squares / wins.mass.powi(2));
            // Drop shifts within sampling error of 0, which only add variance to the weights.
            for (shift, &score) in self.shift.iter_mut().zip(&score) {
                *shift = if score.powi(2) > (4.0 * variance).min(1.5) { score } else { 0.0 };
            }
            let surprisal = (length / 2.0 - libm::log(wins.mass / draws as f64)).max(0.5);
            estimate = Some(Estimate { surprisal, score, variance });
            if variance < 0.15 {
                break;
            }
        }
        Ok(estimate)
    }

    /// Updates `shift` as the GLA updates values, until the form wins a draw or the steps run out.
    /// Returns whether it won.
    fn shift_until_it_wins(
        &mut self,
        tableau: &Tableau<'_>,
        noisy: &mut NoisyGrammar<'_>,
    ) -> Result<bool> {
        for step in 0..SEARCH_STEPS {
            let (winner, own) =
                (noisy.draw_winner(&self.shift)?, self.parses[step % self.parses.len()]);
            if self.parses.contains(&winner) {
                return Ok(true);
            }
            let excess = |&at: &usize| f64::from(tableau.mark(winner, at) - tableau.mark(own, at));
            let excess: Vec<f64> = noisy.varying.iter().map(excess).collect();
            // Steps grow linearly, to reach a far shift without overshooting a near one.
            let size = SEARCH_STEP * step as f64 / 10.0 / dot(&excess, &excess).sqrt().max(1e-30);
            self.shift.iter_mut().zip(excess).for_each(|(shift, excess)| *shift += size * excess);
        }
        Ok(false)
    }
}

/// Evaluates one tableau under fresh noise, and keeps the noise of the latest draw.
struct NoisyGrammar<'a> {
    grammar: &'a Grammar<'a>,
    prepared: &'a Prepared<'a>,
    varying: &'a [usize],
    random: &'a mut Random,
    /// The latest noise of each varying constraint, in standard deviations.
    noise: Vec<f64>,
    drawn: Vec<f32>,
    scratch: Vec<u32>,
}

impl NoisyGrammar<'_> {
    /// Draws standard normal noise with the mean `shift`, and returns the winning candidate.
    fn draw_winner(&mut self, shift: &[f64]) -> Result<usize> {
        let (values, deviation) = (self.grammar.values(), self.grammar.noise());
        for ((noise, shift), &constraint) in self.noise.iter_mut().zip(shift).zip(self.varying) {
            *noise = shift + f64::from(self.random.normal());
            self.drawn[constraint] = values[constraint] + deviation * *noise as f32;
        }
        let (theory, mut winner) = (self.grammar.theory(), [0]);
        let evaluation = Evaluation { theory, values: &self.drawn, ties: Ties::ByIndex };
        self.prepared.winner(
            &evaluation,
            None,
            Some(self.random),
            &mut winner,
            &mut self.scratch,
        )?;
        Ok(winner[0] as usize)
    }
}

/// Sums over the draws that one form won, each with its importance weight w.
#[derive(Clone, Default)]
struct Wins {
    /// The sum of the importance weights, Σ w.
    mass: f64,
    /// The sum of the squared importance weights, Σ w².
    squares: f64,
    /// Σ w · noise. It is empty until there is a draw.
    noise: Vec<f64>,
}

impl Wins {
    fn add(&mut self, weight: f64, noise: &[f64]) {
        self.mass += weight;
        self.squares += weight * weight;
        self.noise.resize(noise.len(), 0.0);
        self.noise.iter_mut().zip(noise).for_each(|(sum, noise)| *sum += weight * noise);
    }

    /// The sums over all `parts` together. Every draw in them must have a weight of 1.
    fn joint<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut joint = Self::default();
        parts.filter(|part| part.mass > 0.0).for_each(|part| joint.add(part.mass, &part.mean()));
        Self { squares: joint.mass, ..joint }
    }

    fn mean(&self) -> Vec<f64> {
        self.noise.iter().map(|sum| sum / self.mass).collect()
    }
}
