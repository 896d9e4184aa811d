//! `rankle pack`.

use super::learn::settings::Settings;
use crate::arguments::{self, Source};
use crate::output::{Answer, counted, note};
use rankle::learn::ranking::Gla;
use rankle_host::dataset::Constraint;
use rankle_host::online::Online;
use rankle_host::{Dataset, Error, Result, files, pack, rules};
use std::path::{Path, PathBuf};

/// Write the tableaux, and a starting grammar, as bytes for a device
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("file", |file| file.required(false).required_unless_present("rules")))]
pub struct Args {
    #[command(flatten)]
    source: Option<Source>,
    /// Rules from which the device generates the candidates of any word. FILE is then optional
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The pack. A name that ends in .h gets a C array
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A snapshot whose grammar, learner and settings each new person starts with
    #[arg(long, value_name = "SNAPSHOT")]
    model: Option<PathBuf>,
    /// A constraint that has another name in the snapshot
    #[arg(long, value_name = "OLD=NEW", value_parser = arguments::rename, requires = "model")]
    rename: Vec<(String, String)>,
    /// Adapt on the device with this online learner, in place of the model's own
    #[arg(long, value_name = "NAME", value_parser = rankle_host::online::names())]
    learner: Option<String>,
    /// Without a model: the value that each constraint starts from, in file order
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', value_parser = arguments::finite, allow_hyphen_values = true, requires = "learner", conflicts_with = "model")]
    values: Option<Vec<f64>>,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = "\
Examples:
  rankle pack finnish.tsv --model fitted.snapshot -o finnish.pack
  rankle pack finnish.tsv --model fitted.snapshot --plasticity 0.2 -o finnish.h
  rankle pack --rules persian.toml --model population.snapshot -o coach.h";

pub fn run(mut args: Args, answer: &mut Answer) -> Result<()> {
    let rules = args.rules.as_deref().map(rules::read).transpose()?;
    let mut dataset = args.source.as_ref().map(Source::read).transpose()?.unwrap_or_default();
    if let Some(rules) = &rules {
        if args.source.is_some() && dataset.names() != rules.constraints {
            return Err(Error::input(
                "the tableaux and the rules have different constraints",
                "leave out the tableaux: the device can generate them",
            ));
        }
        dataset.constraints = rules
            .constraints
            .iter()
            .map(|name| Constraint { name: name.clone(), abbreviation: None })
            .collect();
    }
    let model = args.starting_learner(&dataset)?;
    let mut sections = pack::sections(&dataset, model.as_deref())?;
    sections.extend(rules.as_ref().map(|rules| (rankle::generate::RULES, rules.bytes().to_vec())));
    let bytes = pack::of_sections(&sections)?;

    let mut sizes = Vec::new();
    let constraints = counted(dataset.constraints.len(), "constraint", "constraints");
    let content = if dataset.tableaux.is_empty() {
        "rules".to_owned()
    } else {
        counted(dataset.tableaux.len(), "tableau", "tableaux")
    };
    answer.set("bytes", &bytes.len());
    answer.say(format!(
        "{}: {} with {constraints} and {content}.",
        args.output.display(),
        counted(bytes.len(), "byte", "bytes")
    ));
    if let Some(model) = &model {
        let (about, snapshot) = (model.about(), model.snapshot_size(&dataset.names().as_slice()));
        sizes.extend([("LEARNER_BYTES", about.bytes), ("SNAPSHOT_BYTES", snapshot)]);
        answer.set("learner", about.name);
        answer.say(format!(
            "Each person's {} takes at most {} bytes, and its snapshot {snapshot}.",
            about.name, about.bytes
        ));
        if !dataset.tableaux.is_empty() {
            sizes.push(("SCRATCH_BYTES", 4 * model.scratch_words(dataset.shape()) + 3));
        }
    }
    sizes.iter().for_each(|(name, size)| answer.set(&name.to_lowercase(), size));
    sizes.extend([
        ("CONSTRAINTS", dataset.constraints.len()),
        ("TABLEAUX", dataset.tableaux.len()),
        ("MOST_CANDIDATES", dataset.shape().parts),
    ]);
    write(&args.output, &bytes, &sizes)
}

/// Writes a pack as it is or, if `output` ends in `.h`, as a C header with `sizes` as macros.
pub fn write(output: &Path, bytes: &[u8], sizes: &[(&str, usize)]) -> Result<()> {
    if output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("h")) {
        let name = output.file_stem().unwrap_or_default().to_string_lossy();
        return files::replace(output, pack::as_c_header(&name, bytes, sizes));
    }
    files::replace(output, bytes)
}

impl Args {
    fn starting_learner(&mut self, dataset: &Dataset) -> Result<Option<Box<dyn Online>>> {
        let mut model = self
            .model
            .as_ref()
            .map(|path| arguments::whole_model(path, &dataset.names(), &self.rename))
            .transpose()?;
        if let (None, None, Some(stored)) = (&model, &self.values, &dataset.stored) {
            model = Some(rankle_host::online::gla_of(stored)?);
        }
        let ranks = |learner: &dyn Online| learner.about().theory == rankle::Theory::Ot;
        let ranked = model.as_deref().map(ranks);
        let learner = self.adapting(model, dataset)?;
        if let Some(learner) =
            learner.as_deref().filter(|&new| ranked.is_some_and(|ranked| ranked != ranks(new)))
        {
            let cause = format!(
                "{} cannot start from this model: one ranks its constraints and the other weighs them",
                learner.about().name
            );
            return Err(Error::usage(cause, "pick a --learner or --theory like the model's"));
        }
        Ok(learner)
    }

    /// The learner that the options ask for, starting where `model` has arrived.
    fn adapting(
        &mut self,
        model: Option<Box<dyn Online>>,
        dataset: &Dataset,
    ) -> Result<Option<Box<dyn Online>>> {
        let settings = &mut self.settings;
        match (model, &self.learner) {
            (Some(model), learner)
                if learner.as_ref().is_none_or(|learner| learner == model.about().name) =>
            {
                // A schedule is for finding a grammar. Begun again it would wreck this one, and at
                // its end it hardly moves.
                let annealed =
                    model.typed::<Gla>().is_some_and(|gla| gla.method().schedule.count > 1);
                if annealed && settings.plasticity.is_none() && settings.schedule.is_none() {
                    let plasticity = Gla::DEFAULT.schedule.at(0).plasticity;
                    settings.plasticity = Some(plasticity.into());
                    settings.noise.get_or_insert(model.about().noise.into());
                    note(format!(
                        "each person's gla adapts at a constant plasticity of {plasticity}; --plasticity changes it"
                    ));
                }
                settings.lend(|settings| model.successor(settings)).map(Some)
            }
            (model, Some(learner)) => {
                let given = self
                    .values
                    .as_ref()
                    .map(|values| arguments::values(values, dataset))
                    .transpose()?;
                let values = given.or_else(|| model.as_ref().map(|model| model.values()));
                let start = values
                    .as_deref()
                    .map_or(rankle::Start::flat(dataset.constraints.len()), rankle::Start::at);
                settings
                    .lend(|settings| rankle_host::online::begin(learner, settings, start))
                    .map(Some)
            }
            (_, None) => match settings.first_name() {
                Some(setting) => Err(Error::usage(
                    format!("without a learner, pack would ignore --{setting}"),
                    "give --model or --learner",
                )),
                None => Ok(None),
            },
        }
    }
}
