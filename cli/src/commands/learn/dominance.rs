//! How sure a majority learner is of each ranking.

use super::Learnt;
use crate::output::tableaux::strongest_first;
use crate::output::{Answer, Cell, Table, note};
use rankle::learn::majority::{Majority, SampledMajority, Vote};
use rankle_host::Result;

/// With more constraints than this, people see only how sure each is to dominate the next.
const MOST_COLUMNS: usize = 24;

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "dominance")]
#[serde(rename_all = "kebab-case")]
pub struct Args {}

/// The table of dominance, if the learner is an `M`.
fn shares<M: Vote>(learnt: &Learnt) -> Option<Result<Vec<f32>>> {
    let learner = learnt.trained.model.typed::<M>()?;
    let mut shares = vec![0.0; learner.constraints().pow(2)];
    let mut scratch = vec![0; learner.scratch_words(learnt.dataset.shape())];
    Some(learner.dominance(&mut shares, &mut scratch).map(|()| shares).map_err(Into::into))
}

pub fn describe(answer: &mut Answer, _: &super::Args, learnt: &Learnt) -> Result<()> {
    let Some(shares) = shares::<Majority>(learnt).or_else(|| shares::<SampledMajority>(learnt))
    else {
        return Ok(());
    };
    let (shares, names) = (shares?, learnt.dataset.names());
    let rows: Vec<&[f32]> = shares.chunks(names.len()).collect();
    answer.set("dominance", &rows);
    if learnt.trained.learner == "halving" && !ranking_fits(learnt)? {
        note(
            "halving keeps only its mistakes, and its best ranking gets some other form wrong; `rankle rank --min-error` heeds them all",
        );
    }

    let order = strongest_first(&learnt.trained.values);
    let percent = |higher: usize, lower: usize| format!("{:.0}", 100.0 * rows[higher][lower]);
    let mut table;
    if names.len() <= MOST_COLUMNS {
        answer.heading("Percent of the vote that ranks the row above the column");
        let numbers = (2..=names.len()).map(|place| Cell::right(place.to_string()));
        table = Table::new([Cell::default(), "constraint".into()].into_iter().chain(numbers));
        for (place, &higher) in order.iter().enumerate() {
            let cells = order.iter().enumerate().skip(1).map(|(column, &lower)| {
                Cell::right(if column > place { percent(higher, lower) } else { String::new() })
            });
            let labels = [Cell::right((place + 1).to_string()), names[higher].into()];
            table.row(labels.into_iter().chain(cells));
        }
    } else {
        answer.heading("Percent of the vote for each step of the ranking; --json has every pair");
        table = Table::new(["constraint".into(), "dominates".into(), Cell::right("percent")]);
        for (&higher, &lower) in order.iter().zip(&order[1..]) {
            table.row([
                names[higher].into(),
                names[lower].into(),
                Cell::right(percent(higher, lower)),
            ]);
        }
    }
    answer.gap();
    answer.table(&table);
    Ok(())
}

/// Whether the best single ranking picks every observed form.
fn ranking_fits(Learnt { dataset, trained, .. }: &Learnt) -> Result<bool> {
    Ok(rankle_host::analysis::min_error::losers(dataset, &trained.model.values())?.is_empty())
}
