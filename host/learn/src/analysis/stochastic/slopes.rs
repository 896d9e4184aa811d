//! Each form's probability under a noisy grammar, and its slope, estimated from draws.
//!
//! The slope of a form's log probability, by a constraint's mean, is the mean noise of that
//! constraint in the draws that the form wins. This holds under every theory. A form that seldom
//! wins gets draws of its own, from noise that is tilted in its favour and then reweighted.

use crate::analysis::survivors::contenders;
use crate::maths::lbfgs::dot;
use indexmap::IndexMap;
use rankle::grammar::{Evaluation, Ties};
use rankle::structure::Example;
use rankle::{Grammar, Prepared, Random, Tableau, Theory};
use rankle_data::{Dataset, Result};

/// A form that wins fewer draws than this, and less than one in 50, gets draws of its own.
const ENOUGH_WINS: usize = 30;
/// How many steps a search for noise under which a form wins may take, and their size.
const SEARCH_STEPS: usize = 60;
const SEARCH_STEP: f64 = 0.3;

/// A tableau with data.
pub(super) struct Sampler<'a> {
    tableau: Tableau<'a>,
    prepared: &'a Prepared<'a>,
    /// The constraints whose marks vary. Noise, tilts and slopes have a number for each.
    pub(super) varying: Vec<usize>,
    pub(super) forms: Vec<Form>,
    random: Random,
}

/// An observed form.
pub(super) struct Form {
    parses: Vec<usize>,
    /// The indices of its data.
    pub(super) data: Vec<usize>,
    pub(super) frequency: f64,
    /// The mean of the noise in its own draws.
    tilt: Vec<f64>,
    /// The latest estimate, unless the form never won.
    pub(super) estimate: Option<Estimate>,
}

/// What draws tell of a form.
pub(super) struct Estimate {
    /// Minus the logarithm of its probability.
    pub(super) surprisal: f64,
    /// The slope of that logarithm.
    pub(super) slope: Vec<f64>,
    /// The variance of the sampling error in each of these numbers.
    pub(super) variance: f64,
}

/// The samplers of all tableaux with data, and the data that no ranking gives.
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
        let varies = |&constraint: &usize| {
            let first = tableau.mark(0, constraint);
            (1..tableau.candidates()).any(|other| tableau.mark(other, constraint) != first)
        };
        let varying: Vec<usize> = (0..tableau.constraints()).filter(varies).collect();
        let winners = (theory == Theory::Ot).then(|| contenders(&tableau).concat());
        let mut forms = Vec::new();
        for (mut parses, data) in heard {
            parses.retain(|parse| winners.as_ref().is_none_or(|all| all.contains(parse)));
            if parses.is_empty() {
                impossible.extend(data);
                continue;
            }
            let frequency = data.iter().map(|&datum| dataset.data[datum].frequency).sum();
            let tilt = vec![0.0; varying.len()];
            forms.push(Form { parses, data, frequency, tilt, estimate: None });
        }
        let (prepared, random) = (&prepared[index], Random::new(seeds.bits().into()));
        samplers.push(Sampler { tableau, prepared, varying, forms, random });
    }
    (samplers, impossible)
}

impl Sampler<'_> {
    /// The sum of the frequencies.
    pub(super) fn frequency(&self) -> f64 {
        self.forms.iter().map(|form| form.frequency).sum()
    }

    /// The work of one draw, in about nanoseconds.
    pub(super) fn cost(&self) -> f64 {
        30.0 + self.varying.len() as f64 * (10.0 + self.tableau.candidates() as f64 / 4.0)
    }

    /// Renews the estimate of each form, from this many draws.
    pub(super) fn estimate(&mut self, grammar: &Grammar<'_>, draws: usize) -> Result<()> {
        let width = self.varying.len();
        let mut speaker = Speaker {
            grammar,
            prepared: self.prepared,
            varying: &self.varying,
            random: &mut self.random,
            noise: vec![0.0; width],
            drawn: grammar.values().to_vec(),
            scratch: vec![
                0;
                Grammar::scratch_words(rankle::structure::Structure::<f32>::shape(
                    self.prepared
                ))
            ],
        };
        let (mut wins, level) =
            (vec![Wins::default(); self.tableau.candidates()], vec![0.0; width]);
        for _ in 0..draws {
            wins[speaker.speak(&level)?].add(1.0, &speaker.noise);
        }
        let all = Wins::joint(wins.iter()).mean();
        let joint = |form: &Form| Wins::joint(form.parses.iter().map(|&parse| &wins[parse]));
        let wins: Vec<Wins> = self.forms.iter().map(joint).collect();
        let enough = (draws / 50).clamp(1, ENOUGH_WINS) as f64;
        // The rare forms together get at most about as many draws again.
        let rare = wins.iter().filter(|own| own.mass < enough).count();
        let rare_draws = (draws / rare.max(4)).max(32);
        for (form, own) in self.forms.iter_mut().zip(wins) {
            form.estimate = if own.mass >= enough {
                // The mean of all the noise is 0 but for its error, much of which the form shares.
                let slope = own.mean().iter().zip(&all).map(|(own, all)| own - all).collect();
                let (share, least) = (own.mass / draws as f64, 0.5 / draws as f64);
                let variance = (1.0 - share) / own.mass;
                Some(Estimate { surprisal: (-libm::log(share)).max(least), slope, variance })
            } else {
                form.estimate_rare(&self.tableau, &mut speaker, rare_draws)?
            };
        }
        Ok(())
    }
}

impl Form {
    /// Estimates by importance sampling, and leaves the tilt where the form won.
    fn estimate_rare(
        &mut self,
        tableau: &Tableau<'_>,
        speaker: &mut Speaker<'_>,
        draws: usize,
    ) -> Result<Option<Estimate>> {
        let mut estimate = None;
        for _ in 0..3 {
            if estimate.is_none() && !self.tilt_until_it_wins(tableau, speaker)? {
                self.tilt.fill(0.0);
                break;
            }
            let (mut wins, length) = (Wins::default(), dot(&self.tilt, &self.tilt));
            for _ in 0..draws {
                if self.parses.contains(&speaker.speak(&self.tilt)?) {
                    let weight = libm::exp(length - dot(&self.tilt, &speaker.noise));
                    wins.add(weight, &speaker.noise);
                }
            }
            if wins.mass == 0.0 {
                continue;
            }
            let (slope, variance) = (wins.mean(), wins.squares / wins.mass.powi(2));
            // A tilt that is mere sampling error would only make the weights uneven.
            for (tilt, &slope) in self.tilt.iter_mut().zip(&slope) {
                *tilt = if slope.powi(2) > (4.0 * variance).min(1.5) { slope } else { 0.0 };
            }
            let surprisal = (length / 2.0 - libm::log(wins.mass / draws as f64)).max(0.5);
            estimate = Some(Estimate { surprisal, slope, variance });
            if variance < 0.15 {
                break;
            }
        }
        Ok(estimate)
    }

    /// Moves the tilt as the GLA moves values, until the form wins a draw. Tells whether it did.
    fn tilt_until_it_wins(
        &mut self,
        tableau: &Tableau<'_>,
        speaker: &mut Speaker<'_>,
    ) -> Result<bool> {
        for step in 0..SEARCH_STEPS {
            let (winner, own) = (speaker.speak(&self.tilt)?, self.parses[step % self.parses.len()]);
            if self.parses.contains(&winner) {
                return Ok(true);
            }
            let excess = |&at: &usize| f64::from(tableau.mark(winner, at) - tableau.mark(own, at));
            let excess: Vec<f64> = speaker.varying.iter().map(excess).collect();
            // Steps grow, so that the search is gentle at first and yet reaches far.
            let size = SEARCH_STEP * step as f64 / 10.0 / dot(&excess, &excess).sqrt().max(1e-30);
            self.tilt.iter_mut().zip(excess).for_each(|(tilt, excess)| *tilt += size * excess);
        }
        Ok(false)
    }
}

/// A grammar that speaks on one tableau, and keeps the noise of its latest draw.
struct Speaker<'a> {
    grammar: &'a Grammar<'a>,
    prepared: &'a Prepared<'a>,
    varying: &'a [usize],
    random: &'a mut Random,
    /// In standard deviations.
    noise: Vec<f64>,
    drawn: Vec<f32>,
    scratch: Vec<u32>,
}

impl Speaker<'_> {
    /// Draws noise around `tilt`, and returns the winner.
    fn speak(&mut self, tilt: &[f64]) -> Result<usize> {
        let (values, deviation) = (self.grammar.values(), self.grammar.noise());
        for ((noise, tilt), &constraint) in self.noise.iter_mut().zip(tilt).zip(self.varying) {
            *noise = tilt + f64::from(self.random.normal());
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

/// Sums over some weighted draws.
#[derive(Clone, Default)]
struct Wins {
    /// Of the weights.
    mass: f64,
    /// Of their squares.
    squares: f64,
    /// Of the noise times the weight. It is empty until there is a draw.
    noise: Vec<f64>,
}

impl Wins {
    fn add(&mut self, weight: f64, noise: &[f64]) {
        self.mass += weight;
        self.squares += weight * weight;
        self.noise.resize(noise.len(), 0.0);
        self.noise.iter_mut().zip(noise).for_each(|(sum, noise)| *sum += weight * noise);
    }

    /// The draws of all `parts` together, in which every weight is 1.
    fn joint<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut joint = Self::default();
        parts.filter(|part| part.mass > 0.0).for_each(|part| joint.add(part.mass, &part.mean()));
        Self { squares: joint.mass, ..joint }
    }

    fn mean(&self) -> Vec<f64> {
        self.noise.iter().map(|sum| sum / self.mass).collect()
    }
}
