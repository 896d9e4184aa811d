//! Learning from words and heard forms, with candidates from rules, and from outputs alone.

use super::{Learnt, Trained, likelihood, model_at, online, speakers};
use crate::output::{counted, note, with_progress};
use rankle::Theory;
use rankle::generate::Syllables;
use rankle_host::analysis::ranking::Faithfulness;
use rankle_host::fit::Fit;
use rankle_host::online::{Drill, Online, Order, Training};
use rankle_host::predict::{self, Prediction};
use rankle_host::rules::{self, Compiled, Corpus, Token, outputs, syllables};
use rankle_host::{Dataset, Error, Result, files};
use std::path::PathBuf;
use std::time::Instant;

/// Words with at most this many candidates are listed as tableaux, which every learner can take.
const MOST_LISTED: usize = 2000;

/// How many examples are drawn unless the user says. Each costs far more than a tableau does.
const DRAWS: u64 = 20_000;

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "words")]
#[serde(rename_all = "kebab-case")]
pub struct Args {
    /// Make the candidates by these rules. FILE then has only the columns `word`, `heard` and `count`
    #[arg(long, value_name = "RULES", conflicts_with_all = ["observed", "format"], help_heading = "Input")]
    #[serde(skip)]
    pub rules: Option<PathBuf>,
    /// Make the candidates by the syllable theory. FILE then has `heard` forms such as CV.CVC, and
    /// optionally `word` and `count`
    #[arg(long, conflicts_with_all = ["rules", "observed", "format"], help_heading = "Input")]
    #[serde(skip)]
    pub syllables: bool,
}

/// Learns, if the candidates come from rules or the data from a file that may lack the inputs.
pub fn learn(args: &mut super::Args) -> Result<Option<Learnt>> {
    speakers::prefer_maxent(args);
    let (dataset, trained) = if let Some(rules) = read_rules(args)? {
        let corpus = read_corpus(args, &rules)?;
        report_unproducible(args, &corpus)?;
        if is_listed(&corpus) {
            let dataset = with_grammar(args, corpus.dataset(MOST_LISTED)?)?;
            on_tableaux(args, dataset, corpus.lacks_inputs.then_some(&rules.faithful))?
        } else {
            note(
                "some words have too many candidates to list, so only the heard and the likeliest forms are shown",
            );
            on_lattices(args, &corpus, &corpus.tokens)?
        }
    } else if args.words.syllables {
        let observations = files::read_observations(&args.source.file)?;
        let (dataset, is_whole) = syllables::observed(&observations, MOST_LISTED)
            .map_err(|error| error.in_file(&args.source.file))?;
        let lacks_inputs = observations.iter().all(|row| row.input.is_none());
        let dataset = with_grammar(args, dataset)?;
        let learnt = on_tableaux(args, dataset, lacks_inputs.then_some(&Syllables::FAITHFUL))?;
        if !is_whole && learnt.1.model.about().theory.is_maxent() {
            note(format!(
                "long words keep only {MOST_LISTED} parses, so these probabilities are too high"
            ));
        }
        learnt
    } else if args.source.observed.is_some() {
        let dataset = args.source.read()?;
        let lacks_inputs = dataset.data.iter().any(|datum| datum.tableau().is_none());
        let Faithfulness(faithful) = Faithfulness::by_name(&dataset);
        on_tableaux(args, dataset, lacks_inputs.then_some(&faithful))?
    } else {
        return Ok(None);
    };
    Ok(Some(Learnt {
        fit: Fit::new(&dataset, &trained.prediction.probabilities),
        dataset,
        trained,
    }))
}

pub fn read_rules(args: &super::Args) -> Result<Option<Compiled>> {
    args.words.rules.as_deref().map(rules::read).transpose()
}

pub fn read_corpus<'a>(args: &super::Args, rules: &'a Compiled) -> Result<Corpus<'a>> {
    let file = &args.source.file;
    Corpus::new(rules, &files::read_observations(file)?).map_err(|error| error.in_file(file))
}

/// Whether the corpus is learnt as tableaux.
pub fn is_listed(corpus: &Corpus<'_>) -> bool {
    corpus.largest().is_none_or(|(_, candidates)| candidates <= MOST_LISTED as f64)
}

fn report_unproducible(args: &super::Args, corpus: &Corpus<'_>) -> Result<()> {
    if !corpus.unproducible.is_empty() {
        let rows: String = corpus.unproducible.iter().map(|row| format!("\n  {row}")).collect();
        let count = counted(corpus.unproducible.len(), "form", "forms");
        note(format!("the rules cannot produce {count}, from which nothing is learnt:{rows}"));
    }
    if corpus.tokens.is_empty() {
        let mend = "give counts above 0, and edits under [gen] that make the forms";
        return Err(Error::input("no form is left to learn from", mend).in_file(&args.source.file));
    }
    Ok(())
}

/// Reads `--grammar`.
fn with_grammar(args: &super::Args, mut dataset: Dataset) -> Result<Dataset> {
    let stored = args.source.grammar.as_ref().map(|path| files::grammar::read(path, &dataset));
    dataset.stored = stored.transpose()?;
    Ok(dataset)
}

/// Trains on tableaux. With `faithful`, the inputs are unknown and have to be recovered.
fn on_tableaux(
    args: &mut super::Args,
    mut dataset: Dataset,
    faithful: Option<&[bool]>,
) -> Result<(Dataset, Trained)> {
    let Some(faithful) = faithful else {
        return super::train(args, &dataset).map(|trained| (dataset, trained));
    };
    if args.learner.is_none() && args.model.is_none() && args.settings.first_name().is_none() {
        note("learning with mrcd, since only outputs are given");
        args.learner = Some("mrcd".into());
    }
    let name = name(args, &dataset);
    if name.as_deref().is_some_and(|name| super::BATCH.contains(&name)) {
        args.learner = name;
        return super::train(args, &dataset).map(|trained| (dataset, trained));
    }
    if args.values.is_none() && args.model.is_none() {
        let theory = online::make(&mut args.clone(), name.as_deref(), &dataset)?.about().theory;
        args.values = Some(outputs::start(faithful, theory).into_iter().map(f64::from).collect());
        let low: Vec<&str> = dataset
            .names()
            .into_iter()
            .zip(faithful)
            .filter_map(|(name, &low)| low.then_some(name))
            .collect();
        note(match low.is_empty() {
            true => {
                "no constraint is named like one of faithfulness; start those low with --values"
                    .into()
            }
            false => format!(
                "the inputs are recovered, starting with faithfulness low: {}",
                low.join(", ")
            ),
        });
    }
    let (mut learner, order) = begin(args, name.as_deref(), &dataset)?;
    let (began, seed) = (Instant::now(), args.seed());
    let (training, data) = with_progress("learning", |watcher| {
        outputs::train(&mut *learner, &dataset, Drill { order, watcher })
    })?;
    let seconds = began.elapsed().as_secs_f64();
    dataset.data = data;
    let prediction = predict::by_learner(&dataset, &*learner, None, seed, &|_, _| {})?;
    Ok((dataset, finished(learner, training, prediction, seconds)))
}

/// Trains on the lattices of `tokens`, and gives tableaux that sum up the result.
pub fn on_lattices(
    args: &mut super::Args,
    corpus: &Corpus<'_>,
    tokens: &[Token],
) -> Result<(Dataset, Trained)> {
    if let (true, Some((word, _))) = (corpus.lacks_inputs, corpus.largest()) {
        let cause = format!(
            "`{word}` has more than {MOST_LISTED} candidates, too many for recovering inputs"
        );
        return Err(Error::input(cause, "add a `word` column, or set `most-edits` in the rules"));
    }
    // Any grammar will do for the outline from which the learner is chosen.
    let outline = with_grammar(
        args,
        corpus.summary(&*model_at("sga", &[], &vec![1.0; corpus.constraints()])?)?.0,
    )?;
    let (name, began) = (name(args, &outline), Instant::now());
    if name.as_deref() == Some("lbfgs") {
        args.take_theory("lbfgs", Theory::Maxent)?;
        let settings = likelihood::take_settings(args, &outline)?;
        args.finish("lbfgs")?;
        let fit = corpus.fit(tokens, &settings)?;
        let (seconds, model) =
            (began.elapsed().as_secs_f64(), likelihood::model(&settings, &fit.weights)?);
        let (dataset, prediction) = corpus.summary(&*model)?;
        let trained = finished(model, Training::default(), prediction, seconds);
        let learner = "lbfgs".to_owned();
        return Ok((
            dataset,
            Trained { learner, values: fit.weights, objective: Some(fit.objective), ..trained },
        ));
    }
    if let Some(name) = name.as_deref().filter(|name| super::BATCH.contains(name)) {
        let cause = format!("{name} needs every candidate listed, and these words have too many");
        return Err(Error::usage(
            cause,
            "pick lbfgs, sga, gla or mrcd, or set `most-edits` in the rules",
        ));
    }
    let (mut learner, order) = begin(args, name.as_deref(), &outline)?;
    let training = with_progress("learning", |watcher| {
        corpus.train(&mut *learner, tokens, Drill { order, watcher })
    })?;
    let seconds = began.elapsed().as_secs_f64();
    let (dataset, prediction) = corpus.summary(&*learner)?;
    Ok((dataset, finished(learner, training, prediction, seconds)))
}

/// The learner to make, or none to go on with `--model`. `--grammar` becomes its start.
fn name(args: &mut super::Args, dataset: &Dataset) -> Option<String> {
    if let (Some(_), None, Some(stored)) = (&args.source.grammar, &args.values, &dataset.stored) {
        args.values = Some(stored.values.iter().map(|&value| value.into()).collect());
    }
    args.model.is_none().then(|| args.choose(dataset))
}

fn begin(
    args: &mut super::Args,
    name: Option<&str>,
    dataset: &Dataset,
) -> Result<(Box<dyn Online>, Order)> {
    let stages = args.settings.schedule.as_ref();
    let scheduled = stages.map(|stages| stages.0.iter().map(|stage| u64::from(stage.data)).sum());
    let is_open = scheduled.or(args.data).is_none();
    let learner = online::make(args, name, dataset)?;
    let order = match online::take_order(args, learner.about().name, scheduled, dataset) {
        Order::Drawn(_) if is_open => Order::Drawn(DRAWS.max(10 * dataset.data.len() as u64)),
        order => order,
    };
    args.finish(learner.about().name)?;
    Ok((learner, order))
}

fn finished(
    model: Box<dyn Online>,
    training: Training,
    prediction: Prediction,
    seconds: f64,
) -> Trained {
    let learner = model.about().name.to_owned();
    if training.gave_up || training.contradictions > 0 {
        note(format!("{learner} found no ranking that fits all the data"));
    }
    let values = model.values().into_iter().map(predict::widen).collect();
    Trained {
        learner,
        model,
        values,
        prediction,
        curve: training.curve,
        objective: None,
        gap: None,
        seconds,
    }
}
