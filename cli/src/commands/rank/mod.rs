//! `rankle rank`.

mod teller;

use crate::arguments::{Source, choice};
use crate::output::{Answer, note};
use rankle_host::analysis::ranking::{Bias, Comparisons, Faithfulness};
use rankle_host::files::{self, Kind};
use rankle_host::{Dataset, Error, Result};
use std::path::PathBuf;
use teller::Teller;

/// Rank the constraints so that every winner wins, or show the pairs that conflict
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    given: Given,
    /// Keep faithfulness low
    #[arg(long, value_parser = choice::<Bias>(), ignore_case = true)]
    bias: Option<Bias>,
    /// The faithfulness constraints [default: those whose names start with Ident, Max, Dep and the
    /// like]
    #[arg(long, value_name = "NAME,...", requires = "bias", conflicts_with = "kinds")]
    faithfulness: Option<String>,
    /// A table that gives constraints the kind M or F
    #[arg(long, value_name = "FILE", requires = "bias")]
    kinds: Option<PathBuf>,
    /// Find Harmonic Grammar weights instead, or show that there are none
    #[arg(long, conflicts_with = "bias")]
    weights: bool,
    /// Find the ranking that gets the fewest observations wrong
    #[arg(long, conflicts_with_all = ["bias", "weights"])]
    min_error: bool,
    /// List every requirement and bounded candidate, however many there are
    #[arg(long)]
    all: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle rank vcvc.tsv
  rankle rank vcvc.tsv --bias lfcd --faithfulness Parse,Fill-Nuc,Fill-Ons
  rankle rank vcvc.tsv --weights";

/// The most rows of a list that people are shown without `--all`.
pub const MOST_ROWS: usize = 30;

#[derive(clap::Args)]
pub struct Given {
    /// Rankings that are fixed in advance: lines such as `A >> B`, or OTSoft's table
    #[arg(long, value_name = "FILE")]
    a_priori: Option<PathBuf>,
}

impl Given {
    /// The rankings of `--a-priori`, and those that the file itself fixes.
    pub fn read(&self, dataset: &Dataset) -> Result<Vec<[u32; 2]>> {
        let own = dataset.stored.iter().flat_map(|stored| stored.fixed.iter().copied());
        let listed = self.a_priori.as_ref().map(|path| files::read_a_priori(path, dataset));
        Ok(own.chain(listed.transpose()?.unwrap_or_default()).collect())
    }
}

/// The constraints in a list of names between commas. A name may itself hold commas.
pub fn constraints_named(list: &str, dataset: &Dataset) -> Result<Vec<usize>> {
    let pieces: Vec<&str> = list.split(',').collect();
    let (mut rest, mut found) = (pieces.as_slice(), Vec::new());
    while let Some(first) = rest.first() {
        let named = |len| {
            Some((len, dataset.find_constraint(&files::canonical(rest[..len].join(",").trim()))?))
        };
        let Some((len, constraint)) = (1..=rest.len()).rev().find_map(named) else {
            let cause = format!("the file has no constraint `{}`", first.trim());
            return Err(Error::usage(
                cause,
                format!("choose among {}", dataset.names().join(", ")),
            ));
        };
        found.push(constraint);
        rest = &rest[len..];
    }
    Ok(found)
}

pub fn names<'a>(dataset: &'a Dataset, constraints: &[usize]) -> Vec<&'a str> {
    constraints.iter().map(|&constraint| dataset.constraints[constraint].name.as_str()).collect()
}

impl Args {
    fn faithfulness(&self, dataset: &Dataset) -> Result<Faithfulness> {
        let Faithfulness(mut faithful) = Faithfulness::by_name(dataset);
        if let Some(list) = &self.faithfulness {
            faithful.fill(false);
            constraints_named(list, dataset)?
                .into_iter()
                .for_each(|listed| faithful[listed] = true);
        }
        if let Some(path) = &self.kinds {
            for (faithful, kind) in faithful.iter_mut().zip(files::read_kinds(path, dataset)?) {
                *faithful = kind.map_or(*faithful, |kind| kind == Kind::Faithfulness);
            }
        }
        let members: Vec<usize> = (0..faithful.len()).filter(|&member| faithful[member]).collect();
        if members.is_empty() {
            let cause =
                "no constraint is known to be one of faithfulness, so there is nothing to keep low";
            return Err(Error::usage(cause, "name them with --faithfulness or --kinds"));
        }
        if self.faithfulness.is_none() {
            note(format!("taken for faithfulness: {}", names(dataset, &members).join(", ")));
        }
        Ok(Faithfulness(faithful))
    }
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let dataset = &args.source.read()?;
    let a_priori = args.given.read(dataset)?;
    let in_file = |error: Error| error.in_file(&args.source.file);
    let comparisons = Comparisons::new(dataset, &a_priori).map_err(in_file);
    let most = if args.all { usize::MAX } else { MOST_ROWS };
    if args.min_error {
        super::min_error::run(dataset, &a_priori, answer).map_err(in_file)?;
        let conflict = comparisons.map(|comparisons| {
            Teller { dataset, comparisons: &comparisons, most }.listed(&comparisons.conflict())
        });
        answer.set("conflict", &conflict.unwrap_or_default());
        return Ok(());
    }
    let comparisons = &comparisons?;
    let teller = Teller { dataset, comparisons, most };
    let kinds = args.bias.map(|_| args.faithfulness(dataset)).transpose()?;
    let ranking = comparisons.rank(args.bias.zip(kinds.as_ref()));
    let strata: Vec<_> = ranking.strata.iter().map(|stratum| names(dataset, stratum)).collect();
    answer.set("strata", &strata);
    answer.set("unplaced", &names(dataset, &ranking.unplaced));
    if args.weights {
        teller.weights(answer, &comparisons.weights().map_err(in_file)?);
    } else {
        teller.ranking(answer, &ranking);
        teller.bounded(answer);
    }
    teller.cautions(answer);
    Ok(())
}
