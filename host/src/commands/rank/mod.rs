//! `rank`: a ranking or weights for a file's winners, with its constraints and candidates named.

mod export;
mod hidden;
mod result;

pub use hidden::rank_serial;
pub use rankle_learn::analysis::ranking::{Bias, Faithful};
pub use result::{
    Argument, Bounded, FewestErrors, Finding, Form, Origin, Pair, Ranked, Requirement, Wrong,
};

use super::options;
use crate::door::{self, Client, Outcome, Reply};
use crate::paper::Output;
use crate::screen::Screen;
use crate::tableaux::Plain;
use rankle::Theory;
use rankle_data::choice::{NameOf, by_name};
use rankle_data::dataset::Parse;
use rankle_data::files::Loaded;
use rankle_data::message::counted;
use rankle_data::source::Source;
use rankle_data::{Dataset, Error, Input, Note, OutputPath, Result, Watcher};
use rankle_learn::analysis::min_error::{EFFORT, min_error};
use rankle_learn::analysis::ranking::{self, Comparisons, Reason, Weighting};
use schemars::JsonSchema;
use serde::Deserialize;

/// What to look for.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Rankings that are fixed in advance: lines such as `A >> B`, or OTSoft's table.
    #[schemars(extend("heading" = "Options"))]
    pub a_priori: Option<Input>,
    /// Keep faithfulness low.
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<Bias>", extend("value" = "BIAS"))]
    pub bias: Option<Bias>,
    /// The faithfulness constraints [default: those whose names start with Ident, Max, Dep and the like]
    #[schemars(extend("format" = "names", "requires" = "bias", "conflicts" = "kinds"))]
    pub faithfulness: Option<String>,
    /// A table that gives constraints the kind M or F.
    #[schemars(extend("requires" = "bias"))]
    pub kinds: Option<Input>,
    /// Find Harmonic Grammar weights instead, or show that there are none.
    #[schemars(extend("conflicts" = "bias"))]
    pub weights: bool,
    /// Find the ranking that gets the fewest observations wrong.
    #[schemars(extend("conflicts" = "bias weights"))]
    pub min_error: bool,
    /// Show the skeletal basis: the fewest rows of W and L that say all that the data require.
    #[schemars(extend("conflicts" = "weights min-error"))]
    pub basis: bool,
    /// Write the Hasse diagram (.svg, .dot), or the basis or weights (.tex, .docx, .csv);
    /// repeat it for more.
    #[serde(rename = "output")]
    #[schemars(extend("value" = "OUT", "conflicts" = "min-error"))]
    pub outputs: Vec<OutputPath>,
}

/// What `rank` searches for.
enum Goal {
    /// A ranking that picks every winner, with each constraint as high as it can go.
    Ranking,
    /// A ranking that picks every winner, with faithfulness kept low.
    Biased(Bias, Faithful),
    /// Harmonic Grammar weights that pick every winner.
    Weights,
    /// The ranking that gets the fewest observations wrong.
    FewestErrors,
}

/// Finds the grammar that `options` ask for, or shows that there is none.
pub fn rank(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Ranked> {
    if !options.min_error
        && !dataset.has_shared_forms()
        && dataset.with_best_parses().has_hidden_structure()
    {
        return hidden::rank_parses(dataset, options, watcher);
    }
    let mut ranked = rank_known(dataset, options, watcher)?;
    if let Finding::Ranking { bounded: listed, .. } = &mut ranked.finding {
        *listed = bounded(dataset);
        if !dataset.is_listed() {
            let text = "the proofs hold of all candidates, but only a few bounded ones are listed";
            ranked.notes.push(Note::remark(text));
        }
    }
    Ok(ranked)
}

/// [`rank`] for winners that are known, without the list of bounded candidates.
fn rank_known(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Ranked> {
    let faithful =
        options::faithful(options.faithfulness.as_deref(), options.kinds.as_ref(), dataset)?;
    let goal = match options.bias {
        Some(bias) => Goal::Biased(bias, faithful.unwrap_or_default()),
        None if options.weights => Goal::Weights,
        None if options.min_error => Goal::FewestErrors,
        None => Goal::Ranking,
    };
    let a_priori =
        ranking::with_fixed(dataset, &options::a_priori(options.a_priori.as_ref(), dataset)?);
    let kinds = if options.weights { Output::OF_TABLES } else { export::OF_RANKINGS };
    let outputs = Output::of(&options.outputs, kinds)?;
    let with_basis = options.basis || export::needs_basis(&outputs);
    dataset.require_countable(if options.weights { Theory::Hg } else { Theory::Ot })?;
    let mut ranked = match &goal {
        Goal::FewestErrors => fewest_errors(dataset, &a_priori, watcher)?,
        goal => compare(dataset, goal, &a_priori, with_basis, watcher)?,
    };
    ranked.notes.extend(dataset.unobserved().map(|note| Note::doubt(note.text)));
    ranked.files =
        outputs.into_iter().map(|(path, kind)| ranked.file(path, kind)).collect::<Result<_>>()?;
    Ok(ranked)
}

/// All that `rank` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
    /// List every requirement, bounded candidate and wrong form, however many there are.
    all: bool,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        self.source.work_on_any(
            "searching",
            client.watcher,
            |Loaded { dataset, notes, .. }, serial| {
                let mut ranked = match &serial {
                    Some(serial) => rank_serial(serial, &dataset, &self.options, client.watcher),
                    None => rank(&dataset, &self.options, client.watcher),
                }?;
                let files = std::mem::take(&mut ranked.files);
                Ok(client.reply(ranked, notes, files).showing_all(self.all))
            },
        )
    }
}

impl Outcome for Ranked {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        super::draw::rank::draw(screen, self);
        screen.list_files();
    }
}

/// [`rank`] with its default options, but without the bounded candidates.
pub(super) fn prove(dataset: &Dataset, watcher: Watcher<'_>) -> Result<Ranked> {
    compare(dataset, &Goal::Ranking, &ranking::with_fixed(dataset, &[]), false, watcher)
}

/// The result for every goal but [`Goal::FewestErrors`], from the winner-loser pairs.
fn compare(
    dataset: &Dataset,
    goal: &Goal,
    a_priori: &[[u32; 2]],
    with_basis: bool,
    watcher: Watcher<'_>,
) -> Result<Ranked> {
    let dataset = &*dataset.with_best_parses();
    let comparisons = &Comparisons::new(dataset, a_priori, watcher)?;
    let mut notes = Vec::new();
    let bias = match goal {
        Goal::Biased(bias, faithful) => Some((*bias, faithful.resolve(dataset, &mut notes)?)),
        _ => None,
    };
    let ranking = comparisons.rank(bias.as_ref().map(|(bias, faithful)| (*bias, faithful)));
    if ranking.is_approximate {
        notes.push(Note::doubt(
            "the search for the fewest faithfulness constraints passed its budget, so a stratum may hold more than it must",
        ));
    }

    let (conflict, finding) = match goal {
        Goal::Weights => match comparisons.weights()? {
            Weighting::Found(weights) => {
                (Vec::new(), Finding::Weights { values: Some(weights), multipliers: None })
            }
            Weighting::Impossible(proof) => {
                let (conflict, multipliers) = proof.into_iter().unzip();
                (conflict, Finding::Weights { values: None, multipliers: Some(multipliers) })
            }
        },
        _ => {
            let required = requirements(dataset, comparisons);
            if ranking.is_consistent() && required.is_none() {
                notes.push(Note::remark(
                    "the required rankings are left out, since finding them passes its budget",
                ));
            }
            let basis = with_basis.then(|| comparisons.basis()).flatten();
            watcher.check()?;
            if with_basis && ranking.is_consistent() && basis.is_none() {
                let cause = "finding the basis passes its budget";
                return Err(Error::input(cause, "use fewer tableaux or constraints"));
            }
            let named = |one: &ranking::Argument| Argument::new(dataset, one);
            let basis = basis.map(|basis| basis.iter().map(named).collect());
            (comparisons.conflict(), Finding::Ranking { required, basis, bounded: Vec::new() })
        }
    };
    notes.extend(doubts(dataset, comparisons));
    Ok(Ranked {
        constraints: dataset.names().into_iter().map(String::from).collect(),
        consistent: Some(conflict.is_empty()),
        strata: ranking.strata.iter().map(|stratum| dataset.names_of(stratum)).collect(),
        unplaced: dataset.names_of(&ranking.unplaced),
        conflict: pairs(dataset, comparisons, &conflict),
        finding,
        ties: forms(dataset, &comparisons.ties),
        outnumbered: forms(dataset, &comparisons.outnumbered),
        to_pick: to_pick(comparisons),
        parses: Vec::new(),
        derivations: Vec::new(),
        notes,
        files: Vec::new(),
    })
}

fn fewest_errors(dataset: &Dataset, a_priori: &[[u32; 2]], watcher: Watcher<'_>) -> Result<Ranked> {
    let best = min_error(dataset, a_priori, EFFORT, watcher)?;
    let heard = |datum: usize| {
        let parse = dataset.data[datum].parses[0];
        Form { output: dataset.candidate(parse).heard().into(), ..Form::new(dataset, parse) }
    };
    let wrong =
        |&datum: &usize| Wrong { form: heard(datum), frequency: dataset.data[datum].frequency };
    let mut notes = Vec::new();
    if !best.is_exact() {
        notes.push(Note::doubt("the search passed its budget, so another ranking may err less"));
    }
    let tied = best.tied.iter().map(|&datum| heard(datum));
    notes.extend(doubt(tied, "counted as right, though tied with a rival that has the same marks"));
    // `Comparisons::new` refuses overt forms with several parses. No conflict is shown then.
    let best_parses = dataset.with_best_parses();
    let comparisons = Comparisons::new(&best_parses, a_priori, watcher).ok();
    Ok(Ranked {
        constraints: dataset.names().into_iter().map(String::from).collect(),
        consistent: (best.errors == 0.0 || best.lower_bound > 0.0).then_some(best.errors == 0.0),
        strata: best.strata.iter().map(|stratum| dataset.names_of(stratum)).collect(),
        conflict: comparisons.as_ref().map_or(vec![], |all| pairs(dataset, all, &all.conflict())),
        finding: Finding::FewestErrors(FewestErrors {
            errors: Plain(best.errors),
            lower_bound: Plain(best.lower_bound),
            total: Plain(dataset.data.iter().map(|datum| datum.frequency).sum()),
            exact: best.is_exact(),
            wrong: best.wrong.iter().map(wrong).collect(),
        }),
        ties: comparisons.map_or(vec![], |all| forms(dataset, &all.ties)),
        unplaced: Vec::new(),
        outnumbered: Vec::new(),
        to_pick: "every observed form",
        parses: Vec::new(),
        derivations: Vec::new(),
        notes,
        files: Vec::new(),
    })
}

fn requirements(dataset: &Dataset, comparisons: &Comparisons<'_>) -> Option<Vec<Requirement>> {
    let named = |ranking::Requirement { above, below, proof }| Requirement {
        above: dataset.names_of(&above),
        below: dataset.constraints[below].name.clone(),
        proof: pairs(dataset, comparisons, &proof),
        indices: (above, below),
    };
    Some(comparisons.requirements()?.into_iter().map(named).collect())
}

fn bounded(dataset: &Dataset) -> Vec<Bounded> {
    let named = |ranking::Bounded { loser, by }| Bounded {
        form: Form::new(dataset, loser),
        by: by.map(|candidate| dataset.candidate(Parse { candidate, ..loser }).output.clone()),
    };
    ranking::bounded(dataset).into_iter().map(named).collect()
}

fn forms(dataset: &Dataset, parses: &[Parse]) -> Vec<Form> {
    parses.iter().map(|&parse| Form::new(dataset, parse)).collect()
}

fn pairs(dataset: &Dataset, comparisons: &Comparisons<'_>, reasons: &[Reason]) -> Vec<Pair> {
    reasons.iter().map(|&reason| Pair::new(dataset, &comparisons.tableaux, reason)).collect()
}

/// The phrase for [`Ranked::to_pick`]: which forms count as winners.
fn to_pick(comparisons: &Comparisons<'_>) -> &'static str {
    match (comparisons.outnumbered.is_empty(), comparisons.as_frequent.is_empty()) {
        (true, _) if comparisons.winners.len() < comparisons.tableaux.len() => {
            "the winner of each tableau that has one"
        }
        (true, _) => "every winner",
        (false, true) => "the most frequent form of every input",
        (false, false) => "the most frequent form of every input (the first, if several are)",
    }
}

/// Warnings about candidates that tie with a winner, and about observed ones that count as losers.
fn doubts(dataset: &Dataset, comparisons: &Comparisons<'_>) -> impl Iterator<Item = Note> {
    let Comparisons { ties, outnumbered, as_frequent, .. } = comparisons;
    let rarer = outnumbered.iter().filter(|parse| as_frequent.binary_search(parse).is_err());
    let form = |parse: &Parse| Form::new(dataset, *parse);
    [
        doubt(ties.iter().map(form), "with a winner's own marks, which no grammar can exclude"),
        doubt(rarer.map(form), "observed less often than a rival, and counted as losing"),
        doubt(
            as_frequent.iter().map(form),
            "observed as often as a rival, and counted as losing only for coming later",
        ),
    ]
    .into_iter()
    .flatten()
}

/// A warning of the form "N candidates `what`; the first is …", or `None` if there are no `forms`.
fn doubt(mut forms: impl Iterator<Item = Form>, what: &str) -> Option<Note> {
    let Form { input, output } = forms.next()?;
    let count = counted(1 + forms.count(), "candidate", "candidates");
    Some(Note::doubt(format!("{count} {what}; the first is {output}, from {input}")))
}
