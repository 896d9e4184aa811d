//! The syllable theory, learning from outputs alone, and a speech model's numbers.

use rankle::generate::{self, ConditionedLattice, Generator, Heard, Syllables, speech};
use rankle::grammar::{Evaluation, Ties};
use rankle::learn::Method;
use rankle::learn::ranking::{Demotion, Mrcd};
use rankle::structure::lattice::Lattice;
use rankle::structure::{Example, Structure, sum_over};
use rankle::{Error, Grammar, Learner, Outcome, Random, Start, Theory};
use std::collections::BTreeSet;

fn inputs(longest: u32) -> Vec<String> {
    let spell = |len, bits: u32| (0..len).map(|at| ['C', 'V'][(bits >> at & 1) as usize]).collect();
    (1..=longest).flat_map(|len| (0..1 << len).map(move |bits| spell(len, bits))).collect()
}

fn rankings() -> Vec<[f32; 5]> {
    let all = (0..5u32.pow(5)).map(|code| [0, 1, 2, 3, 4].map(|c| (code / 5u32.pow(c) % 5) as f32));
    all.filter(|values| (0..5).all(|level| values.contains(&(level as f32)))).collect()
}

/// The lattice of `input`, in just the memory that its size query asks for.
fn lattice(input: &str) -> Lattice<'static> {
    let syllables = Syllables::new(input.as_bytes()).unwrap();
    syllables.lattice(&mut vec![0; syllables.size().words].leak()).unwrap()
}

fn hearing(input: &str, form: &str) -> Result<ConditionedLattice<'static>, Error> {
    let syllables = Syllables::new(input.as_bytes()).unwrap();
    let mut heard = Heard::carve(form.len(), &mut vec![0; Heard::words(form.len())].leak())?;
    heard.add(&form.bytes().map(u16::from).collect::<Vec<_>>(), 0.0)?;
    syllables.listen(&heard, &mut vec![0; syllables.listening_size(&heard).words].leak())
}

fn paths(lattice: &Lattice<'_>, allowed: impl Fn(usize) -> bool) -> Vec<Vec<u32>> {
    let (mut paths, mut open) = (vec![], vec![(0, vec![])]);
    while let Some((state, path)) = open.pop() {
        for (index, arc) in lattice.arcs().iter().enumerate() {
            if arc.from == state && allowed(index) {
                let longer = [&path[..], &[index as u32]].concat();
                if lattice.is_final(arc) { paths.push(longer) } else { open.push((arc.to, longer)) }
            }
        }
    }
    paths
}

/// A path's letters, with `_` for each segment that is unparsed.
fn letters(lattice: &Lattice<'_>, path: &[u32]) -> String {
    let roles = lattice.labels(path).filter_map(Syllables::role);
    roles.map(|role| if role.letters.is_empty() { "_" } else { role.letters }).collect()
}

fn overt(letters: &str) -> String {
    letters.replace('_', "").to_uppercase()
}

/// All the parses that tie for the win.
fn winners(lattice: &Lattice<'_>, values: &[f32]) -> BTreeSet<String> {
    let (grammar, mut shares) =
        (Grammar::new(Theory::Ot, values).unwrap(), vec![0.0; lattice.arcs().len()]);
    grammar.probabilities(lattice, 0, &mut Random::new(1), &mut shares, &mut [0; 2000]).unwrap();
    paths(lattice, |arc| shares[arc] > 0.0).iter().map(|path| letters(lattice, path)).collect()
}

/// The theory's own words: every subset of the input, cut into syllables in every way.
fn by_definition(input: &str) -> Vec<(String, [u8; 5])> {
    fn cut(rest: &str, done: String, found: &mut Vec<String>) {
        for onset in ["", "C", "c"] {
            for syllable in ["V", "v", "VC", "vC"].map(|rhyme| format!("{onset}{rhyme}")) {
                let own = syllable.replace(['c', 'v'], "");
                if let Some(rest) = rest.strip_prefix(&own).filter(|_| !own.is_empty()) {
                    cut(rest, format!("{done}.{syllable}"), found);
                }
            }
        }
        found.extend(rest.is_empty().then_some(done));
    }
    let mut parses = Vec::new();
    for kept in 0..1 << input.len() {
        let parsed: String = (0..)
            .zip(input.chars())
            .filter(|(at, _)| kept >> at & 1 == 1)
            .map(|(_, c)| c)
            .collect();
        let mut found = Vec::new();
        cut(&parsed, String::new(), &mut found);
        parses.extend(found.into_iter().map(|parse| {
            let count = |test: fn(&str) -> bool| parse.split('.').filter(|s| test(s)).count() as u8;
            let marks = [
                count(|syllable| syllable.starts_with(['V', 'v'])),
                count(|syllable| syllable.ends_with('C')),
                count(|syllable| syllable.contains('v')),
                (input.len() - parsed.len()) as u8,
                count(|syllable| syllable.contains('c')),
            ];
            (parse, marks)
        }));
    }
    parses.sort();
    parses
}

#[test]
fn the_paths_are_the_parses_that_the_theory_defines() {
    for input in inputs(5) {
        let lattice = lattice(&input);
        let parse = |path: &Vec<u32>| {
            let mut marks = [0.0; 5];
            lattice.marks(path, &mut marks);
            (letters(&lattice, path).replace('_', ""), marks.map(|mark| mark as u8))
        };
        let mut parses: Vec<_> = paths(&lattice, |_| true).iter().map(parse).collect();
        parses.sort();
        assert_eq!(parses, by_definition(&input), "{input}");
    }
}

#[test]
fn the_120_rankings_give_12_languages_and_9_winners_for_vcvc() {
    let lattices: Vec<_> = inputs(5).iter().map(|input| lattice(input)).collect();
    let language = |values: &[f32; 5]| {
        lattices.iter().map(|lattice| winners(lattice, values)).collect::<Vec<_>>()
    };
    assert_eq!(rankings().len(), 120);
    assert_eq!(rankings().iter().map(language).collect::<BTreeSet<_>>().len(), 12);
    let vcvc = lattice("VCVC");
    assert_eq!(
        rankings().iter().flat_map(|values| winners(&vcvc, values)).collect::<BTreeSet<_>>().len(),
        9
    );
}

#[test]
fn the_lectures_rankings_pick_the_lectures_winners() {
    let vcvc = lattice("VCVC");
    assert_eq!(winners(&vcvc, &[5.0, 4.0, 3.0, 2.0, 1.0]), [".cV.CV_".into()].into());
    assert_eq!(winners(&vcvc, &[5.0, 3.0, 2.0, 1.0, 4.0]), ["_.CV_".into()].into());
}

#[test]
fn the_lattice_grows_in_proportion_to_the_input() {
    let arcs = |repeats| lattice(&"CVCCV".repeat(repeats)).arcs().len();
    assert_eq!(arcs(2001) - arcs(1), 2000 * (arcs(2) - arcs(1)));
}

#[test]
fn hearing_keeps_every_path_and_singles_out_those_that_sound_so() {
    for input in inputs(4) {
        let plain = lattice(&input);
        let all: BTreeSet<_> =
            paths(&plain, |_| true).iter().map(|path| letters(&plain, path)).collect();
        for form in ["", ".CV", ".V.CVC", ".CV.CV.CV"] {
            let Ok(ConditionedLattice { lattice, evidence }) = hearing(&input, form) else {
                assert!(all.iter().all(|parse| overt(parse) != form));
                continue;
            };
            let paths = paths(&lattice, |_| true);
            assert_eq!(paths.len(), all.len());
            for path in paths {
                let (parse, fit) =
                    (letters(&lattice, &path), sum_over(&path, evidence.likelihoods().unwrap()));
                assert!(all.contains(&parse));
                assert_eq!(fit, if overt(&parse) == form { 0.0 } else { f32::NEG_INFINITY });
            }
        }
    }
}

fn shapes(forms: &BTreeSet<String>) -> BTreeSet<&str> {
    forms.iter().flat_map(|form| form.split('.').skip(1)).collect()
}

fn outputs(lattices: &[Lattice<'_>], values: &[f32]) -> BTreeSet<String> {
    lattices
        .iter()
        .flat_map(|lattice| winners(lattice, values))
        .map(|parse| overt(&parse))
        .collect()
}

fn learn_from_outputs(method: impl Method, forms: &[&Vec<ConditionedLattice<'_>>]) -> Vec<f32> {
    let start = Syllables::FAITHFUL.map(|faithful| if faithful { 50.0 } else { 100.0 });
    let mut learner = Learner::new(method, Start::at(&start), vec![0; 200]).unwrap();
    let (mut values, scratch) = (vec![0.0; 5], &mut vec![0; 9000]);
    for _ in 0..20 {
        let mut is_right = true;
        for readings in forms {
            learner.values(&mut values).unwrap();
            let each = readings.iter().map(|reading| (&reading.lattice, reading.evidence));
            let picked =
                generate::recover(&Evaluation::ranking(&values, Ties::Pool), each, scratch);
            let ConditionedLattice { lattice, evidence } = readings[picked.unwrap()];
            is_right &= learner.observe(&lattice, evidence, scratch) == Ok(Outcome::Right);
        }
        if is_right {
            return values;
        }
    }
    panic!("{} never settled", method.name());
}

#[test]
fn outputs_alone_teach_exactly_the_syllable_shapes_of_each_language() {
    let (words, random) = (inputs(4), &mut Random::new(1));
    let lattices: Vec<_> = words.iter().map(|input| lattice(input)).collect();
    let by_winners = |values: &[f32; 5]| {
        (lattices.iter().map(|l| winners(l, values)).collect::<Vec<_>>(), *values)
    };
    let languages: std::collections::BTreeMap<_, _> = rankings().iter().map(by_winners).collect();
    assert_eq!(languages.len(), 12);
    for values in languages.values() {
        let heard = outputs(&lattices, values);
        // Any short input may be behind a form, and so may the form itself.
        let readings = |form: &String| {
            let inputs = words.iter().cloned().chain([form.replace('.', "")]);
            inputs.filter_map(|input| hearing(&input, form).ok()).collect::<Vec<_>>()
        };
        let forms: Vec<_> = heard.iter().filter(|form| !form.is_empty()).map(readings).collect();
        for _ in 0..3 {
            let mut order: Vec<_> = forms.iter().collect();
            order.sort_by_cached_key(|_| random.bits());
            for learnt in [
                learn_from_outputs(Demotion::CD, &order),
                learn_from_outputs(Demotion::EDCD, &order),
                learn_from_outputs(Mrcd::DEFAULT, &order),
            ] {
                assert_eq!(shapes(&outputs(&lattices, &learnt)), shapes(&heard), "{values:?}");
            }
        }
    }
}

#[test]
fn the_recovered_input_is_one_that_the_grammar_maps_to_the_form_if_any_is() {
    let pick = |values: [f32; 5], inputs: &[&str]| {
        let readings: Vec<_> = inputs.iter().map(|input| hearing(input, ".CV").unwrap()).collect();
        let largest = readings
            .iter()
            .map(|r| Structure::<f32>::shape(&r.lattice))
            .max_by_key(|s| s.workspace);
        let scratch = &mut vec![0; generate::recover_scratch_words(largest.unwrap()) + 4];
        let each = readings.iter().map(|reading| (&reading.lattice, reading.evidence));
        generate::recover(&Evaluation::ranking(&values, Ties::Pool), each, scratch).unwrap()
    };
    // Onsets are optional here, so /V/ stays .V., though one inserted onset is the cheaper mapping.
    assert_eq!(pick([1.0, 5.0, 4.0, 3.0, 2.0], &["V", "CVC"]), 1);
    assert_eq!(pick([1.0, 5.0, 4.0, 3.0, 2.0], &["V", "CVC", "CV"]), 2);
    // With codas too, neither maps to it, and the cheaper one is taken.
    assert_eq!(pick([1.0, 0.0, 4.0, 3.0, 2.0], &["CVC", "V"]), 1);
}

#[test]
fn a_recognisers_prior_is_divided_out() {
    let mut likelihoods = [7.0; 3];
    speech::divide_prior(&[0.75, 0.25, 0.0], &[0.9, 0.05, 0.05], &mut likelihoods).unwrap();
    assert!(((likelihoods[1] - likelihoods[0]).exp() - 6.0).abs() < 1e-5);
    assert_eq!(likelihoods[2], f32::NEG_INFINITY);

    let mut kept = [7.0];
    assert_eq!(speech::divide_prior(&[0.0], &[1.0], &mut kept), Err(Error::NoMatch));
    assert_eq!(speech::divide_prior(&[0.5], &[0.0], &mut kept), Err(Error::BadSetting));
    assert_eq!(speech::divide_prior(&[-2.3], &[0.5], &mut kept), Err(Error::BadSetting));
    assert_eq!(speech::divide_prior(&[f32::NAN], &[0.5], &mut kept), Err(Error::NotFinite));
    assert_eq!(kept, [7.0]);
}

#[test]
fn speech_that_matches_no_candidate_is_a_status() {
    assert_eq!(speech::ensure_match(&[-90.0, -80.0], -85.0), Ok(()));
    assert_eq!(speech::ensure_match(&[-90.0, -80.0], -70.0), Err(Error::NoMatch));
    assert_eq!(hearing("CV", ".CV.CV.CV").err(), Some(Error::NoMatch));
    assert_eq!(Syllables::new(b"CxV"), Err(Error::UnknownSegment));
}
