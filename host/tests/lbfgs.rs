//! The minimiser, on functions whose minima are known.

use rankle_host::maths::lbfgs::{Settings, Stop, minimise};

fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let valley = x[1] - x[0] * x[0];
    gradient[0] = -400.0 * x[0] * valley - 2.0 * (1.0 - x[0]);
    gradient[1] = 200.0 * valley;
    100.0 * valley * valley + (1.0 - x[0]).powi(2)
}

fn run(point: &mut [f64], settings: Settings, f: impl Fn(&[f64], &mut [f64]) -> f64) -> Stop {
    minimise(point, &settings, &|_, _| (), &mut |x, g| Ok(f(x, g)), &mut |_| false).unwrap().1
}

#[test]
fn finds_the_end_of_rosenbrocks_valley() {
    let mut point = [-1.2, 1.0];
    let settings = Settings { iterations: 60, ..Settings::default() };
    assert_eq!(run(&mut point, settings, rosenbrock), Stop::Flat);
    assert!(point.iter().all(|x| (x - 1.0).abs() < 1e-6), "{point:?}");
}

#[test]
fn stops_at_a_bound() {
    let mut point = [-1.2, 1.0];
    let settings = Settings { bounds: Some([-2.0, 0.5]), ..Settings::default() };
    assert_eq!(run(&mut point, settings, rosenbrock), Stop::Flat);
    assert!(point[0] == 0.5 && (point[1] - 0.25).abs() < 1e-8, "{point:?}");
}

#[test]
fn solves_a_large_bounded_bowl_whose_value_rounding_blurs() {
    let centre = |i: usize| (i % 7) as f64 - 3.0;
    let bowl = |x: &[f64], gradient: &mut [f64]| {
        let mut value = 0.0;
        for (i, (x, slope)) in x.iter().zip(gradient).enumerate() {
            *slope = (1 + i % 50) as f64 * (x - centre(i));
            value += *slope * (x - centre(i)) / 2.0;
        }
        1e9 + value
    };
    let mut point = vec![1.0; 10_000];
    let settings = Settings { bounds: Some([0.0, 2.5]), ..Settings::default() };
    assert_eq!(run(&mut point, settings, bowl), Stop::Flat);
    assert!(point.iter().enumerate().all(|(i, x)| (x - centre(i).clamp(0.0, 2.5)).abs() < 1e-6));
}

#[test]
fn says_why_it_stopped_early() {
    let limited = Settings { iterations: 3, ..Settings::default() };
    assert_eq!(run(&mut [-1.2, 1.0], limited, rosenbrock), Stop::Limit);
    assert_eq!(run(&mut [0.0], limited, |_, _| f64::NAN), Stop::NotFinite);
    let function = &mut |x: &[f64], gradient: &mut [f64]| Ok(rosenbrock(x, gradient));
    let asked = minimise(&mut [-1.2, 1.0], &limited, &|_, _| (), function, &mut |_| true).unwrap();
    assert_eq!((asked.0.iterations, asked.1), (1, Stop::Asked));
}
