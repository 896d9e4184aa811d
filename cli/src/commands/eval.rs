//! `rankle eval`.

use crate::arguments::{self, Source, choice, finite, non_negative};
use crate::output::tableaux::{self, Rows};
use crate::output::{Answer, counted, note, with_progress};
use rankle::grammar::ranking;
use rankle::learn::Choice;
use rankle::{Grammar, Theory};
use rankle_host::dataset::StoredGrammar;
use rankle_host::fit::Fit;
use rankle_host::tableaux::Tableaux;
use rankle_host::{Dataset, Error, Result, predict};
use std::path::PathBuf;
use std::time::Instant;

/// Find the winners and probabilities under a ranking, values or a learnt model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("given").args(["ranking", "values", "model", "grammar"]))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Strata from the top, as in "A >> B, C >> D". Constraints that it leaves out come last
    #[arg(long)]
    ranking: Option<String>,
    /// A ranking value or weight for each constraint, in file order
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', value_parser = finite, allow_hyphen_values = true)]
    values: Option<Vec<f64>>,
    /// A snapshot that `learn -o` or a device saved
    #[arg(long, value_name = "SNAPSHOT")]
    model: Option<PathBuf>,
    /// A constraint that has another name in the snapshot
    #[arg(long, value_name = "OLD=NEW", value_parser = arguments::rename, requires = "model", conflicts_with_all = ["ranking", "values", "grammar"])]
    rename: Vec<(String, String)>,
    /// How the values choose [default: ot for a ranking, else that of the model or file, else ot]
    #[arg(long, value_parser = choice::<Theory>())]
    theory: Option<Theory>,
    /// The standard deviation of the evaluation noise [default: that of the model, else none]
    #[arg(long, value_name = "SD", value_parser = non_negative, allow_negative_numbers = true)]
    noise: Option<f64>,
    /// Estimate the probabilities from this many draws for each tableau
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    samples: Option<u32>,
    /// Draw only the N most harmonic candidates of each tableau, best first
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    best: Option<u32>,
    /// The seed of the draws
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

const EXAMPLES: &str = "\
Examples:
  rankle eval vcvc.tsv --ranking \"Onset >> NoCoda, Fill-Nuc >> Parse >> Fill-Ons\"
  rankle eval vcvc.tsv --theory maxent --values 3,2,2,1,0.5
  rankle eval finnish.tsv --model fitted.snapshot";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let dataset = args.source.read()?;
    let model = args
        .model
        .as_ref()
        .map(|path| arguments::whole_model(path, &dataset.names(), &args.rename))
        .transpose()?;
    let given = match &model {
        Some(model) => {
            let about = model.about();
            StoredGrammar {
                theory: about.theory,
                values: model.values(),
                noise: Some(about.noise),
                ..StoredGrammar::default()
            }
        }
        None => args.grammar(&dataset)?,
    };
    let noise = args.noise.map(|noise| noise as f32).or(given.noise).unwrap_or(0.0);
    let grammar =
        Grammar::new(args.theory.unwrap_or(given.theory), &given.values)?.with_noise(noise)?;

    let began = Instant::now();
    let prediction = with_progress("evaluating", |watcher| match &model {
        Some(model) if args.theory.is_none() && args.noise.is_none() => {
            predict::by_learner(&dataset, &**model, args.samples, args.seed, watcher)
        }
        _ => predict::by_grammar(&dataset, &grammar, args.samples, args.seed, watcher),
    })?;
    answer.set("seconds", &began.elapsed().as_secs_f64());

    let probabilities = &prediction.probabilities;
    answer.set("theory", grammar.theory().name());
    answer.set("noise", &noise);
    answer.set("values", grammar.values());
    answer.set("samples", &prediction.samples);
    tableaux::set(answer, &dataset, Some(probabilities));
    let is_grammar = model.is_none_or(|model| model.about().is_grammar);
    let shown = Tableaux::evaluated(dataset.clone(), grammar, is_grammar, prediction.clone())?;
    tableaux::draw(answer, &shown, args.best.map_or(Rows::All, |best| Rows::Best(best as usize)));
    answer.gap();
    if let Some(samples) = prediction.samples {
        answer.say(format!(
            "Probabilities are estimated from {} for each tableau.",
            counted(samples, "draw", "draws")
        ));
    }
    if !dataset.data.is_empty() {
        super::learn::describe_fit(answer, &Fit::new(&dataset, probabilities));
    }
    Ok(())
}

impl Args {
    fn grammar(&self, dataset: &Dataset) -> Result<StoredGrammar> {
        let stored = dataset.stored.clone();
        let values = match (&self.ranking, &self.values) {
            (Some(text), _) => {
                let theory = self.theory.unwrap_or(Theory::Ot);
                return Ok(StoredGrammar {
                    theory,
                    values: ranked(text, theory, dataset)?,
                    ..StoredGrammar::default()
                });
            }
            (None, Some(values)) => arguments::values(values, dataset)?,
            (None, None) => {
                return stored.ok_or_else(|| {
                    Error::usage(
                        "the file holds no grammar to evaluate",
                        "give --ranking, --values, --grammar or --model",
                    )
                });
            }
        };
        Ok(StoredGrammar { values, ..stored.unwrap_or_default() })
    }
}

/// The values that stand for a ranking: 100, 90, ... or, under weights, ones that choose as it does.
fn ranked(text: &str, theory: Theory, dataset: &Dataset) -> Result<Vec<f32>> {
    let strata = parse_strata(text, dataset)?;
    let bottom = strata.iter().flatten().max().map_or(0, |last| last + 1);
    let missing: Vec<&str> = dataset
        .names()
        .into_iter()
        .zip(&strata)
        .filter(|(_, stratum)| stratum.is_none())
        .map(|(name, _)| name)
        .collect();
    if !missing.is_empty() {
        note(format!("--ranking leaves out {}: ranked last", missing.join(", ")));
    }
    let values: Vec<f32> = strata
        .iter()
        .map(|stratum| ranking::TOP - 10.0 * stratum.unwrap_or(bottom) as f32)
        .collect();
    if theory == Theory::Ot {
        return Ok(values);
    }
    let marks = || dataset.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter());
    let mut weights = vec![0.0; values.len()];
    let countable =
        !theory.is_exponential() && marks().all(|mark| mark >= 0.0 && mark.fract() == 0.0);
    if !countable
        || ranking::to_weights(&values, marks().fold(0.0, f32::max) as u32, &mut weights).is_err()
    {
        let cause =
            format!("no exact weights stand for this ranking under --theory {}", theory.name());
        return Err(Error::usage(
            cause,
            "leave out --theory, or give --values; `rankle rank --weights` finds small weights that fit the data",
        ));
    }
    Ok(weights)
}

/// The stratum of each constraint that `text` names. A name may itself hold commas.
fn parse_strata(text: &str, dataset: &Dataset) -> Result<Vec<Option<usize>>> {
    let mut strata = vec![None; dataset.constraints.len()];
    for (stratum, names) in text.replace(['≫', '»'], ">>").split(">>").enumerate() {
        let unbraced = names
            .trim()
            .strip_prefix('{')
            .and_then(|names| names.strip_suffix('}'))
            .filter(|_| find(names, dataset).is_none());
        let pieces: Vec<&str> = unbraced.unwrap_or(names).split(',').collect();
        let mut rest = pieces.as_slice();
        while !rest.is_empty() {
            let longest = (1..=rest.len().min(16))
                .rev()
                .find_map(|len| Some((len, find(&rest[..len].join(","), dataset)?)));
            let (len, constraint) = longest.ok_or_else(|| {
                let cause = format!(
                    "stratum {} of --ranking has `{}`, which is no constraint",
                    stratum + 1,
                    rest[0].trim()
                );
                Error::usage(
                    cause,
                    format!(
                        "use these names, with >> between strata: {}",
                        dataset.names().join(", ")
                    ),
                )
            })?;
            if strata[constraint].replace(stratum).is_some() {
                return Err(Error::usage(
                    format!("--ranking has {} twice", dataset.constraints[constraint].name),
                    "name it once",
                ));
            }
            rest = &rest[len..];
        }
    }
    Ok(strata)
}

/// The constraint with this name, or else the only one that has it in another letter case.
fn find(name: &str, dataset: &Dataset) -> Option<usize> {
    dataset.find_constraint(name.trim()).or_else(|| {
        let name = name.trim().to_lowercase();
        let mut alike = (0..dataset.constraints.len())
            .filter(|&index| dataset.constraints[index].name.to_lowercase() == name);
        alike.next().filter(|_| alike.next().is_none())
    })
}
