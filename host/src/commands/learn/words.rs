//! Learning from words and heard forms, with candidates from rules, and from outputs alone.

use super::{Algorithm, Learnt, Options, Start, Trained, maxent, model_at, online, speakers};
use crate::analysis::ranking::Faithfulness;
use crate::message::counted;
use crate::online::{Online, Run};
use crate::rules::{self, Corpus, Token, outputs, syllables};
use crate::{Dataset, Error, Note, Result, Watcher, files, predict};
use rankle::generate::Syllables;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Words with at most this many candidates are listed as tableaux, which every learner can take.
const MOST_LISTED: usize = 2000;

/// How many examples are drawn unless the user says. Each costs far more than a tableau does.
const DRAWS: u64 = 20_000;

/// What makes the candidates of a word.
pub enum Candidates {
    /// The rules in this file.
    Rules(PathBuf),
    /// The syllable theory.
    Syllables,
}

/// Learns from a `file` of words and heard forms, starting from the file `grammar` if there is one.
pub fn learn_words(
    file: &Path,
    candidates: &Candidates,
    grammar: Option<&Path>,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Learnt> {
    if options.test.is_some() {
        let cause = "<option:test> reads tableaux, and cannot go with <option:rules>";
        return Err(Error::usage(cause, "write both sets of tableaux with `generate`"));
    }
    let options = &speakers::prefer_maxent(options);
    let with_grammar = |mut dataset: Dataset| -> Result<Dataset> {
        dataset.stored = grammar.map(|path| files::grammar::read(path, &dataset)).transpose()?;
        Ok(dataset)
    };
    let mut notes = Vec::new();
    let (dataset, trained) = match candidates {
        Candidates::Rules(rules) => {
            let rules = rules::read(rules)?;
            let corpus = Corpus::new(&rules, &files::read_observations(file)?)?;
            notes.extend(unproducible(&corpus)?);
            if corpus.largest().is_some_and(|(_, candidates)| candidates > MOST_LISTED as f64) {
                notes.push(Note::remark(
                    "some words have too many candidates to list, so only the heard and the likeliest forms are shown",
                ));
                // Any grammar will do for the outline from which the learner is chosen.
                let any = model_at("sga", false, &vec![1.0; corpus.constraints()])?;
                let outline = with_grammar(corpus.summary(&*any)?.0)?;
                let (dataset, trained) =
                    on_lattices(&corpus, &corpus.tokens, &outline, options, watcher)?;
                let mut learnt = Learnt::new(dataset, trained.after(notes), options, watcher)?;
                let population = |options: &Options, is_other: &dyn Fn(Option<&str>) -> bool| {
                    let mut tokens = corpus.tokens.clone();
                    tokens.retain(|token| is_other(token.speaker.as_deref()));
                    Ok(on_lattices(&corpus, &tokens, &outline, options, &|_, _| ())?.1.model)
                };
                if options.by_speaker.is_some() {
                    let attempts = corpus.attempts();
                    let gains =
                        speakers::measure(&learnt, &attempts, &population, options, watcher);
                    learnt.adapt(gains?)?;
                }
                return Ok(learnt);
            }
            let dataset = with_grammar(corpus.dataset(MOST_LISTED)?)?;
            on_tableaux(dataset, corpus.lacks_inputs.then_some(&rules.faithful), options, watcher)?
        }
        Candidates::Syllables => {
            let observations = files::read_observations(file)?;
            let (dataset, is_whole) = syllables::observed(&observations, MOST_LISTED)?;
            let lacks_inputs = observations.iter().all(|row| row.input.is_none());
            let faithful = lacks_inputs.then_some(Syllables::FAITHFUL.as_slice());
            let mut learnt = on_tableaux(with_grammar(dataset)?, faithful, options, watcher)?;
            if !is_whole && learnt.1.model.about().theory.is_maxent() {
                learnt.1.notes.push(Note::doubt(format!(
                    "long words keep only {MOST_LISTED} parses, so these probabilities are too high"
                )));
            }
            learnt
        }
    };
    let mut learnt = Learnt::new(dataset, trained.after(notes), options, watcher)?;
    speakers::adapt_on_tableaux(&mut learnt, options, watcher)?;
    Ok(learnt)
}

fn unproducible(corpus: &Corpus<'_>) -> Result<Option<Note>> {
    let rows: String = corpus.unproducible.iter().map(|row| format!("\n  {row}")).collect();
    if corpus.tokens.is_empty() {
        let mend = "give counts above 0, and edits under [gen] that make the forms";
        return Err(Error::input(format!("no form is left to learn from{rows}"), mend));
    }
    let count = counted(corpus.unproducible.len(), "form", "forms");
    let note = format!("the rules cannot produce {count}, from which nothing is learnt:{rows}");
    Ok((!rows.is_empty()).then(|| Note::doubt(note)))
}

/// Trains on tableaux. With `faithful`, or if a form may come from several inputs, the inputs have
/// to be recovered.
pub(super) fn on_tableaux(
    mut dataset: Dataset,
    faithful: Option<&[bool]>,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<(Dataset, Trained)> {
    let lacks_inputs = dataset.data.iter().any(|datum| datum.tableau().is_none());
    let by_name = lacks_inputs.then(|| Faithfulness::by_name(&dataset).0);
    let Some(faithful) = faithful.or(by_name.as_deref()) else {
        return super::train(&dataset, options, watcher).map(|trained| (dataset, trained));
    };
    let (mut options, mut notes) = (options.clone(), Vec::new());
    if options.learner.is_none()
        && options.model().is_none()
        && options.settings.names().count() == 0
    {
        notes.push(Note::remark("learning with mrcd, since only outputs are given"));
        options.learner = Some(Algorithm::Online("mrcd"));
    }
    let name = match choose(&dataset, &options, &mut notes) {
        Some(Algorithm::Online(name)) => Some(name),
        Some(_) => return super::train(&dataset, &options, watcher).map(|one| (dataset, one)),
        None => None,
    };
    if let Start::Usual = options.start {
        let theory = online::make(name, &dataset, &options)?.0.about().theory;
        let start = outputs::start(faithful, theory);
        options.start = Start::Values(start.into_iter().map(f64::from).collect());
        let names = dataset.names().into_iter().zip(faithful);
        let low: Vec<&str> = names.filter_map(|(name, &low)| low.then_some(name)).collect();
        notes.push(match low.is_empty() {
            true => Note::doubt(
                "no constraint is named like one of faithfulness; start those low with <option:values>",
            ),
            false => Note::remark(format!(
                "the inputs are recovered, starting with faithfulness low: {}",
                low.join(", ")
            )),
        });
    }
    let (mut learner, run) = begin(name, &dataset, &options, watcher, &mut notes)?;
    let began = Instant::now();
    let (training, data) = outputs::train(&mut *learner, &dataset, run)?;
    let seconds = began.elapsed().as_secs_f64();
    dataset.data = data;
    let prediction = predict::by_learner(&dataset, &*learner, None, options.seed(), watcher)?;
    let trained = Trained::new(learner, prediction, seconds).by(training, &dataset);
    Ok((dataset, trained.after(notes)))
}

/// Trains on the lattices of `tokens`, and gives tableaux that sum up the result.
fn on_lattices(
    corpus: &Corpus<'_>,
    tokens: &[Token],
    outline: &Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<(Dataset, Trained)> {
    if let (true, Some((word, _))) = (corpus.lacks_inputs, corpus.largest()) {
        let cause = format!(
            "`{word}` has more than {MOST_LISTED} candidates, too many for recovering inputs"
        );
        return Err(Error::input(cause, "add a `word` column, or set `most-edits` in the rules"));
    }
    let (mut notes, began) = (Vec::new(), Instant::now());
    let name = match choose(outline, options, &mut notes) {
        Some(Algorithm::LBFGS) => {
            let settings = maxent::settings(outline, options, &[])?;
            let fit = corpus.fit(tokens, &settings)?;
            let seconds = began.elapsed().as_secs_f64();
            let model = model_at("sga", settings.allow_negative, &fit.weights)?;
            let (dataset, prediction) = corpus.summary(&*model)?;
            let trained = Trained {
                learner: "lbfgs",
                values: fit.weights,
                objective: Some(fit.objective),
                ..Trained::new(model, prediction, seconds)
            };
            return Ok((dataset, trained.after(notes)));
        }
        Some(Algorithm::Online(name)) => Some(name),
        Some(other) => {
            let name = other.name();
            return Err(Error::usage(
                format!("{name} needs every candidate listed, and these words have too many"),
                "pick lbfgs, sga, gla or mrcd, or set `most-edits` in the rules",
            ));
        }
        None => None,
    };
    let (mut learner, run) = begin(name, outline, options, watcher, &mut notes)?;
    let training = corpus.train(&mut *learner, tokens, run)?;
    let seconds = began.elapsed().as_secs_f64();
    let (dataset, prediction) = corpus.summary(&*learner)?;
    let trained = Trained::new(learner, prediction, seconds).by(training, &dataset);
    Ok((dataset, trained.after(notes)))
}

/// The learner to make, or none to go on with the snapshot.
fn choose(dataset: &Dataset, options: &Options, notes: &mut Vec<Note>) -> Option<Algorithm> {
    let (learner, reason) = options.model().is_none().then(|| options.choose(dataset, false))?;
    notes.extend(reason);
    Some(learner)
}

fn begin<'a>(
    name: Option<&str>,
    dataset: &Dataset,
    options: &Options,
    watcher: Watcher<'a>,
    notes: &mut Vec<Note>,
) -> Result<(Box<dyn Online>, Run<'a>)> {
    let (learner, changes) = online::make(name, dataset, options)?;
    notes.extend(changes);
    let name = learner.about().name;
    online::allow(name, options, &[])?;
    Ok((learner, Run { order: online::order(name, dataset, options, DRAWS), watcher }))
}
