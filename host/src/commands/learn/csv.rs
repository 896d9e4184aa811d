//! What was learnt, as CSV.

use super::Learnt;
use crate::Result;
use crate::online::{Checkpoint, ignored};
use crate::paper::csv::{self, number, optional, text};
use rankle::learn::Choice;

impl Learnt {
    /// A row for each candidate: what was observed, its probability, any harmony, and its marks.
    pub fn predictions_csv(&self) -> String {
        csv::predictions(&self.tableaux)
    }

    /// A row for each constraint: its value, and any standard error, mean over runs or deviations.
    pub fn weights_csv(&self) -> String {
        let known = |values: &[f64]| values.iter().copied().map(Some).collect::<Vec<_>>();
        let mut columns = vec![("value".to_owned(), known(&self.values))];
        if let Some(statistics) = &self.statistics {
            let errors =
                statistics.uncertainties.as_ref().and_then(|it| it.standard_errors.clone());
            columns.extend(errors.map(|errors| ("standard_error".into(), errors)));
            for effect in &statistics.random_effects {
                columns.extend(effect.members.iter().map(|member| {
                    (format!("{} {}", effect.by.name(), member.name), known(&member.deviations))
                }));
            }
        }
        if let Some(runs) = &self.runs {
            let (means, sds) = runs.values.iter().map(|it| (Some(it.mean), Some(it.sd))).unzip();
            columns.extend([("mean".into(), means), ("sd".into(), sds)]);
        }
        let rows = self.tableaux.dataset.names().into_iter().enumerate().map(|(index, name)| {
            [text(name)]
                .into_iter()
                .chain(columns.iter().map(|(_, own)| optional(own[index])))
                .collect()
        });
        csv::table(["constraint"].into_iter().chain(columns.iter().map(|(name, _)| &**name)), rows)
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
