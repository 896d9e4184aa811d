//! What holds for every learner: its table of settings, its scratch, and values from elsewhere.

mod common;

use common::{Case, learner, values};
use rankle::grammar::Evaluation;
use rankle::learn::linear::{Eg, Mira, Sga};
use rankle::learn::majority::SampledMajority;
use rankle::learn::ranking::Gla;
use rankle::learn::{self, Method, Observation, Range, StateMut, Value, Visitor};
use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Cost, DenseList, Example, Shape, Structure};
use rankle::{Error, Evidence, LearnerBuf, Outcome, Random, Result, Start, Tableau, Theory};

/// Calls a generic function with every learner.
macro_rules! each {
    ($check:ident) => {{
        struct Each;
        impl Visitor for Each {
            fn visit<M: Method>(&mut self, method: M) {
                $check(method);
            }
        }
        learn::each(&mut Each);
    }};
}

#[test]
fn each_setting_takes_its_default_and_refuses_what_is_out_of_range() {
    fn check<M: Method>(method: M) {
        assert!(method.bad_setting().is_none());
        assert_eq!({ method }.set("nothing", Value::Number(1.0)), Err(Error::UnknownSetting));
        for setting in method.settings() {
            let mut changed = method;
            changed.set(setting.name, (setting.value)(&method)).unwrap();
            for bad in [Value::Number(-1.0), Value::Number(f64::NAN), Value::Word("nothing")] {
                assert!(changed.set(setting.name, bad).is_err(), "{}", setting.name);
            }
            assert!(changed == method, "{} {}", method.name(), setting.name);
            if let Range::Words(words) = setting.range {
                for word in words {
                    changed.set(setting.name, Value::Word(word)).unwrap();
                    assert_eq!((setting.value)(&changed), Value::Word(word));
                }
            }
        }
    }
    each!(check);
}

#[test]
fn a_bad_setting_is_named_with_its_range() {
    fn complaint<M: Method>(method: M) -> String {
        assert_eq!(method.check(3), Err(Error::BadSetting));
        let setting = method.bad_setting().unwrap();
        format!("{} is {}, not {}", setting.name, setting.range, (setting.value)(&method))
    }
    assert_eq!(
        complaint(Mira { k: 0, ..Mira::DEFAULT }),
        "k is a whole number from 1 to 1000, not 0"
    );
    assert_eq!(
        complaint(Sga { rate: -0.1, ..Sga::DEFAULT }),
        "plasticity is at least 0, or auto, not -0.1"
    );
    assert_eq!(
        complaint(SampledMajority { rankings: 20, ..SampledMajority::DEFAULT }),
        "rankings is a multiple of 16 from 16 to 1024, not 20"
    );
}

#[test]
fn firmware_can_size_all_its_memory_at_compile_time() {
    const WORDS: usize = Gla::DEFAULT.layout(2).words();
    const SCRATCH: usize = Gla::DEFAULT.scratch_words(Shape::list(2, 2));
    let tableau = Tableau::new(2, [1u8, 0, 0, 1].as_slice()).unwrap();
    let mut gla = LearnerBuf::<_, WORDS>::owning(Gla::DEFAULT, Start::flat(2)).unwrap();
    for _ in 0..50 {
        gla.observe(&tableau, Evidence::Candidate(1), &mut [0; SCRATCH]).unwrap();
    }
    assert_eq!(gla.predict_candidate(&tableau, &mut [0; SCRATCH]), Ok(1));
}

/// What a learner said in a run, and which calls it refused.
#[derive(Debug, Default, PartialEq)]
struct Run {
    said: Vec<f32>,
    refused: Vec<(Call, Error)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Call {
    /// Observing an overt form that matches every output except those that use part 0.
    Overt,
    /// Observing a likelihood for each part.
    Graded,
    /// Observing an output, under the Hamming cost.
    Heard,
    /// The same under the 0/1 cost.
    HeardZeroOne,
    Predict,
    Probabilities,
}

/// A new learner's short run of every call, with scratch that holds `junk` before each.
fn run<M: Method>(method: M, example: &dyn Example, words: usize, junk: u32) -> Run {
    let Shape { weights, parts, longest, workspace, .. } = example.shape();
    let (mut learner, mut run) = (learner(method, Start::flat(weights)), Run::default());
    let mut note = |call, result: Result<Vec<f32>>| match result {
        Ok(numbers) => run.said.extend(numbers),
        Err(error) if run.refused.contains(&(call, error)) => {}
        Err(error) => run.refused.push((call, error)),
    };
    let random = &mut Random::new(2);
    let overt: Vec<f32> = (0..parts).map(|part| if part > 0 { 0.0 } else { -9.0 }).collect();
    let graded = [(); 4].map(|()| (0..parts).map(|_| random.normal()).collect::<Vec<_>>());
    let outputs = graded.each_ref().map(|scores| {
        let mut output = vec![0; longest];
        let len = example.best(scores, &mut output, &mut vec![0; workspace]).unwrap();
        output[..len].to_vec()
    });
    let open = [(Call::Overt, &overt), (Call::Graded, &graded[0])];
    let open = open.map(|(call, likelihoods)| (call, Evidence::Likelihoods(likelihoods)));
    let heard = outputs.iter().map(|output| Evidence::Output(output));
    let heard = [Call::Heard, Call::HeardZeroOne].into_iter().cycle().zip(heard);
    for ((call, evidence), number) in open.into_iter().chain(heard).zip(0..) {
        let (scratch, mut shares, mut output) =
            (|| vec![junk; words], vec![0.0; parts], vec![0; longest]);
        let cost = if number % 2 == 0 { Cost::Hamming } else { Cost::ZeroOne };
        let observation = Observation { number: Some(number), cost, ..evidence.into() };
        let outcome = learner.observe(example, observation, &mut scratch());
        note(call, outcome.map(|outcome| vec![outcome as u32 as f32]));
        let len = learner.predict(example, &mut output, &mut scratch());
        note(Call::Predict, len.map(|len| output[..len].iter().map(|&part| part as f32).collect()));
        let found = learner.probabilities(example, &mut shares, &mut scratch());
        note(Call::Probabilities, found.map(|()| shares));
    }
    run.said.extend(values(&learner));
    run
}

/// The calls of a [`run`] that the manual says this learner refuses, in the order of the run.
fn refusals<M: Method>(method: &M, example: &dyn Example) -> Vec<(Call, Error)> {
    use Call::*;
    let Shape { weights, parts, longest, .. } = example.shape();
    let is_open = example.tableau().is_none_or(|tableau| {
        let bounds =
            |one, other| (0..weights).all(|at| tableau.mark(one, at) <= tableau.mark(other, at));
        !(1..parts).any(|parse| (1..parts).all(|other| bounds(parse, other)))
    });
    let (is_tableau, is_lattice) = (example.tableau().is_some(), longest > 1);
    let unsupported =
        |calls: &[Call]| calls.iter().map(|&call| (call, Error::Unsupported)).collect();
    let everything = [Overt, Predict, Probabilities, Graded, Heard, HeardZeroOne];
    match method.name() {
        // A ranking needs marks, which a list of features lacks.
        _ if method.theory() == Theory::Ot && !is_tableau && !is_lattice => {
            unsupported(&everything)
        }
        // The exact votes look at every candidate, and no vote takes a form whose parse depends on the ranking.
        "halving" | "weighted-majority" if is_lattice => unsupported(&everything),
        "halving" | "weighted-majority" | "sampled-majority" if is_open => unsupported(&[Overt]),
        // The overt form has billions of parses, and it would need a branch for each.
        "inconsistency" if is_lattice => vec![(Overt, Error::TooLarge)],
        // It needs the output itself, a cost that adds up over parts, and room for each part's dual.
        "eg" if is_lattice => unsupported(&[Overt, Graded, HeardZeroOne]),
        "eg" if 4 * parts > Eg::DEFAULT.capacity as usize => {
            [unsupported(&[Overt, Graded]), vec![(HeardZeroOne, Error::Full)]].concat()
        }
        "eg" => unsupported(&[Overt, Graded]),
        _ => Vec::new(),
    }
}

/// A lattice whose k-best search demands all the scratch that its shape declares: k × `workspace`.
///
/// A learner sees only the shape, and so must ask for that much. A real lattice uses less:
/// `workspace` covers all of its decoders, and part of it does not grow with k.
struct Exacting<'a>(Lattice<'a>);

macro_rules! delegate {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($argument: $type),*) -> $result {
            (&self.0 as &dyn Example).$name($($argument),*)
        })*
    };
}

impl Structure for Exacting<'_> {
    delegate! {
        shape() -> Shape;
        features(part: usize, visit: &mut dyn FnMut(usize, f32)) -> ();
        score(weights: &[f32], scores: &mut [f32]) -> ();
        check(output: &[u32]) -> Result<()>;
        costs(gold: &[u32], cost: Cost<'_>, costs: &mut [f32]) -> Result<()>;
        best(scores: &[f32], output: &mut [u32], scratch: &mut [u32]) -> Result<usize>;
        expect(scores: &[f32], amounts: &mut [f32], scratch: &mut [u32]) -> Result<f32>;
    }

    fn k_best(
        &self,
        scores: &[f32],
        outputs: &mut [u32],
        lengths: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        let declared = scratch.get_mut(..lengths.len() * self.shape().workspace);
        self.0.k_best(scores, outputs, lengths, declared.ok_or(Error::ShortScratch)?)
    }
}

impl Example for Exacting<'_> {
    delegate! {
        alternatives(first: usize) -> usize;
        perturb(values: &[f32], noise: f32, random: &mut Random, drawn: &mut [f32]) -> ();
        winner(by: &Evaluation<'_>, fits: Option<&[f32]>, random: Option<&mut Random>,
            output: &mut [u32], scratch: &mut [u32]) -> Result<usize>;
        shares(by: &Evaluation<'_>, shares: &mut [f32], scratch: &mut [u32]) -> Result<()>;
        count(by: &Evaluation<'_>, noise: f32, samples: u32, random: &mut Random,
            counts: &mut [u32], scratch: &mut [u32]) -> Result<()>;
        rival(by: &Evaluation<'_>, observed: &[u32], marks: &mut [f32], scratch: &mut [u32]) -> Result<bool>;
    }
}

/// Calls `check` with tableaux, lists of features and lattices, wide and long.
fn each_example(mut check: impl FnMut(&dyn Example)) {
    for (constraints, candidates) in [(2, 2), (10, 4), (3, 300), (12, 100), (200, 3)] {
        let case = Case::random(&mut Random::new(1), constraints, candidates, 3);
        check(&case.tableau());
        let cells: Vec<f32> = case.marks.iter().map(|&mark| -f32::from(mark)).collect();
        check(&DenseList::new(constraints, &cells).unwrap());
    }
    let arcs: Vec<_> =
        (0..60).map(|arc| Arc { from: arc / 3, to: arc / 3 + 1, label: 0 }).collect();
    for constraints in [4, 100] {
        let case = Case::random(&mut Random::new(1), constraints, arcs.len(), 1);
        check(&Exacting(Lattice::new(constraints, &arcs, case.marks.as_slice()).unwrap()));
    }
}

#[test]
fn each_call_works_or_is_refused_as_documented_whatever_the_scratch_held() {
    fn check<M: Method>(method: M) {
        each_example(|example| {
            if method.check(example.shape().weights).is_ok() {
                let words = method.scratch_words(example.shape());
                let runs = [0, u32::MAX, 0x4f00_0001].map(|junk| run(method, example, words, junk));
                let case = format!("{} on {:?}", method.name(), example.shape());
                assert_eq!(runs[0].refused, refusals(&method, example), "{case}");
                assert!(runs[0] == runs[1] && runs[0] == runs[2], "{case}");
            }
        });
    }
    each!(check);
}

#[test]
fn a_learner_asks_for_at_most_twice_the_scratch_that_it_needs() {
    /// A few words do not grow with the example, and so count for more in the smallest.
    const FIXED: usize = 64;
    fn check<M: Method>(method: M) {
        each_example(|example| {
            let (shape, asked) = (example.shape(), method.scratch_words(example.shape()));
            let learns = !refusals(&method, example).contains(&(Call::Heard, Error::Unsupported));
            if asked > FIXED && method.check(shape.weights).is_ok() && learns {
                let short = run(method, example, (asked - FIXED) / 2, 0).refused;
                assert!(
                    short.iter().any(|&(_, error)| error == Error::ShortScratch),
                    "{} asks {asked} for {shape:?}",
                    method.name()
                );
            }
        });
    }
    each!(check);
}

#[test]
fn adopted_values_predict_and_give_way_to_contrary_examples() {
    fn check<M: Method>(method: M) {
        let (start, adopted) = ([method.flat_value(); 4], [4.0f32, 16.0, 8.0, 12.0]);
        let mut words = vec![0; method.layout(4).words()];
        let random = &mut Random::new(1);
        method.begin(StateMut { start: &start, words: &mut words, data: 0, random });
        let mut fields = &mut words[..];
        for field in method.layout(4).fields() {
            let words = fields.split_off_mut(..field.len).unwrap();
            if field.kind != learn::Kind::Given {
                words.fill(0);
            }
        }
        words[..4].copy_from_slice(&adopted.map(|value| (start[0] + value).to_bits()));
        let mut state = StateMut { start: &start, words: &mut words, data: 20, random };
        method.adopt_values(state.reborrow());
        method.refresh(state.reborrow());

        let scratch = &mut vec![0; method.scratch_words(Shape::list(4, 2))];
        let marks = |above: usize, below: usize| {
            let row = |marked: usize| (0..4).map(move |constraint| u8::from(constraint == marked));
            Case { constraints: 4, marks: row(above).chain(row(below)).collect() }
        };
        let winner = |state: &StateMut<'_>, case: &Case, scratch: &mut [u32]| {
            let (state, mut output) =
                (learn::State { start: &start, words: state.words, data: state.data }, [0]);
            method.predict(state, &case.tableau(), &mut output, scratch).unwrap();
            output[0]
        };
        for (above, below) in [(1, 3), (3, 2), (2, 0)] {
            assert_eq!(winner(&state, &marks(above, below), scratch), 1, "{}", method.name());
        }
        let contrary = marks(0, 2);
        for _ in 0..2000 {
            let heard = Observation {
                number: Some(state.data as u32 % 100),
                ..Evidence::Candidate(1).into()
            };
            let outcome = method.observe(state.reborrow(), &contrary.tableau(), &heard, scratch);
            assert_ne!(outcome.unwrap(), Outcome::Contradiction);
            state.data += 1;
        }
        for case in [contrary, marks(1, 3)] {
            assert_eq!(winner(&state, &case, scratch), 1, "{}", method.name());
        }
    }
    each!(check);
}
