//! `rankle eval`.

use crate::arguments::{self, Shown, Source, choice, finite, non_negative};
use crate::output::{Answer, counted, tableaux};
use rankle::Theory;
use rankle_host::Result;
use rankle_host::commands::eval::{Evaluated, Given, Options, eval};
use rankle_host::files::Loaded;
use rankle_host::online::Model;
use rankle_host::tableaux::Selection;
use std::path::PathBuf;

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
    /// Draw only N candidates of each tableau: the winners, and then the most harmonic
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    best: Option<u32>,
    /// The seed of the draws
    #[arg(long, default_value_t = Options::default().seed)]
    seed: u64,
    #[command(flatten)]
    shown: Shown,
}

const EXAMPLES: &str = "\
Examples:
  rankle eval vcvc.tsv --ranking \"Onset >> NoCoda, Fill-Nuc >> Parse >> Fill-Ons\"
  rankle eval vcvc.tsv --theory maxent --values 3,2,2,1,0.5
  rankle eval finnish.tsv --model fitted.snapshot --input naapuri -o naapuri.docx";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let Args { source, ranking, values, model, rename, theory, noise, samples, best, seed, shown } =
        args;
    let Loaded { dataset, notes, .. } = source.read()?;
    let given = match (ranking, values, model) {
        (Some(ranking), ..) => Given::Ranking(ranking),
        (_, Some(values), _) => Given::Values(values),
        (.., Some(file)) => Given::Model(Model::read(&file, rename)?),
        _ => Given::Stored,
    };
    let selection = Selection { best: best.map(|best| best as usize), ..shown.selection() };
    let (noise, outputs) = (noise.map(|noise| noise as f32), shown.output);
    let options = Options { given, theory, noise, samples, seed, selection, outputs };
    let mut evaluated = source.work("evaluating", |watcher| eval(&dataset, &options, watcher))?;
    evaluated.notes.splice(..0, notes);
    answer.give(evaluated, |evaluated| &mut evaluated.notes, draw);
    answer.wrote(&options.outputs);
    Ok(())
}

fn draw(answer: &mut Answer, evaluated: &Evaluated) {
    tableaux::draw(answer, &evaluated.tableaux);
    answer.gap();
    if let Some(samples) = evaluated.samples {
        let draws = counted(samples, "draw", "draws");
        answer.say(format!("Probabilities are estimated from {draws} for each tableau."));
    }
    evaluated.fit.iter().for_each(|fit| super::learn::draw_fit(answer, fit));
}
