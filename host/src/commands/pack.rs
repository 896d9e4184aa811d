//! The command `pack`: tableaux or rules, and the learner that each new person starts with, as
//! bytes for a device.

use super::Values;
use crate::door::{self, Client, Outcome, Reply};
use crate::pack::{self, Language};
use crate::screen::Screen;
use rankle::grammar::ranking;
use rankle::learn::ranking::Gla;
use rankle::learn::{Choice, TrainingSet};
use rankle::store::Stored;
use rankle::{Start, Theory};
use rankle_data::choice::NameOf;
use rankle_data::dataset::StoredGrammar;
use rankle_data::files::{self, Format, Reading};
use rankle_data::message::counted;
use rankle_data::rules::{self, Compiled};
use rankle_data::{Dataset, Error, Input, Note, OutputFile, OutputPath, Result};
use rankle_learn::online::{self, Model, Online, Setting, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The gap between strata when noise is added to a strict ranking, in standard deviations of the noise. Two
/// adjacent constraints then swap in about 2 of 10,000 evaluations.
const CLEARANCE: f32 = 5.0;

/// What to put in a pack beside the tableaux.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Rules from which the device generates the candidates of any word.
    pub rules: Option<Compiled>,
    /// The snapshot whose grammar each new person starts with. Without it, they start with `values`
    /// or with the dataset's stored grammar.
    pub model: Option<Model>,
    /// A value for each constraint, in file order.
    pub values: Option<Vec<f64>>,
    /// The online learner. By default it is the model's own, if that suits a device.
    pub learner: Option<String>,
    /// Overrides for the learner's settings.
    pub settings: Settings,
}

/// A pack, and the memory that a program needs for it.
#[derive(Clone, Debug, Serialize)]
pub struct Packed {
    /// The pack's size in bytes.
    pub bytes: usize,
    /// Its learner, if it has one.
    #[serde(flatten)]
    pub learner: Option<PackedLearner>,
    /// How many constraints it has.
    pub constraints: usize,
    /// The number of tableaux in the pack.
    pub tableaux: usize,
    /// The number of candidates in the largest tableau.
    pub most_candidates: usize,
    /// Notes on the choices that were made by default.
    pub notes: Vec<Note>,
    /// The pack itself.
    #[serde(skip)]
    pub content: Vec<u8>,
}

/// The learner in a pack, and upper bounds on its memory for each person.
#[derive(Clone, Debug, Serialize)]
pub struct PackedLearner {
    /// Its name.
    pub learner: &'static str,
    /// The size of the learner in C.
    pub learner_bytes: usize,
    /// The maximum size of the learner's snapshot, in bytes.
    pub snapshot_bytes: usize,
    /// Bytes of scratch memory that suffice for every tableau of the pack, including 3 for alignment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratch_bytes: Option<usize>,
    #[serde(skip)]
    learner_words: usize,
    #[serde(skip)]
    scratch_words: Option<usize>,
    /// The Rust path of the learning method's type, such as `rankle::learn::linear::Sga`.
    #[serde(skip)]
    method: String,
}

impl PackedLearner {
    pub(crate) fn new(learner: &dyn Online, dataset: &Dataset) -> Self {
        let about = learner.about();
        let scratch_words =
            (!dataset.tableaux.is_empty()).then(|| learner.scratch_words(dataset.shape()));
        // Drop the private module: `rankle::learn::linear::sga::Sga` is public as `…::linear::Sga`.
        let mut path: Vec<&str> = about.type_name.split("::").collect();
        path.drain(3..path.len() - 1);
        Self {
            learner: about.name,
            learner_bytes: about.bytes,
            snapshot_bytes: (learner as &dyn Stored).snapshot_size(&dataset.names().as_slice()),
            scratch_bytes: scratch_words.map(|words| 4 * words + 3),
            learner_words: about.words,
            scratch_words,
            method: path.join("::"),
        }
    }
}

impl Packed {
    /// The output file, in the format that [`pack::file`] picks. C and Rust files also define the sizes.
    pub fn file(&self, file: &Path) -> OutputFile {
        let is_rust = Language::of(file) == Some(Language::Rust);
        let mut sizes = Vec::new();
        if let Some(own) = &self.learner {
            let (learner, scratch_name, scratch) = match is_rust {
                true => (("LEARNER_WORDS", own.learner_words), "SCRATCH_WORDS", own.scratch_words),
                false => (("LEARNER_BYTES", own.learner_bytes), "SCRATCH_BYTES", own.scratch_bytes),
            };
            sizes.extend([learner, ("SNAPSHOT_BYTES", own.snapshot_bytes)]);
            sizes.extend(scratch.map(|size| (scratch_name, size)));
        }
        sizes.extend([
            ("CONSTRAINTS", self.constraints),
            ("TABLEAUX", self.tableaux),
            ("MOST_CANDIDATES", self.most_candidates),
        ]);
        if !is_rust {
            return pack::file(file, &self.content, &sizes);
        }
        let method = self.learner.as_ref().map(|learner| learner.method.as_str());
        OutputFile::new(file, pack::as_rust_module(&self.content, &sizes, method))
    }
}

/// Packs `dataset`. With rules, it needs their constraints but no tableaux.
pub fn pack(dataset: &Dataset, options: &Options) -> Result<Packed> {
    options.rules.iter().try_for_each(Compiled::require_storable)?;
    if options.rules.as_ref().is_some_and(|rules| dataset.names() != rules.constraints) {
        return Err(Error::input(
            "the tableaux and the rules have different constraints",
            "leave out the tableaux: the device can generate them",
        ));
    }
    let mut notes = options.rules.as_ref().map_or(Vec::new(), |rules| rules.notes.clone());
    let learner = starting_learner(dataset, options, &mut notes)?;
    let mut sections = pack::sections(dataset, learner.as_deref())?;
    let rules = options.rules.as_ref().map(|rules| rules.bytes().to_vec());
    sections.extend(rules.map(|bytes| (rankle::generate::RULES, bytes)));
    let content = pack::of_sections(&sections)?;
    Ok(Packed {
        bytes: content.len(),
        learner: learner.map(|learner| PackedLearner::new(&*learner, dataset)),
        constraints: dataset.constraints.len(),
        tableaux: dataset.tableaux.len(),
        most_candidates: dataset.shape().parts,
        notes,
        content,
    })
}

/// All that `pack` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// The tableaux.
    #[schemars(extend("positional" = true, "needed" = "rules"))]
    file: Option<Input>,
    /// The file's format, if it is not to be recognised by its content.
    #[schemars(extend("value" = "FORMAT", "requires" = "file"))]
    format: Option<NameOf<Format>>,
    /// The grammar that each person starts with, in place of <option:model>: a file that `learn` wrote
    /// with <option:grammar-out>, or a Praat OTGrammar.
    #[schemars(extend("conflicts" = "model values"))]
    grammar: Option<Input>,
    /// Rules from which the device generates the candidates of any word. FILE is then optional.
    rules: Option<Input>,
    /// The pack. A name that ends in .h gets a C header, and one in .rs a Rust module.
    #[schemars(extend("value" = "OUT", "needed" = true, "product" = "pack"))]
    output: OutputPath,
    /// A snapshot whose grammar, learner and settings each new person starts with.
    #[schemars(extend("value" = "SNAPSHOT"))]
    model: Option<Input>,
    /// Match the constraint OLD in the snapshot to NEW in the file.
    #[schemars(extend("value" = "OLD=NEW", "requires" = "model"))]
    rename: Vec<(String, String)>,
    /// Adapt on the device with this online learner [default: the model's own, or gla if that cannot
    /// recover from a wrong example]
    #[schemars(extend("enum" = online::names()))]
    learner: Option<String>,
    /// Without a model: the value that each constraint starts from, in file order.
    #[schemars(extend("requires" = "learner", "conflicts" = "model"))]
    values: Option<Values>,
    #[serde(flatten)]
    settings: Settings,
    #[serde(flatten)]
    reading: Reading,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        client.watcher.begin("reading");
        let rules = self.rules.as_ref().map(rules::read).transpose()?;
        let (mut dataset, notes) = match &self.file {
            Some(file) => {
                let loaded = files::load(file, self.format.map(|name| name.0), &self.reading)?;
                (loaded.dataset, loaded.notes)
            }
            None => (rules.as_ref().expect("without a file there are rules").dataset(), Vec::new()),
        };
        if let Some(grammar) = &self.grammar {
            dataset.stored = Some(files::grammar::read(grammar, &dataset)?);
        }
        let options = Options {
            rules,
            model: self.model.map(|file| Model::read(&file, self.rename)).transpose()?,
            values: self.values.map(|values| values.in_order(&dataset)).transpose()?,
            learner: self.learner,
            settings: self.settings,
        };
        let packed = pack(&dataset, &options)?;
        let files = vec![packed.file(&self.output)];
        Ok(client.reply(packed, notes, files))
    }
}

impl Outcome for Packed {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        let content = match self.tableaux {
            0 => "rules".to_owned(),
            tableaux => counted(tableaux, "tableau", "tableaux"),
        };
        let (bytes, file) = (counted(self.bytes, "byte", "bytes"), screen.files[0].path.display());
        let constraints = counted(self.constraints, "constraint", "constraints");
        screen.say(format!("{file}: {bytes} with {constraints} and {content}."));
        if let Some(own) = &self.learner {
            screen.say(format!(
                "Each person's {} takes at most {} bytes, and its snapshot {}.",
                own.learner, own.learner_bytes, own.snapshot_bytes
            ));
        }
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        matches!(option, "pack" | "model").then(|| Ok(self.content.clone()))
    }
}

/// The learner that each new person gets, if the options or the file give one.
fn starting_learner(
    dataset: &Dataset,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Option<Box<dyn Online>>> {
    let Options { learner, settings, .. } = options;
    let values =
        options.values.as_ref().map(|values| online::values(values, dataset)).transpose()?;
    let model = match (&options.model, dataset.stored.clone(), values) {
        (Some(model), ..) => {
            let (model, changes) = model.resume_complete(&dataset.names())?;
            notes.extend(changes);
            model
        }
        (None, Some(stored), None) => online::gla_of(&stored)?,
        (None, Some(stored), Some(values)) if learner.as_deref().is_some_and(has_any_theory) => {
            online::gla_of(&StoredGrammar { values, ..stored })?
        }
        (None, _, values) => {
            let start = values.as_deref().map_or(Start::flat(dataset.constraints.len()), Start::at);
            return match (learner, settings.names().next().or(values.as_ref().map(|_| "values"))) {
                (Some(learner), _) => online::begin(learner, &settings.list(), start).map(Some),
                (None, None) => Ok(None),
                (None, Some(option)) => Err(Error::usage(
                    format!("without a learner, pack would ignore <option:{option}>"),
                    "give <option:model> or <option:learner>",
                )),
            };
        }
    };
    let (learner, changes) = for_device(&*model, learner.as_deref(), settings)?;
    notes.extend(changes);
    Ok(Some(learner))
}

/// The learner for a device, starting at the values of `model`. Unless `name` or `settings` say
/// otherwise, it is one that recovers from wrong examples and whose plasticity does not decay.
pub(crate) fn for_device(
    model: &dyn Online,
    name: Option<&str>,
    settings: &Settings,
) -> Result<(Box<dyn Online>, Option<Note>)> {
    let old = model.about();
    let (usual, reason) = if !old.facts.recovers {
        ("gla", "never recovers from a wrong example")
    } else if old.facts.training_set != TrainingSet::Unneeded {
        let usual = if old.theory.is_maxent() { "sga" } else { "pa1" };
        (usual, "is for a training set that is known in advance")
    } else {
        (old.name, "")
    };
    // Keep the model's own learner if the user gave a setting that it has and `usual` lacks.
    let only_for_own = |setting| online::takes(old.name, setting) && !online::takes(usual, setting);
    let usual = if settings.names().any(only_for_own) { old.name } else { usual };
    let (learner, note) = match name.unwrap_or(usual) {
        same if same == old.name => same_method(model, settings.clone())?,
        other => {
            let note = format!(
                "each person adapts with {other}, since {} {reason}; <option:learner> picks another",
                old.name
            );
            (other_method(model, other, settings.clone())?, name.is_none().then_some(note))
        }
    };
    let scale = |theory: Theory| (theory == Theory::Ot, theory.is_exponential());
    let new = learner.about().theory;
    if scale(old.theory) != scale(new) {
        let (old, new) = (old.theory.name(), new.name());
        return Err(Error::usage(
            format!("the model's values are for {old}, and would mean something else under {new}"),
            "pick a <option:learner> or <option:theory> like the model's",
        ));
    }
    Ok((learner, note.map(Note::remark)))
}

/// Whether the learner `name` learns under any theory, as the GLA does.
fn has_any_theory(name: &str) -> bool {
    online::takes(name, "theory")
}

/// A new learner with the same algorithm as `model`, starting at its values.
fn same_method(
    model: &dyn Online,
    mut settings: Settings,
) -> Result<(Box<dyn Online>, Option<String>)> {
    let mut note = None;
    if let Some(gla) = model.typed::<Gla>().filter(|_| !settings.has("schedule")) {
        let about = model.about();
        // Replace a decaying schedule: its first steps would wreck the fitted grammar, and its last
        // are too small to adapt.
        if gla.method().schedule.count > 1 && !settings.has("plasticity") {
            let plasticity = online::steady_plasticity(about.theory);
            settings.set("plasticity", Setting::Number(plasticity));
            note = Some(format!(
                "each person's gla adapts at a constant plasticity of {plasticity}; \
                 <option:plasticity> changes it"
            ));
        }
        if settings.has("plasticity") {
            settings.fill("noise", Setting::Number(about.noise.into()));
        }
    }
    Ok((model.successor(&settings.list())?, note))
}

/// The learner `name`, starting at the values of `model`. If it adds noise to a strict ranking, the
/// strata are spread out so that the ranking holds.
fn other_method(model: &dyn Online, name: &str, mut settings: Settings) -> Result<Box<dyn Online>> {
    let (about, mut values) = (model.about(), model.values());
    if has_any_theory(name) {
        settings.fill("theory", Setting::of(about.theory));
    }
    if matches!(about.theory, Theory::Hg | Theory::Maxent)
        && values.iter().any(|&value| value < 0.0)
    {
        settings.fill("allow-negative", Setting::Number(1.0));
    }
    let noise = online::begin(name, &settings.list(), Start::at(&values))?.about().noise;
    if about.theory == Theory::Ot && about.noise == 0.0 && noise > 0.0 {
        let mut strata = vec![0; values.len()];
        ranking::strata(&values, &mut strata)?;
        let value = |&stratum| ranking::TOP - CLEARANCE * noise * stratum as f32;
        values = strata.iter().map(value).collect();
    }
    online::begin(name, &settings.list(), Start::at(&values))
}
