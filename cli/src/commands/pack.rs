//! `rankle pack`.

use super::learn::settings::Settings;
use crate::arguments;
use crate::output::{Answer, counted, note};
use rankle::grammar::ranking;
use rankle::learn::Choice;
use rankle::learn::ranking::Gla;
use rankle::store::Pack;
use rankle::{Start, Theory};
use rankle_host::dataset::{Constraint, StoredGrammar};
use rankle_host::files::Format;
use rankle_host::online::{self, About, Online};
use rankle_host::{Dataset, Error, Result, files, pack, rules};
use std::path::{Path, PathBuf};

/// Write the tableaux, and a starting grammar, as bytes for a device
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The tableaux
    #[arg(required_unless_present = "rules")]
    file: Option<PathBuf>,
    /// The file's format, if it is not to be recognised by its content
    #[arg(long, value_parser = arguments::choice::<Format>(), requires = "file")]
    format: Option<Format>,
    /// Without a model: a grammar that `learn --grammar-out` wrote, or a Praat OTGrammar
    #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "values"])]
    grammar: Option<PathBuf>,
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
    #[arg(long, value_name = "OLD=NEW", value_parser = arguments::rename, requires = "model", conflicts_with_all = ["values", "grammar"])]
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
    let mut dataset = args
        .file
        .as_ref()
        .map(|file| files::read(file, args.format))
        .transpose()?
        .unwrap_or_default();
    if let Some(rules) = &rules {
        if args.file.is_some() && dataset.names() != rules.constraints {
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
    if let Some(grammar) = &args.grammar {
        dataset.stored = Some(files::grammar::read(grammar, &dataset)?);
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
        if let Some(old) = packed_learner(&args.output)
            .filter(|old| (old.name, old.theory) != (about.name, about.theory))
        {
            note(format!(
                "the pack that this replaces has {} under {}, whose snapshots cannot be carried over to this one; if it has shipped, keep them with --learner and --theory",
                old.name,
                old.theory.name()
            ));
        }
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

/// The learner in the pack at `path`, if there is one.
fn packed_learner(path: &Path) -> Option<About> {
    let bytes = files::read_bytes(path.is_file().then_some(path)?).ok()?;
    let bytes =
        if is_header(path) { pack::in_c_header(str::from_utf8(&bytes).ok()?) } else { bytes };
    let pack = Pack::open(&bytes).ok()?;
    let names: Vec<&str> = (0..).map_while(|index| pack.constraints().get(index)).collect();
    Some(online::resume(pack.model().ok()?.as_bytes(), &names, &[], &[]).ok()?.learner.about())
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("h"))
}

/// Writes a pack as it is or, if `output` ends in `.h`, as a C header with `sizes` as macros.
pub fn write(output: &Path, bytes: &[u8], sizes: &[(&str, usize)]) -> Result<()> {
    if is_header(output) {
        let name = output.file_stem().unwrap_or_default().to_string_lossy();
        return files::replace(output, pack::as_c_header(&name, bytes, sizes));
    }
    files::replace(output, bytes)
}

impl Args {
    /// The learner that each new person gets, if the options or the file give one.
    fn starting_learner(&mut self, dataset: &Dataset) -> Result<Option<Box<dyn Online>>> {
        let values =
            self.values.as_ref().map(|values| arguments::values(values, dataset)).transpose()?;
        let is_gla = self.learner.as_deref() == Some("gla");
        let model = match (&self.model, dataset.stored.clone(), values) {
            (Some(path), ..) => arguments::whole_model(path, &dataset.names(), &self.rename)?,
            (None, Some(stored), None) => online::gla_of(&stored)?,
            (None, Some(stored), Some(values)) if is_gla => {
                online::gla_of(&StoredGrammar { values, ..stored })?
            }
            (None, _, values) => {
                let start =
                    values.as_deref().map_or(Start::flat(dataset.constraints.len()), Start::at);
                return match (&self.learner, self.settings.first_name()) {
                    (Some(learner), _) => self.begin(learner, start).map(Some),
                    (None, None) => Ok(None),
                    (None, Some(setting)) => Err(Error::usage(
                        format!("without a learner, pack would ignore --{setting}"),
                        "give --model or --learner",
                    )),
                };
            }
        };
        let learner = match self.learner.clone().filter(|learner| learner != model.about().name) {
            Some(other) => self.heir(&other, &*model)?,
            None => self.successor(&*model)?,
        };
        let (old, new) = (model.about().theory, learner.about().theory);
        if (old == Theory::Ot, old.is_exponential()) != (new == Theory::Ot, new.is_exponential()) {
            let cause = format!(
                "the model's values are for {}, and would mean something else under {}",
                old.name(),
                new.name()
            );
            return Err(Error::usage(cause, "pick a --learner or --theory like the model's"));
        }
        Ok(Some(learner))
    }

    fn begin(&self, learner: &str, start: Start<'_>) -> Result<Box<dyn Online>> {
        self.settings.lend(|settings| online::begin(learner, settings, start))
    }

    /// The model's own learner, starting where it has arrived.
    fn successor(&mut self, model: &(dyn Online + 'static)) -> Result<Box<dyn Online>> {
        // A schedule is for finding a grammar. Begun again it would wreck this one, and at its end
        // it hardly moves.
        let annealed = model.typed::<Gla>().is_some_and(|gla| gla.method().schedule.count > 1);
        if annealed && self.settings.plasticity.is_none() && self.settings.schedule.is_none() {
            let plasticity = Gla::DEFAULT.schedule.at(0).plasticity;
            self.settings.plasticity = Some(plasticity.into());
            note(format!(
                "each person's gla adapts at a constant plasticity of {plasticity}; --plasticity changes it"
            ));
        }
        if self.settings.plasticity.is_some() && model.typed::<Gla>().is_some() {
            self.settings.noise.get_or_insert(model.about().noise.into());
        }
        self.settings.lend(|settings| model.successor(settings))
    }

    /// Another learner, which begins by speaking as the model does.
    fn heir(&mut self, learner: &str, model: &dyn Online) -> Result<Box<dyn Online>> {
        let (about, mut values) = (model.about(), model.values());
        if learner == "gla" {
            self.settings.theory.get_or_insert(about.theory.name().to_owned());
        }
        let weighs = matches!(about.theory, Theory::Hg | Theory::Maxent);
        self.settings.allow_negative |= weighs && values.iter().any(|&value| value < 0.0);
        let noise = self.begin(learner, Start::at(&values))?.about().noise;
        if about.theory == Theory::Ot && about.noise == 0.0 && noise > 0.0 {
            // Strata lie 1 apart, and must stand clear of the noise.
            let mut strata = vec![0; values.len()];
            ranking::strata(&values, &mut strata)?;
            values =
                strata.iter().map(|&stratum| ranking::TOP - 5.0 * noise * stratum as f32).collect();
        }
        self.begin(learner, Start::at(&values))
    }
}
