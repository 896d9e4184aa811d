//! What holds for every learner: its table of settings, its scratch, and values from elsewhere.

mod common;

use common::{Case, learner, values};
use rankle::learn::linear::{Mira, Sga};
use rankle::learn::majority::SampledMajority;
use rankle::learn::ranking::Gla;
use rankle::learn::{self, Method, Observation, Range, StateMut, Value, Visitor};
use rankle::structure::lattice::{Arc, Lattice};
use rankle::structure::{Cost, DenseList, Example, Shape};
use rankle::{Error, Evidence, LearnerBuf, Outcome, Random, Result, Start, Tableau};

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

/// All that a new learner says in a short run of every call, with scratch that holds `junk` before
/// each. Calls that it does not support are left out.
fn run<M: Method>(method: M, example: &dyn Example, words: usize, junk: u32) -> Result<Vec<f32>> {
    let Shape { weights, parts, longest, workspace, .. } = example.shape();
    let (mut learner, mut said) = (learner(method, Start::flat(weights)), Vec::new());
    let mut note = |result: Result<Vec<f32>>| match result {
        Err(Error::Unsupported | Error::Full | Error::TooLarge) => Ok(()),
        _ => result.map(|numbers| said.extend(numbers)),
    };
    let random = &mut Random::new(2);
    let overt: Vec<f32> = (0..parts).map(|part| if part > 0 { 0.0 } else { -9.0 }).collect();
    let graded = [(); 4].map(|()| (0..parts).map(|_| random.normal()).collect::<Vec<_>>());
    let outputs = graded.each_ref().map(|scores| {
        let mut output = vec![0; longest];
        let len = example.best(scores, &mut output, &mut vec![0; workspace]).unwrap();
        output[..len].to_vec()
    });
    let open = [Evidence::Likelihoods(&overt), Evidence::Likelihoods(&graded[0])];
    let heard = outputs.iter().map(|output| Evidence::Output(output));
    for (evidence, number) in open.into_iter().chain(heard).zip(0..) {
        let (scratch, mut shares, mut output) =
            (|| vec![junk; words], vec![0.0; parts], vec![0; longest]);
        let cost = if number % 2 == 0 { Cost::Hamming } else { Cost::ZeroOne };
        let observation = Observation { number: Some(number), cost, ..evidence.into() };
        let outcome = learner.observe(example, observation, &mut scratch());
        note(outcome.map(|outcome| vec![outcome as u32 as f32]))?;
        let len = learner.predict(example, &mut output, &mut scratch());
        note(len.map(|len| output[..len].iter().map(|&part| part as f32).collect()))?;
        note(learner.probabilities(example, &mut shares, &mut scratch()).map(|()| shares))?;
    }
    if !said.is_empty() {
        said.extend(values(&learner));
    }
    Ok(said)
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
        check(&Lattice::new(constraints, &arcs, case.marks.as_slice()).unwrap());
    }
}

#[test]
fn no_call_depends_on_what_the_scratch_held() {
    fn check<M: Method>(method: M) {
        each_example(|example| {
            if method.check(example.shape().weights).is_ok() {
                let words = method.scratch_words(example.shape());
                let runs = [0, u32::MAX, 0x4f00_0001].map(|junk| run(method, example, words, junk));
                assert!(runs[0].is_ok(), "{} on {:?}", method.name(), example.shape());
                assert!(runs[0] == runs[1] && runs[0] == runs[2], "{}", method.name());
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
            let works = || run(method, example, asked, 0).is_ok_and(|said| !said.is_empty());
            // A shape gives the k best paths k times a decoder's scratch, which is only a bound.
            let finds_k_best =
                shape.longest > 1 && matches!(method.name(), "mira" | "inconsistency");
            if !finds_k_best && asked > FIXED && method.check(shape.weights).is_ok() && works() {
                let short = run(method, example, (asked - FIXED) / 2, 0);
                assert!(
                    short == Err(Error::ShortScratch),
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
