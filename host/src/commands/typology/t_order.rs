//! A T-order with the file's names, its test against the observed frequencies, and its diagram.

use crate::figures::Graph;
use crate::figures::hasse::Dominance;
use crate::paper::{Output, csv};
use foldhash::HashSet;
use rankle_data::{Dataset, OutputFile, Result};
use rankle_learn::analysis::typology::{self, Mapping};
use rankle_learn::likelihood::statistics::fisher_tail;
use serde::Serialize;
use std::path::Path;

/// The tolerance for rounding error when two relative frequencies are compared.
const ROUNDING: f64 = 1e-9;

/// Every entailment between the mappings of different tableaux.
#[derive(Clone, Debug, Serialize)]
pub struct TOrder<'a> {
    /// Every entailment, including those that follow by transitivity, in file order.
    pub entailments: Vec<Entailment<'a>>,
    /// The number of entailments whose two inputs both have data.
    pub checked: usize,
    /// The number of entailments that the observed frequencies contradict.
    pub violated: usize,
    #[serde(skip)]
    order: typology::TOrder,
    /// The diagram's label for each mapping of `order`, with its observed share.
    #[serde(skip)]
    labels: Vec<String>,
}

/// Every language that maps `input` to `output` maps `entailed_input` to `entailed_output`.
#[derive(Clone, Debug, Serialize)]
pub struct Entailment<'a> {
    /// The first input.
    pub input: &'a str,
    /// Its output.
    pub output: &'a str,
    /// The second input.
    pub entailed_input: &'a str,
    /// Its output.
    pub entailed_output: &'a str,
    /// The test of the entailment against the frequencies, if both inputs have data.
    #[serde(flatten)]
    pub check: Option<Check>,
    /// The indices of the entailing and the entailed mapping in the T-order.
    #[serde(skip)]
    mappings: [usize; 2],
}

/// A test of one entailment against the data. Under any distribution over grammars, a mapping is
/// never more probable than one that it entails.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Check {
    /// The relative frequency of `output` among the tokens of `input`, pooling outputs with equal violations.
    pub observed: f64,
    /// The relative frequency of `entailed_output` among the tokens of `entailed_input`.
    pub entailed_observed: f64,
    /// Whether `observed` ≤ `entailed_observed`, as the entailment predicts.
    pub holds: bool,
    /// The one-sided p-value of Fisher's exact test, if `holds` is false and the data are counts.
    pub p_value: Option<f64>,
    /// Bonferroni's correction: min(1, `p_value` × the number of entailments with data).
    pub corrected_p_value: Option<f64>,
}

impl Check {
    /// `first` and `entailed` are each `[the mapping's frequency, its input's frequency]`.
    fn new(first: [f64; 2], entailed: [f64; 2], has_counts: bool) -> Self {
        let [observed, entailed_observed] = [first, entailed].map(|[own, all]| own / all);
        let holds = observed <= entailed_observed + ROUNDING;
        let p_value = (has_counts && !holds).then(|| fisher_tail(first, entailed));
        Self { observed, entailed_observed, holds, p_value, corrected_p_value: None }
    }
}

impl<'a> TOrder<'a> {
    pub(super) fn new(dataset: &'a Dataset, order: typology::TOrder) -> Self {
        let (frequencies, has_counts) = (dataset.frequencies(), dataset.has_counts());
        // With hidden structure the frequencies of single parses are unknown, so check nothing.
        let is_known = !dataset.has_hidden_structure();
        let counts =
            Vec::from_iter(order.mappings.iter().map(|Mapping { tableau, candidates }| {
                let own =
                    candidates.iter().map(|&candidate| frequencies[*tableau][candidate]).sum();
                Some([own, frequencies[*tableau].iter().sum()])
                    .filter(|[_, all]| is_known && *all > 0.0)
            }));
        let forms = |mapping: usize| {
            let Mapping { tableau, candidates } = &order.mappings[mapping];
            let tableau = &dataset.tableaux[*tableau];
            candidates.iter().map(move |&row| (&*tableau.input, &*tableau.candidates[row].output))
        };
        let mut entailments = Vec::new();
        for (first, entailed) in order.entailed.iter().enumerate() {
            for ((input, output), &second) in
                forms(first).flat_map(|form| entailed.iter().map(move |second| (form, second)))
            {
                let both = counts[first].zip(counts[second]);
                let check = both.map(|(first, second)| Check::new(first, second, has_counts));
                entailments.extend(forms(second).map(|(entailed_input, entailed_output)| {
                    let mappings = [first, second];
                    Entailment { input, output, entailed_input, entailed_output, check, mappings }
                }));
            }
        }
        let varies = dataset.varies();
        let label = |(mapping, counts): (usize, &Option<[f64; 2]>)| {
            let (inputs, outputs): (Vec<&str>, Vec<&str>) = forms(mapping).unzip();
            let share = counts.filter(|_| varies).map(|[own, all]| 100.0 * own / all);
            let share = share.map_or(String::new(), |share| format!(" ({share:.1}%)"));
            format!("{} → {}{share}", inputs[0], outputs.join(" = "))
        };
        let checked = entailments.iter().filter(|entailment| entailment.check.is_some()).count();
        for check in entailments.iter_mut().filter_map(|entailment| entailment.check.as_mut()) {
            check.corrected_p_value = check.p_value.map(|p| (p * checked as f64).min(1.0));
        }
        let checks = || entailments.iter().filter_map(|entailment| entailment.check);
        Self {
            checked,
            violated: checks().filter(|check| !check.holds).count(),
            labels: counts.iter().enumerate().map(label).collect(),
            entailments,
            order,
        }
    }

    pub(super) fn file(&self, path: &Path, kind: Output) -> Result<OutputFile> {
        let text = match kind {
            Output::Svg => self.graph().svg()?.ok_or_else(Graph::too_large)?,
            Output::Dot => self.graph().dot(),
            _ => self.csv(),
        };
        Ok(OutputFile::new(path, text))
    }

    fn csv(&self) -> String {
        let forms = ["input", "output", "entailed_input", "entailed_output"];
        let checks = ["observed", "entailed_observed", "holds", "p_value", "corrected_p_value"];
        let row = |one: &Entailment<'_>| {
            let forms = [one.input, one.output, one.entailed_input, one.entailed_output];
            let numbers = one.check.map_or([None; 5], |check| {
                let [own, other, holds] =
                    [check.observed, check.entailed_observed, check.holds.into()].map(Some);
                [own, other, holds, check.p_value, check.corrected_p_value]
            });
            forms.map(csv::text).into_iter().chain(numbers.map(csv::optional)).collect()
        };
        csv::table(forms.into_iter().chain(checks), self.entailments.iter().map(row))
    }

    /// The diagram. Mappings that entail each other share a box, and an arrow that follows from
    /// others is left out.
    fn graph(&self) -> Graph {
        let entailed = &self.order.entailed;
        let entails = |one: usize, other: usize| entailed[one].binary_search(&other).is_ok();
        let are_entailed: HashSet<usize> = entailed.iter().flatten().copied().collect();
        let (mut boxes, mut box_of) = (Vec::<Vec<usize>>::new(), vec![0; entailed.len()]);
        for (mapping, own) in entailed.iter().enumerate() {
            match own.iter().find(|&&other| other < mapping && entails(other, mapping)) {
                Some(&other) => box_of[mapping] = box_of[other],
                None if own.is_empty() && !are_entailed.contains(&mapping) => continue,
                None => {
                    box_of[mapping] = boxes.len();
                    boxes.push(Vec::new());
                }
            }
            boxes[box_of[mapping]].push(mapping);
        }
        let violated = self.entailments.iter().filter(|one| one.check.is_some_and(|it| !it.holds));
        let violated: HashSet<[usize; 2]> =
            violated.map(|one| one.mappings.map(|mapping| box_of[mapping])).collect();
        let mut lines = Vec::new();
        for (upper, members) in boxes.iter().enumerate() {
            let is_first =
                |&other: &usize| box_of[other] != upper && boxes[box_of[other]][0] == other;
            let below: Vec<usize> = entailed[members[0]].iter().copied().filter(is_first).collect();
            let nearest =
                below.iter().filter(|&&one| !below.iter().any(|&other| entails(other, one)));
            lines.extend(nearest.map(|&lower| Dominance {
                is_violated: violated.contains(&[upper, box_of[lower]]),
                ..Dominance::certain(vec![upper], box_of[lower])
            }));
        }
        let name = |members: &Vec<usize>| {
            Vec::from_iter(members.iter().map(|&mapping| &*self.labels[mapping])).join("\n")
        };
        Graph { names: boxes.iter().map(name).collect(), lines, has_arrows: true }
    }
}
