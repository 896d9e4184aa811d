//! Limited-memory BFGS (Nocedal 1980), with optional bounds.
//!
//! A coordinate that the gradient presses against its bound is held there for the iteration. The
//! others take the quasi-Newton step, and the line search follows that step's projection.
//! Under an L1 penalty, zero is such a bound for each coordinate, on the side where it now is or
//! to which it would move (Andrew and Gao 2007).

use std::collections::VecDeque;
use std::fmt;
use std::ops::ControlFlow;

/// How to search, and when to stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings<'a> {
    /// The least and the greatest value of every coordinate.
    pub bounds: Option<[f64; 2]>,
    /// Those of each coordinate, in place of `bounds`.
    pub own_bounds: Option<&'a [[f64; 2]]>,
    /// The weight of a penalty on the size of each coordinate, which is added to the function.
    pub l1: f64,
    /// A positive guess at the Hessian's diagonal, up to a factor, if its entries differ widely.
    pub curvature: Option<&'a [f64]>,
    /// How many past steps shape the next.
    pub memory: usize,
    /// The most iterations.
    pub iterations: usize,
    /// Stop once no coordinate that is free to move has a steeper slope than this.
    pub gradient_tolerance: f64,
    /// Stop once ten iterations together lower the value by less than this share of it.
    pub value_tolerance: f64,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            bounds: None,
            own_bounds: None,
            l1: 0.0,
            curvature: None,
            memory: 10,
            iterations: 10_000,
            gradient_tolerance: 1e-7,
            value_tolerance: 0.0,
        }
    }
}

impl Settings<'_> {
    /// Moves `point` to the nearest place within the bounds.
    fn project(&self, point: &mut [f64]) {
        let clip = |(x, &[lower, upper]): (&mut f64, &[f64; 2])| *x = x.max(lower).min(upper);
        match (self.own_bounds, &self.bounds) {
            (Some(each), _) => point.iter_mut().zip(each).for_each(clip),
            (None, Some(all)) => point.iter_mut().map(|x| (x, all)).for_each(clip),
            (None, None) => {}
        }
    }

    fn penalty(&self, point: &[f64]) -> f64 {
        if self.l1 > 0.0 { self.l1 * point.iter().map(|x| x.abs()).sum::<f64>() } else { 0.0 }
    }

    /// The slope of the L1 penalty on the side of zero where a coordinate is, or would move to.
    #[inline(always)]
    fn penalty_slope(&self, at: f64, slope: f64) -> f64 {
        self.l1.copysign(if at == 0.0 { -slope } else { at })
    }
}

/// Where the search stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The function's value.
    pub value: f64,
    /// The steepest slope of a coordinate that is free to move.
    pub steepest: f64,
    /// The steps taken.
    pub iterations: usize,
    /// The calls of the function.
    pub evaluations: usize,
}

/// Why the search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The gradient is within its tolerance.
    Flat,
    /// The value has settled within its tolerance.
    Settled,
    /// No step lowers the value by more than rounding hides.
    Precision,
    /// The iterations ran out.
    Limit,
    /// The watcher said so.
    Asked,
    /// The function is not finite at the start.
    NotFinite,
}

impl Stop {
    /// Whether the search ended at a minimum.
    pub fn converged(self) -> bool {
        matches!(self, Self::Flat | Self::Settled | Self::Precision)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Flat => "the gradient vanished",
            Self::Settled => "the objective stopped changing",
            Self::Precision => "no step improves the objective within rounding",
            Self::Limit => "the iterations ran out before the optimum was reached",
            Self::Asked => "it was asked to stop",
            Self::NotFinite => "the objective is not finite at the start",
        })
    }
}

/// Moves `point` to a minimum of `function`, which returns its value and overwrites its second
/// argument with its gradient. `watch` sees the point after each iteration, and may end the search.
pub fn minimise(
    point: &mut [f64],
    settings: &Settings<'_>,
    mut function: impl FnMut(&[f64], &mut [f64]) -> f64,
    mut watch: impl FnMut(&[f64], &Progress) -> ControlFlow<()>,
) -> (Progress, Stop) {
    let mut search = Search::new(point, settings, &mut function);
    let stop = search.run(&mut watch);
    point.copy_from_slice(&search.here.point);
    (search.progress, stop)
}

/// The iterations over which [`Settings::value_tolerance`] is judged.
const WINDOW: usize = 10;

#[derive(Clone)]
struct Probe {
    point: Vec<f64>,
    gradient: Vec<f64>,
    value: f64,
}

/// A past step, and what it did to the gradient.
#[derive(Default)]
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    /// The inner product of the two.
    bend: f64,
    /// The squared length of the change, in the metric of [`Settings::curvature`].
    spread: f64,
}

struct Search<'a> {
    settings: &'a Settings<'a>,
    function: &'a mut dyn FnMut(&[f64], &mut [f64]) -> f64,
    here: Probe,
    trial: Probe,
    direction: Vec<f64>,
    /// The coordinates that are held at a bound.
    held: Vec<usize>,
    history: VecDeque<Secant>,
    progress: Progress,
}

impl<'a> Search<'a> {
    fn new(
        start: &[f64],
        settings: &'a Settings<'a>,
        function: &'a mut dyn FnMut(&[f64], &mut [f64]) -> f64,
    ) -> Self {
        let mut point = start.to_vec();
        settings.project(&mut point);
        let mut gradient = vec![0.0; point.len()];
        let value = function(&point, &mut gradient) + settings.penalty(&point);
        let here = Probe { point, gradient, value };
        Self {
            settings,
            function,
            trial: here.clone(),
            here,
            direction: vec![0.0; start.len()],
            held: Vec::new(),
            history: VecDeque::new(),
            progress: Progress { value, evaluations: 1, ..Progress::default() },
        }
    }

    fn run(&mut self, watch: &mut dyn FnMut(&[f64], &Progress) -> ControlFlow<()>) -> Stop {
        if !self.here.value.is_finite() || !self.here.gradient.iter().all(|x| x.is_finite()) {
            return Stop::NotFinite;
        }
        let mut recent = VecDeque::new();
        loop {
            self.face_downhill();
            let Progress { value, steepest, iterations, .. } = self.progress;
            if iterations > 0 && watch(&self.here.point, &self.progress).is_break() {
                return Stop::Asked;
            }
            recent.push_back((value, steepest));
            if steepest <= self.settings.gradient_tolerance {
                return Stop::Flat;
            }
            if let Some((earlier, steeper)) = recent.pop_front_if(|_| iterations >= WINDOW) {
                if earlier - value < self.settings.value_tolerance * value.abs()
                    && self.settings.value_tolerance > 0.0
                {
                    return Stop::Settled;
                }
                // Where rounding hides the value's fall, the gradient still shows progress.
                if earlier <= value && recent.iter().all(|&(_, slope)| slope >= steeper) {
                    return Stop::Precision;
                }
            }
            if iterations >= self.settings.iterations {
                return Stop::Limit;
            }
            while !self.step() {
                if self.history.is_empty() {
                    return Stop::Precision;
                }
                self.history.clear();
                self.face_downhill();
            }
            self.remember();
        }
    }

    /// Sets the direction to that of steepest descent within the bounds.
    fn face_downhill(&mut self) {
        let Probe { point, gradient, .. } = &self.here;
        self.direction.iter_mut().zip(gradient).for_each(|(along, slope)| *along = -slope);
        self.held.clear();
        let is_held = |i: usize, [lower, upper]: [f64; 2]| {
            (point[i] <= lower && gradient[i] >= 0.0) || (point[i] >= upper && gradient[i] <= 0.0)
        };
        match (self.settings.own_bounds, self.settings.bounds) {
            (Some(each), _) => self.held.extend((0..point.len()).filter(|&i| is_held(i, each[i]))),
            (None, Some(all)) => self.held.extend((0..point.len()).filter(|&i| is_held(i, all))),
            (None, None) => {}
        }
        if self.settings.l1 > 0.0 {
            for (i, (along, &at)) in self.direction.iter_mut().zip(point).enumerate() {
                *along -= self.settings.penalty_slope(at, gradient[i]);
                self.held.extend((at == 0.0 && gradient[i].abs() <= self.settings.l1).then_some(i));
            }
        }
        self.held.iter().for_each(|&i| self.direction[i] = 0.0);
        self.progress.steepest = self.direction.iter().fold(0.0, |most, x| x.abs().max(most));
    }

    /// Turns the direction by the two-loop recursion, over the coordinates that are not held.
    fn turn(&mut self) {
        let Self { direction, held, history, settings, .. } = self;
        let add = |direction: &mut [f64], amount: f64, vector: &[f64]| {
            direction.iter_mut().zip(vector).for_each(|(along, x)| *along += amount * x);
            held.iter().for_each(|&i| direction[i] = 0.0);
        };
        let mut used = Vec::with_capacity(history.len());
        let mut scale = None;
        for secant in history.iter().rev() {
            let Secant { step, change, .. } = secant;
            let bend = secant.bend - held.iter().map(|&i| step[i] * change[i]).sum::<f64>();
            if bend > 1e-8 * secant.bend {
                scale.get_or_insert_with(|| {
                    let square =
                        |&i: &usize| change[i].powi(2) / settings.curvature.map_or(1.0, |c| c[i]);
                    let spread = secant.spread - held.iter().map(square).sum::<f64>();
                    bend / spread.max(1e-12 * secant.spread)
                });
                let amount = dot(step, direction) / bend;
                add(direction, -amount, change);
                used.push((secant, bend, amount));
            }
        }
        if let Some(curvature) = settings.curvature {
            direction.iter_mut().zip(curvature).for_each(|(along, bend)| *along /= bend);
        }
        let scale = scale.unwrap_or_else(|| dot(direction, direction).sqrt().recip());
        direction.iter_mut().for_each(|along| *along *= scale);
        for (secant, bend, amount) in used.into_iter().rev() {
            let amount = amount - dot(&secant.change, direction) / bend;
            add(direction, amount, &secant.step);
        }
    }

    /// Looks along the turned direction for a trial point that meets Wolfe's conditions.
    fn step(&mut self) -> bool {
        self.turn();
        let (mut length, mut too_long) = (1.0, false);
        for attempt in 0..40 {
            let [before, after] = self.probe(length);
            let rise = self.trial.value - self.here.value;
            // Hager and Zhang's test: within rounding, the mean of the two slopes tells the fall.
            let blurred = rise.abs() <= 1e-13 * self.here.value.abs();
            let fall = if blurred { (before + after) / 2.0 } else { rise };
            if before < 0.0 && after.is_finite() && fall.is_finite() && fall <= 1e-4 * before {
                if too_long || after >= 0.9 * before || attempt >= 10 {
                    return true;
                }
                length *= 3.0;
            } else {
                let parabola = before / (2.0 * (before - fall));
                length *= if parabola > 0.1 { parabola.min(0.5) } else { 0.1 };
                too_long = true;
            }
        }
        false
    }

    /// Evaluates a trial point, and returns the slopes along the way to it at its two ends.
    fn probe(&mut self, length: f64) -> [f64; 2] {
        let Self { here, trial, direction, .. } = self;
        for ((to, from), along) in trial.point.iter_mut().zip(&here.point).zip(&*direction) {
            *to = from + length * along;
        }
        self.settings.project(&mut trial.point);
        let mut slopes = [0.0; 2];
        if self.settings.l1 > 0.0 {
            for ((to, &from), &slope) in trial.point.iter_mut().zip(&here.point).zip(&here.gradient)
            {
                let penalty = self.settings.penalty_slope(from, slope);
                *to = if *to * penalty > 0.0 { *to } else { 0.0 };
                slopes = slopes.map(|sum| sum + (*to - from) * penalty);
            }
        }
        trial.value = (self.function)(&trial.point, &mut trial.gradient)
            + self.settings.penalty(&trial.point);
        self.progress.evaluations += 1;
        let gradients = here.gradient.iter().zip(&trial.gradient);
        for ((to, from), (before, after)) in trial.point.iter().zip(&here.point).zip(gradients) {
            slopes = [slopes[0] + (to - from) * before, slopes[1] + (to - from) * after];
        }
        slopes
    }

    /// Moves to the trial point, and keeps what the step showed of the curvature.
    fn remember(&mut self) {
        let full = self.history.len() >= self.settings.memory.max(1);
        let mut secant = self.history.pop_front_if(|_| full).unwrap_or_default();
        let subtract = |difference: &mut Vec<f64>, new: &[f64], old: &[f64]| {
            difference.clear();
            difference.extend(new.iter().zip(old).map(|(new, old)| new - old));
        };
        subtract(&mut secant.step, &self.trial.point, &self.here.point);
        subtract(&mut secant.change, &self.trial.gradient, &self.here.gradient);
        secant.bend = dot(&secant.step, &secant.change);
        secant.spread = match self.settings.curvature {
            Some(curvature) => secant.change.iter().zip(curvature).map(|(y, c)| y * y / c).sum(),
            None => dot(&secant.change, &secant.change),
        };
        if secant.bend > 0.0 && secant.spread > 0.0 {
            self.history.push_back(secant);
        }
        std::mem::swap(&mut self.here, &mut self.trial);
        self.progress.value = self.here.value;
        self.progress.iterations += 1;
    }
}

/// The inner product, summed in eight lanes so that it vectorises and still has one order.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
