//! Limited-memory BFGS (Nocedal 1980), with optional bounds.
//!
//! Bounds use an active set: a coordinate whose gradient points out of its bound is fixed for the
//! iteration, the others take the quasi-Newton step, and the line search projects each trial point.
//! An L1 penalty uses OWL-QN (Andrew and Gao 2007): no step may carry a coordinate across zero.

use rankle_data::{Result, Watcher};
use std::collections::VecDeque;
use std::fmt;

/// How to search, and when to stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings<'a> {
    /// The `[lower, upper]` bounds that all coordinates share.
    pub bounds: Option<[f64; 2]>,
    /// The bounds of each coordinate separately. They override `bounds`.
    pub own_bounds: Option<&'a [[f64; 2]]>,
    /// The coefficient of the penalty `l1 · Σ |x|`, which is added to the function.
    pub l1: f64,
    /// A diagonal preconditioner: a positive estimate of the Hessian's diagonal, up to a factor.
    pub curvature: Option<&'a [f64]>,
    /// How many past steps the approximation of the Hessian keeps.
    pub memory: usize,
    /// The limit on the number of iterations.
    pub iterations: usize,
    /// Stop once [`Progress::gradient_norm`] is at most this.
    pub gradient_tolerance: f64,
    /// Stop once ten iterations together lower the value by less than this fraction of it.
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

    pub(super) fn l1_penalty(&self, point: &[f64]) -> f64 {
        if self.l1 > 0.0 { self.l1 * point.iter().map(|x| x.abs()).sum::<f64>() } else { 0.0 }
    }

    /// The derivative `±l1` of the L1 penalty for a coordinate whose value is `at`. At zero, the
    /// sign is that of the descent direction, `−partial`.
    #[inline(always)]
    fn l1_derivative(&self, at: f64, partial: f64) -> f64 {
        self.l1.copysign(if at == 0.0 { -partial } else { at })
    }
}

/// Where the search stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The function's value.
    pub value: f64,
    /// The largest absolute partial derivative among the coordinates that are not fixed at a bound.
    pub gradient_norm: f64,
    /// The number of iterations so far.
    pub iterations: usize,
}

/// Why the search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The gradient is within its tolerance.
    Flat,
    /// The value has settled within its tolerance.
    Settled,
    /// No step lowers the value by more than floating-point rounding.
    Precision,
    /// The iterations ran out.
    Limit,
    /// The caller's `is_done` returned true.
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

/// A function to minimise. It returns its value at the first argument, and overwrites the second
/// with its gradient.
pub type Function<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]) -> Result<f64>;

/// Moves `point` to a local minimum of `function`. `is_done` is called after each iteration.
///
/// An error at the starting point is returned. A later one counts as an infinite value, so the line
/// search backtracks. `watcher` is asked after each evaluation whether to cancel.
pub fn minimise(
    point: &mut [f64],
    settings: &Settings<'_>,
    watcher: Watcher<'_>,
    function: Function<'_>,
    is_done: &mut dyn FnMut(&Progress) -> bool,
) -> Result<(Progress, Stop)> {
    settings.project(point);
    let mut gradient = vec![0.0; point.len()];
    let value = function(point, &mut gradient)? + settings.l1_penalty(point);
    watcher.check()?;
    let here = Iterate { point: point.to_vec(), gradient, value };
    let mut search = Search {
        settings,
        watcher,
        function,
        trial: here.clone(),
        here,
        direction: vec![0.0; point.len()],
        active: Vec::new(),
        history: VecDeque::new(),
        progress: Progress { value, ..Progress::default() },
    };
    let stop = search.run(is_done)?;
    point.copy_from_slice(&search.here.point);
    Ok((search.progress, stop))
}

/// The iterations over which [`Settings::value_tolerance`] is judged.
const WINDOW: usize = 10;

#[derive(Clone)]
struct Iterate {
    point: Vec<f64>,
    gradient: Vec<f64>,
    value: f64,
}

/// A correction pair: a past step s, and the change y in the gradient over that step.
#[derive(Default)]
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    /// sᵀ y, which is positive where the function is convex.
    s_y: f64,
    /// yᵀ D⁻¹ y, where D is the diagonal matrix of [`Settings::curvature`].
    y_y: f64,
}

struct Search<'a> {
    settings: &'a Settings<'a>,
    watcher: Watcher<'a>,
    function: Function<'a>,
    here: Iterate,
    trial: Iterate,
    direction: Vec<f64>,
    /// The active set: the coordinates that are fixed at a bound, or at zero by the L1 penalty.
    active: Vec<usize>,
    history: VecDeque<Secant>,
    progress: Progress,
}

impl Search<'_> {
    fn run(&mut self, is_done: &mut dyn FnMut(&Progress) -> bool) -> Result<Stop> {
        if !self.here.value.is_finite() || !self.here.gradient.iter().all(|x| x.is_finite()) {
            return Ok(Stop::NotFinite);
        }
        let mut recent = VecDeque::new();
        loop {
            self.steepest_descent();
            let Progress { value, gradient_norm, iterations, .. } = self.progress;
            if iterations > 0 && is_done(&self.progress) {
                return Ok(Stop::Asked);
            }
            recent.push_back((value, gradient_norm));
            if gradient_norm <= self.settings.gradient_tolerance {
                return Ok(Stop::Flat);
            }
            if let Some((earlier, earlier_norm)) = recent.pop_front_if(|_| iterations >= WINDOW) {
                if earlier - value < self.settings.value_tolerance * value.abs()
                    && self.settings.value_tolerance > 0.0
                {
                    return Ok(Stop::Settled);
                }
                // Rounding can hide progress in the value, so stop only if the gradient norm stalls too.
                if earlier <= value && recent.iter().all(|&(_, norm)| norm >= earlier_norm) {
                    return Ok(Stop::Precision);
                }
            }
            if iterations >= self.settings.iterations {
                return Ok(Stop::Limit);
            }
            while !self.line_search()? {
                if self.history.is_empty() {
                    return Ok(Stop::Precision);
                }
                self.history.clear();
                self.steepest_descent();
            }
            self.accept_step();
        }
    }

    /// Sets the direction to that of steepest descent within the bounds.
    fn steepest_descent(&mut self) {
        let Iterate { point, gradient, .. } = &self.here;
        self.direction.iter_mut().zip(gradient).for_each(|(along, partial)| *along = -partial);
        self.active.clear();
        let is_active = |i: usize, [lower, upper]: [f64; 2]| {
            (point[i] <= lower && gradient[i] >= 0.0) || (point[i] >= upper && gradient[i] <= 0.0)
        };
        match (self.settings.own_bounds, self.settings.bounds) {
            (Some(each), _) => {
                self.active.extend((0..point.len()).filter(|&i| is_active(i, each[i])))
            }
            (None, Some(all)) => {
                self.active.extend((0..point.len()).filter(|&i| is_active(i, all)))
            }
            (None, None) => {}
        }
        if self.settings.l1 > 0.0 {
            for (i, (along, &at)) in self.direction.iter_mut().zip(point).enumerate() {
                *along -= self.settings.l1_derivative(at, gradient[i]);
                self.active
                    .extend((at == 0.0 && gradient[i].abs() <= self.settings.l1).then_some(i));
            }
        }
        self.active.iter().for_each(|&i| self.direction[i] = 0.0);
        self.progress.gradient_norm = self.direction.iter().fold(0.0, |most, x| x.abs().max(most));
    }

    /// Multiplies `direction` by the approximate inverse Hessian, leaving active coordinates at 0.
    fn two_loop_recursion(&mut self) {
        let Self { direction, active, history, settings, .. } = self;
        let add = |direction: &mut [f64], amount: f64, vector: &[f64]| {
            direction.iter_mut().zip(vector).for_each(|(along, x)| *along += amount * x);
            active.iter().for_each(|&i| direction[i] = 0.0);
        };
        let mut used = Vec::with_capacity(history.len());
        let mut scale = None;
        for secant in history.iter().rev() {
            let Secant { step, change, .. } = secant;
            let s_y = secant.s_y - active.iter().map(|&i| step[i] * change[i]).sum::<f64>();
            if s_y > 1e-8 * secant.s_y {
                scale.get_or_insert_with(|| {
                    let square =
                        |&i: &usize| change[i].powi(2) / settings.curvature.map_or(1.0, |c| c[i]);
                    let y_y = secant.y_y - active.iter().map(square).sum::<f64>();
                    s_y / y_y.max(1e-12 * secant.y_y)
                });
                let amount = dot(step, direction) / s_y;
                add(direction, -amount, change);
                used.push((secant, s_y, amount));
            }
        }
        if let Some(curvature) = settings.curvature {
            direction.iter_mut().zip(curvature).for_each(|(along, entry)| *along /= entry);
        }
        let scale = scale.unwrap_or_else(|| dot(direction, direction).sqrt().recip());
        direction.iter_mut().for_each(|along| *along *= scale);
        for (secant, s_y, amount) in used.into_iter().rev() {
            let amount = amount - dot(&secant.change, direction) / s_y;
            add(direction, amount, &secant.step);
        }
    }

    /// Searches along the quasi-Newton direction for a `trial` point that meets the Wolfe
    /// conditions (only sufficient decrease, once it has backtracked). Returns whether it found
    /// one.
    fn line_search(&mut self) -> Result<bool> {
        self.two_loop_recursion();
        let (mut length, mut too_long) = (1.0, false);
        for attempt in 0..40 {
            let [before, after] = self.probe(length)?;
            let rise = self.trial.value - self.here.value;
            // Hager and Zhang's approximate Wolfe test: if the change in value is within rounding,
            // estimate it as the mean of the directional derivatives at both ends.
            let is_rounding = rise.abs() <= 1e-13 * self.here.value.abs();
            let change = if is_rounding { (before + after) / 2.0 } else { rise };
            if before < 0.0 && after.is_finite() && change.is_finite() && change <= 1e-4 * before {
                if too_long || after >= 0.9 * before || attempt >= 10 {
                    return Ok(true);
                }
                length *= 3.0;
            } else {
                let parabola = before / (2.0 * (before - change));
                length *= if parabola > 0.1 { parabola.min(0.5) } else { 0.1 };
                too_long = true;
            }
        }
        Ok(false)
    }

    /// Evaluates `trial = here + length · direction`, projected. Returns the directional
    /// derivatives along `trial − here` at `here` and at `trial`.
    fn probe(&mut self, length: f64) -> Result<[f64; 2]> {
        let Self { here, trial, direction, .. } = self;
        for ((to, from), along) in trial.point.iter_mut().zip(&here.point).zip(&*direction) {
            *to = from + length * along;
        }
        self.settings.project(&mut trial.point);
        let mut directional = [0.0; 2];
        if self.settings.l1 > 0.0 {
            for ((to, &from), &partial) in
                trial.point.iter_mut().zip(&here.point).zip(&here.gradient)
            {
                let penalty = self.settings.l1_derivative(from, partial);
                *to = if *to * penalty > 0.0 { *to } else { 0.0 };
                directional = directional.map(|sum| sum + (*to - from) * penalty);
            }
        }
        trial.value = (self.function)(&trial.point, &mut trial.gradient).unwrap_or(f64::INFINITY)
            + self.settings.l1_penalty(&trial.point);
        self.watcher.check()?;
        let gradients = here.gradient.iter().zip(&trial.gradient);
        for ((to, from), (before, after)) in trial.point.iter().zip(&here.point).zip(gradients) {
            directional =
                [directional[0] + (to - from) * before, directional[1] + (to - from) * after];
        }
        Ok(directional)
    }

    /// Moves to the trial point, and stores the step's correction pair if its sᵀ y is positive.
    fn accept_step(&mut self) {
        let full = self.history.len() >= self.settings.memory.max(1);
        let mut secant = self.history.pop_front_if(|_| full).unwrap_or_default();
        let subtract = |difference: &mut Vec<f64>, new: &[f64], old: &[f64]| {
            difference.clear();
            difference.extend(new.iter().zip(old).map(|(new, old)| new - old));
        };
        subtract(&mut secant.step, &self.trial.point, &self.here.point);
        subtract(&mut secant.change, &self.trial.gradient, &self.here.gradient);
        secant.s_y = dot(&secant.step, &secant.change);
        secant.y_y = match self.settings.curvature {
            Some(curvature) => secant.change.iter().zip(curvature).map(|(y, c)| y * y / c).sum(),
            None => dot(&secant.change, &secant.change),
        };
        if secant.s_y > 0.0 && secant.y_y > 0.0 {
            self.history.push_back(secant);
        }
        std::mem::swap(&mut self.here, &mut self.trial);
        self.progress.value = self.here.value;
        self.progress.iterations += 1;
    }
}

/// The inner product. Eight partial sums let it vectorise, with the same rounding on every machine.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
