//! `rankle compare`.

use crate::arguments::{Source, choice, positive};
use crate::output::{Answer, Cell, Table, counted, note, number};
use rankle_host::analysis::maxent::statistics::{Criteria, RatioTest, ratio_test, restrict};
use rankle_host::analysis::maxent::{self, Settings};
use rankle_host::files::{self, Spread};
use rankle_host::{Dataset, Result};
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};

/// Compare sets of constraints as MaxEnt models of the same data
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Files with the same candidates and frequencies, under other constraints
    #[arg(value_name = "OTHER", required_unless_present = "without")]
    others: Vec<PathBuf>,
    /// Also fit the first file without these constraints. Each use adds a model
    #[arg(long, value_name = "NAME,...", allow_hyphen_values = true, help_heading = "Models")]
    without: Vec<String>,
    #[command(flatten, next_help_heading = "Models")]
    priors: Priors,
    /// Let weights fall below zero
    #[arg(long)]
    allow_negative: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle compare finnish.tsv --without '*Lapse' --without '*HH,*LL'
  rankle compare plain.tsv split.tsv --sigma2 100";

/// What MaxEnt weights are believed to be before the data are seen.
#[derive(Clone, Default, clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Priors {
    /// MaxEnt: the variance of the normal prior on each weight [default: 100000]
    #[arg(long, value_name = "V", value_parser = positive, allow_negative_numbers = true)]
    pub sigma2: Option<f64>,
    /// MaxEnt: a table of constraint, mean and spread, for those that have a prior of their own
    #[arg(long, value_name = "FILE")]
    priors: Option<PathBuf>,
    /// What the last column of --priors holds, if its header does not say
    #[arg(long, value_parser = choice::<Spread>(), requires = "priors")]
    #[serde(skip)]
    prior_spread: Option<Spread>,
    /// MaxEnt: the most that a weight may be
    #[arg(long, value_name = "W", value_parser = positive, allow_negative_numbers = true)]
    upper_bound: Option<f64>,
}

impl Priors {
    pub fn settings(&self, dataset: &Dataset) -> Result<Settings> {
        let usual = self.sigma2.map_or(maxent::Prior::WEAK, maxent::Prior::centred);
        let own = match &self.priors {
            Some(path) => files::read_priors(path, dataset, self.prior_spread)?,
            None => vec![None; dataset.constraints.len()],
        };
        let priors = own.into_iter().map(|prior| prior.unwrap_or(usual)).collect();
        Ok(Settings { priors, upper_bound: self.upper_bound, ..Default::default() })
    }
}

struct Model {
    name: String,
    dataset: Dataset,
    weights: Vec<f64>,
    criteria: Criteria,
}

impl Model {
    fn fit(name: String, dataset: Dataset, settings: &Settings) -> Result<Self> {
        let fit = maxent::fit(&dataset, settings)?;
        if !fit.stop.converged() {
            note(format!("for {name}, {}", fit.stop));
        }
        let criteria = Criteria::new(&dataset, fit.log_likelihood);
        Ok(Self { name, dataset, weights: fit.weights, criteria })
    }

    fn evidence(&self) -> (&Dataset, f64) {
        (&self.dataset, self.criteria.log_likelihood)
    }
}

impl Args {
    fn settings(&self, dataset: &Dataset) -> Result<Settings> {
        Ok(Settings { allow_negative: self.allow_negative, ..self.priors.settings(dataset)? })
    }

    fn model_of(&self, file: &Path) -> Result<Model> {
        let dataset = Source { file: file.into(), ..self.source.clone() }.read()?;
        let settings = self.settings(&dataset)?;
        Model::fit(file.display().to_string(), dataset, &settings)
            .map_err(|error| error.in_file(file))
    }

    fn model_without(&self, whole: &Dataset, list: &str) -> Result<Model> {
        let dropped = rankle_host::notation::constraints(list, whole)?;
        let kept: Vec<usize> =
            (0..whole.constraints.len()).filter(|c| !dropped.contains(c)).collect();
        let settings = self.settings(whole)?;
        let priors = kept.iter().map(|&constraint| settings.prior(constraint)).collect();
        Model::fit(
            format!("without {list}"),
            restrict(whole, &kept)?,
            &Settings { priors, ..settings },
        )
    }
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    args.source.refuse_grammar("compare")?;
    let files = [&args.source.file].into_iter().chain(&args.others);
    let mut models: Vec<Model> = files.map(|file| args.model_of(file)).collect::<Result<_>>()?;
    for list in &args.without {
        models.push(args.model_without(&models[0].dataset, list)?);
    }
    let mut tests = Vec::new();
    for other in &models[1..] {
        let mut pair = [&models[0], other];
        pair.sort_by_key(|model| model.criteria.parameters);
        let [smaller, larger] = pair;
        let test = ratio_test(larger.evidence(), smaller.evidence());
        tests.push((larger, smaller, test.map_err(|error| error.in_file(other.name.as_ref()))?));
    }
    describe_models(answer, &models);
    describe_tests(answer, &tests);
    Ok(())
}

fn describe_models(answer: &mut Answer, models: &[Model]) {
    let numbers = ["constraints", "log likelihood", "AIC", "AICc", "BIC"].map(Cell::right);
    let mut table = Table::new(["model".into()].into_iter().chain(numbers));
    let mut listed = Vec::new();
    for Model { name, dataset, weights, criteria } in models {
        let (aic, aicc, bic) = (criteria.aic(), criteria.aicc(), criteria.bic());
        listed.push(json!({
            "name": name, "constraints": dataset.names(), "values": weights,
            "log_likelihood": criteria.log_likelihood, "aic": aic, "aicc": aicc, "bic": bic,
        }));
        let scores = [Some(criteria.log_likelihood), Some(aic), aicc, Some(bic)];
        let scores = scores
            .map(|score| Cell::right(score.map(|score| format!("{score:.3}")).unwrap_or_default()));
        table.row(
            [name.into(), Cell::right(criteria.parameters.to_string())].into_iter().chain(scores),
        );
    }
    answer.set("models", &listed);
    answer.table(&table);
    answer.say("A lower AIC or BIC is better.");
}

fn describe_tests(answer: &mut Answer, tests: &[(&Model, &Model, Option<RatioTest>)]) {
    answer.heading("Likelihood-ratio tests");
    answer.gap();
    let mut listed = Vec::new();
    for (Model { name: larger, .. }, Model { name: smaller, .. }, test) in tests {
        let Some(RatioTest { statistic, degrees_of_freedom, p_value }) = *test else {
            answer.say(format!(
                "{larger} against {smaller}: none, since neither is a special case of the other."
            ));
            continue;
        };
        listed.push(json!({
            "larger": larger, "smaller": smaller, "statistic": statistic,
            "degrees_of_freedom": degrees_of_freedom, "p_value": p_value,
        }));
        answer.say(format!(
            "{larger} against {smaller}: χ² = {} on {} of freedom, p {}.",
            number(statistic, 3),
            counted(degrees_of_freedom, "degree", "degrees"),
            if p_value < 1e-4 { "< 0.0001".into() } else { format!("= {}", number(p_value, 4)) }
        ));
    }
    answer.set("tests", &listed);
}
