//! Lattices against the tableaux that list their paths one by one.

use rankle::grammar::{Evaluation, Ties};
use rankle::learn::{self, Choice, Method, Visitor};
use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Cost, Example, Shape, Structure, sum_over, tally};
use rankle::{Error, Evidence, Grammar, Learner, Random, Start, Tableau, Theory};

const WIDTH: usize = 4;

/// A small lattice with dead ends and many ties, and all its paths.
struct Case {
    arcs: Vec<Arc>,
    marks: Vec<u8>,
    paths: Vec<Vec<u32>>,
    listed: Vec<u8>,
}

impl Case {
    fn new(random: &mut Random) -> Self {
        let end = 2 + random.below(5) as u32;
        let mut arcs = vec![Arc { from: 0, to: end, label: 0 }];
        for from in 0..end {
            for _ in 0..random.below(4) {
                arcs.push(Arc { from, to: end.min(from + 1 + random.below(2) as u32), label: 0 });
            }
        }
        let marks: Vec<u8> =
            (0..arcs.len() * WIDTH).map(|_| [0, 0, 0, 1, 2][random.below(5)]).collect();
        let (mut paths, mut open) = (vec![], vec![(0, vec![])]);
        while let Some((state, path)) = open.pop() {
            for (index, arc) in (0..).zip(&arcs).filter(|(_, arc)| arc.from == state) {
                open.push((arc.to, [&path[..], &[index]].concat()));
            }
            paths.extend((state == end).then_some(path));
        }
        let total =
            |path: &[u32], c| path.iter().map(|&arc| marks[arc as usize * WIDTH + c]).sum::<u8>();
        let listed = paths.iter().flat_map(|path| (0..WIDTH).map(|c| total(path, c))).collect();
        Self { arcs, marks, paths, listed }
    }

    fn views(&self) -> (Lattice<'_>, Tableau<'_>) {
        let lattice = Lattice::new(WIDTH, &self.arcs, self.marks.as_slice()).unwrap();
        (lattice, Tableau::new(WIDTH, self.listed.as_slice()).unwrap())
    }

    fn index(&self, path: &[u32]) -> usize {
        self.paths.iter().position(|other| other == path).unwrap()
    }

    /// The amount of each arc, given the share of each path.
    fn amounts(&self, shares: &[f32]) -> Vec<f32> {
        let mut amounts = vec![0.0; self.arcs.len()];
        self.paths.iter().zip(shares).for_each(|(path, &share)| tally(path, share, &mut amounts));
        amounts
    }
}

fn each_case(count: usize, mut test: impl FnMut(&Case, &mut Random)) {
    let random = &mut Random::new(6);
    (0..count).for_each(|_| test(&Case::new(random), random));
}

fn shape(example: &impl Example) -> Shape {
    example.shape()
}

fn small_values(random: &mut Random) -> Vec<f32> {
    (0..WIDTH).map(|_| random.below(4) as f32 - 1.0).collect()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn the_best_the_k_best_and_expectations_are_those_of_the_listed_paths() {
    each_case(500, |case, random| {
        let (lattice, k) = (case.views().0, 5);
        let Shape { longest, workspace, .. } = shape(&lattice);
        let mut scores: Vec<f64> = case.arcs.iter().map(|_| f64::from(random.normal())).collect();
        if case.arcs.len() > 2 {
            scores[2] = f64::NEG_INFINITY;
        }
        let mut ranked: Vec<_> =
            case.paths.iter().map(|path| (sum_over(path, &scores), path)).collect();
        ranked.retain(|(score, _)| score.is_finite());
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut outputs, mut lengths) = (vec![0; k * longest], vec![0; k]);
        let len = lattice.best(&scores, &mut outputs, &mut vec![0; workspace]).unwrap();
        assert_eq!(&outputs[..len], ranked[0].1);
        let found =
            lattice.k_best(&scores, &mut outputs, &mut lengths, &mut vec![0; k * workspace]);
        assert_eq!(found, Ok(k.min(ranked.len())));
        for ((output, &len), (_, path)) in outputs.chunks(longest).zip(&lengths).zip(&ranked) {
            assert_eq!(&&output[..len as usize], path);
        }

        let total: f64 = ranked.iter().map(|(score, _)| score.exp()).sum();
        let (mut amounts, mut expected) = (vec![0.0; scores.len()], vec![0.0; scores.len()]);
        ranked.iter().for_each(|(score, path)| tally(path, score.exp() / total, &mut expected));
        let log_total = lattice.expect(&scores, &mut amounts, &mut vec![0; workspace]).unwrap();
        assert!((log_total - total.ln()).abs() < 1e-12);
        assert!(amounts.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
    });
}

#[test]
fn slack_rescaling_finds_the_largest_loss() {
    each_case(300, |case, random| {
        let lattice = case.views().0;
        let scores: Vec<f32> = case.arcs.iter().map(|_| random.normal()).collect();
        let (gold, mut costs) = (&case.paths[random.below(case.paths.len())], scores.clone());
        lattice.costs(gold, Cost::Hamming, &mut costs).unwrap();
        let loss = |path: &[u32]| {
            sum_over(path, &costs) * (1.0 + sum_over(path, &scores) - sum_over(gold, &scores))
        };
        let (mut path, scratch) = ([0; 8], &mut vec![0; shape(&lattice).slack_workspace]);
        let len = lattice.slack_best(&scores, &costs, gold, &mut path, scratch).unwrap();
        let largest = case.paths.iter().map(|path| loss(path)).fold(0.0, f32::max);
        assert_close(&[loss(&case.paths[case.index(&path[..len])])], &[largest], 1e-4);
    });
}

#[test]
fn every_theory_gives_the_probabilities_of_the_tableau_and_tied_paths_share() {
    each_case(300, |case, random| {
        let (lattice, tableau) = case.views();
        for &(_, theory) in Theory::NAMES {
            let values = small_values(random);
            let grammar = Grammar::new(theory, &values).unwrap();
            let (mut shares, mut amounts) =
                (vec![0.0; case.paths.len()], vec![0.0; case.arcs.len()]);
            grammar.probabilities(&tableau, 0, random, &mut shares, &mut [0; 4000]).unwrap();
            let scratch = &mut vec![0; Grammar::scratch_words(shape(&lattice))];
            grammar.probabilities(&lattice, 0, random, &mut amounts, scratch).unwrap();
            assert_close(&amounts, &case.amounts(&shares), 1e-5);
        }
    });
}

#[test]
fn utterances_come_as_often_as_their_probabilities_say() {
    each_case(12, |case, random| {
        let (lattice, tableau) = case.views();
        for theory in [Theory::Ot, Theory::Maxent] {
            let grammar = Grammar::new(theory, &[0.0, 0.0, 0.0, 0.0]).unwrap();
            let grammar = if theory == Theory::Ot {
                grammar
            } else {
                Grammar::new(theory, &[0.5, 1.0, 0.0, -0.5]).unwrap()
            };
            let (mut shares, mut counts) = (vec![0.0; case.paths.len()], vec![0; case.arcs.len()]);
            grammar.probabilities(&tableau, 0, random, &mut shares, &mut [0; 4000]).unwrap();
            grammar.count(&lattice, 10_000, random, &mut counts, &mut [0; 4000]).unwrap();
            let counted: Vec<f32> = counts.iter().map(|&count| count as f32 / 1e4).collect();
            assert_close(&counted, &case.amounts(&shares), 0.02);
        }
    });
}

#[test]
fn an_interpretive_parse_fits_first_and_is_harmonic_second() {
    each_case(500, |case, random| {
        let ((lattice, tableau), values) = (case.views(), small_values(random));
        let evaluation = Evaluation::ranking(&values, Ties::ByIndex);
        let by_arc: Vec<f32> = case.arcs.iter().map(|_| -(random.below(2) as f32)).collect();
        let by_path: Vec<f32> = case.paths.iter().map(|path| sum_over(path, &by_arc)).collect();
        let (mut path, mut listed, scratch) = ([0; 8], [0], &mut [0; 4000]);
        let len = lattice.winner(&evaluation, Some(&by_arc), None, &mut path, scratch).unwrap();
        tableau.winner(&evaluation, Some(&by_path), None, &mut listed, scratch).unwrap();
        let (found, listed) = (case.index(&path[..len]), listed[0] as usize);
        assert_eq!((by_path[found], tableau.row(found)), (by_path[listed], tableau.row(listed)));
    });
}

#[test]
fn there_is_a_rival_just_when_the_tableau_has_one() {
    each_case(500, |case, random| {
        let ((lattice, tableau), values) = (case.views(), small_values(random));
        for ties in [Ties::Pool, Ties::ByIndex, Ties::Open] {
            let evaluation = Evaluation::ranking(&values, ties);
            for (index, path) in case.paths.iter().enumerate() {
                let (mut marks, scratch) = ([0.0; WIDTH], &mut vec![0; shape(&lattice).workspace]);
                let expected =
                    tableau.rival(&evaluation, &[index as u32], &mut marks, &mut [0; 4000]);
                assert_eq!(lattice.rival(&evaluation, path, &mut marks, scratch), expected);
                if expected == Ok(true) {
                    let is_rival = |other| tableau.row(other).iter().eq(marks);
                    assert!(!is_rival(index) && (0..case.paths.len()).any(is_rival));
                    let pair: Vec<f32> = tableau.row(index).iter().chain(marks).collect();
                    let pair = Tableau::new(WIDTH, pair.as_slice()).unwrap();
                    assert_eq!(pair.rival(&evaluation, &[0], &mut marks, &mut [0; 99]), Ok(true));
                }
            }
        }
    });
}

/// A row of `len` choices. Choice `c` of each earns a mark from constraint `c`.
fn chain(len: u32) -> (Vec<Arc>, Vec<u8>) {
    let arcs: Vec<_> = (0..len)
        .flat_map(|from| [0, 1, 2].map(|label| Arc { from, to: from + 1, label }))
        .collect();
    let marks = arcs.iter().flat_map(|arc| [0, 1, 2].map(|c| u8::from(c == arc.label))).collect();
    (arcs, marks)
}

#[test]
fn a_lattice_with_more_paths_than_a_float_can_count_still_shares() {
    let (arcs, marks) = chain(500);
    let lattice = Lattice::new(3, &arcs, marks.as_slice()).unwrap();
    let (mut amounts, scratch) =
        (vec![0.0; 1500], &mut vec![0; Grammar::scratch_words(shape(&lattice))]);
    let grammar = Grammar::new(Theory::Ot, &[1.0, 2.0, 1.0]).unwrap();
    grammar.probabilities(&lattice, 0, &mut Random::new(1), &mut amounts, scratch).unwrap();
    assert_close(&amounts, &[0.5, 0.0, 0.5].repeat(500), 5e-3);
}

#[test]
fn every_learner_learns_on_a_lattice_or_says_that_it_cannot() {
    struct Trial(Vec<&'static str>);

    impl Visitor for Trial {
        fn visit<M: Method>(&mut self, method: M) {
            let (arcs, marks) = chain(3);
            let lattice = Lattice::new(3, &arcs, marks.as_slice()).unwrap();
            let words = vec![0; Learner::<M, Vec<u32>>::words_needed(&method, 3).unwrap()];
            let mut learner = Learner::new(method, Start::flat(3), words).unwrap();
            let (gold, scratch) = ([2, 5, 8], &mut vec![0; learner.scratch_words(shape(&lattice))]);
            for _ in 0..200 {
                match learner.observe(&lattice, Evidence::Output(&gold), scratch) {
                    Err(Error::Unsupported) => return,
                    outcome => assert!(outcome.is_ok(), "{}: {outcome:?}", method.name()),
                }
            }
            let mut path = [0; 3];
            learner.predict(&lattice, &mut path, scratch).unwrap();
            assert_eq!(path, gold, "{}", method.name());
            self.0.push(method.name());
        }
    }

    let mut trial = Trial(Vec::new());
    learn::each(&mut trial);
    for name in ["cd", "edcd", "minimal-gla", "mrcd", "gla", "sga", "perceptron", "pa1", "mira"] {
        assert!(trial.0.contains(&name), "{name} is not among {:?}", trial.0);
    }
}

#[test]
fn what_is_no_lattice_or_no_path_is_refused() {
    let arc = |from, to| Arc { from, to, label: 0 };
    let make =
        |arcs: &[Arc]| Lattice::new(1, arcs, [0u8, 0].as_slice()).map(|lattice| lattice.states());
    assert_eq!(make(&[arc(0, 1), arc(1, 2)]), Ok(3));
    assert_eq!(make(&[arc(0, 1), arc(1, 1)]), Err(Error::BadIndex));
    assert_eq!(make(&[arc(1, 2), arc(0, 1)]), Err(Error::BadIndex));
    assert_eq!(make(&[arc(0, 1)]), Err(Error::BadShape));

    let arcs = [arc(0, 1), arc(2, 3)];
    let broken = Lattice::new(1, &arcs, [0u8, 0].as_slice()).unwrap();
    assert_eq!(Structure::<f32>::check(&broken, &[0, 1]), Err(Error::BadIndex));
    assert_eq!(broken.best(&[0f32, 0.0], &mut [0; 2], &mut [0; 99]), Err(Error::NoMatch));
    assert_eq!(broken.best(&[f32::NAN, 0.0], &mut [0; 2], &mut [0; 99]), Err(Error::NotFinite));
    assert_eq!(broken.best(&[0f32, 0.0], &mut [0; 2], &mut [0; 1]), Err(Error::ShortScratch));
}
