//! What was learnt, as tables for R, a spreadsheet or a paper.

use super::Learnt;
use crate::paper::csv::{self, number, optional, text};
use crate::paper::{self, Document, Output};
use rankle::learn::Choice;
use rankle_data::{OutputFile, Result};
use rankle_learn::online::{Checkpoint, ignored};
use std::path::Path;

/// A heading, and a number or a blank for each constraint.
type Column = (String, Vec<Option<f64>>);

impl Learnt {
    /// The file of [the predictions](Self::predictions_csv), or the tableaux if `path` names LaTeX or Word.
    pub fn predictions_file(&self, path: &Path) -> Result<OutputFile> {
        match Output::for_paper(path) {
            Some(kind) => Ok(paper::tableaux_files(&self.tableaux, &[(path, kind)])?.remove(0)),
            None => Ok(paper::csv_file(path, &self.predictions_csv())),
        }
    }

    /// The file of [the weights](Self::weights_csv). LaTeX and Word get them rounded, and no deviations.
    pub fn weights_file(&self, path: &Path) -> Result<OutputFile> {
        let Some(kind) = Output::for_paper(path) else {
            return Ok(paper::csv_file(path, &self.weights_csv()));
        };
        let columns = [self.estimates(), self.spreads()].concat();
        let names = self.tableaux.dataset.names();
        let uncertainties = self.statistics.iter().flat_map(|it| &it.uncertainties);
        let remarks = uncertainties
            .flat_map(|found| names.iter().enumerate().map(|(at, name)| found.remark(at, name)));
        let document =
            Document::by_constraint(&names, &columns).with_remarks(&Vec::from_iter(remarks));
        Ok(OutputFile::new(path, document.bytes(kind)?))
    }

    /// A row for each candidate: what was observed, its probability, any harmony, and its marks.
    pub fn predictions_csv(&self) -> String {
        csv::predictions(&self.tableaux)
    }

    /// A row for each constraint: its value, and any standard error, deviations, interval and spreads.
    pub fn weights_csv(&self) -> String {
        let columns = [self.estimates(), self.deviations(), self.spreads()].concat();
        let rows = self.tableaux.dataset.names().into_iter().enumerate().map(|(index, name)| {
            [text(name)]
                .into_iter()
                .chain(columns.iter().map(|(_, own)| optional(own[index])))
                .collect()
        });
        csv::table(["constraint"].into_iter().chain(columns.iter().map(|(name, _)| &**name)), rows)
    }

    /// The values, and any standard errors.
    fn estimates(&self) -> Vec<Column> {
        let uncertainties = self.statistics.iter().flat_map(|it| &it.uncertainties);
        let errors = uncertainties.flat_map(|it| it.standard_errors.clone());
        let errors = errors.map(|errors| ("standard_error".into(), errors));
        [column("value".into(), self.values.iter().copied())].into_iter().chain(errors).collect()
    }

    /// The deviations of each speaker and item.
    fn deviations(&self) -> Vec<Column> {
        let effects = self.statistics.iter().flat_map(|it| &it.random_effects);
        let members =
            effects.flat_map(|effect| effect.members.iter().map(|one| (effect.by.name(), one)));
        members
            .map(|(by, one)| column(format!("{by} {}", one.name), one.deviations.iter().copied()))
            .collect()
    }

    /// Any 95% intervals, and the standard deviations among speakers, items or runs.
    fn spreads(&self) -> Vec<Column> {
        let mut columns = Vec::new();
        if let Some(statistics) = &self.statistics {
            for intervals in statistics.uncertainties.iter().flat_map(|it| &it.intervals) {
                let ends =
                    |end: usize| intervals.iter().map(|own| own.map(|own| own[end])).collect();
                columns.extend([("lower_95".into(), ends(0)), ("upper_95".into(), ends(1))]);
            }
            columns.extend(statistics.random_effects.iter().map(|effect| {
                column(
                    format!("sd_by_{}", effect.by.name()),
                    effect.variances.iter().map(|it| it.sqrt()),
                )
            }));
        }
        if let Some(runs) = &self.runs {
            columns.push(column("mean".into(), runs.values.iter().map(|it| it.mean)));
            columns.push(column("sd".into(), runs.values.iter().map(|it| it.sd)));
        }
        columns
    }

    /// A row for each point of each run's learning curve. It fails after a batch trainer.
    pub fn curves_csv(&self) -> Result<String> {
        if self.curve.is_empty() {
            return Err(ignored(self.learner, "curves-out"));
        }
        let curves = match &self.runs {
            Some(runs) => runs.each.iter().map(|run| &run.curve).collect(),
            None => vec![&self.curve],
        };
        let rows = (1..).zip(curves).flat_map(|(run, curve)| {
            curve.iter().map(move |Checkpoint { data, mistakes, values }| {
                [&run, data, mistakes]
                    .map(number)
                    .into_iter()
                    .chain(values.iter().map(number))
                    .collect()
            })
        });
        let names = self.tableaux.dataset.names();
        Ok(csv::table(["run", "examples", "mistakes"].into_iter().chain(names), rows))
    }
}

fn column(heading: String, numbers: impl Iterator<Item = f64>) -> Column {
    (heading, numbers.map(Some).collect())
}
