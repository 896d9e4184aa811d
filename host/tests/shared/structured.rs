//! Every trainer against the proven minima of `structured/optima.json`.
//!
//! Entries that take longer than seconds are left out.

use crate::shared;
use rankle::learn::Choice;
use rankle::structure::Loss;
use rankle_host::algorithm::Algorithm;
use rankle_host::batch::{CostTable, Trainer};
use rankle_host::online::Setting;
use rankle_host::tagger::{Corpus, Document, Pairs, Recipe, train};

/// Trains on each entry for one of `losses` whose file is one of `files`.
fn reaches(learner: &str, trainer: Option<Trainer>, losses: &[Loss], files: &[&str], within: f64) {
    let optima = std::fs::read(shared("structured/optima.json")).unwrap();
    let mut tried = 0;
    for entry in serde_json::from_slice::<Vec<serde_json::Value>>(&optima).unwrap() {
        let (file, loss) =
            (entry["data"].as_str().unwrap(), entry["loss"].as_str().and_then(Loss::named));
        if !losses.contains(&loss.unwrap()) || !files.iter().any(|name| file.contains(name)) {
            continue;
        }
        let document =
            Document::read(&shared("structured").join(file).into(), &Default::default()).unwrap();
        let corpus = Corpus::new(&document, &|_, _| {}).unwrap();
        let table = entry["cost"].as_str().filter(|&cost| cost != "hamming");
        let table =
            table.map(|path| CostTable::read(&shared("structured").join(path).into()).unwrap());
        let costs = table.map(|table| table.matrix(&corpus.labels()).unwrap());
        let algorithm =
            trainer.map_or_else(|| Algorithm::named(learner).unwrap(), Algorithm::Batch);
        let mut recipe = Recipe {
            pairs: Pairs::All,
            costs: costs.as_deref(),
            seed: 1,
            ..Recipe::new(algorithm)
        };
        recipe.settings.set("loss", Setting::of(loss.unwrap()));
        recipe.settings.set("c", Setting::Number(entry["C"].as_f64().unwrap()));
        let trained = train(&corpus, &recipe, &|_, _| {}).unwrap();

        // The minimum lies between these two, which are rounded to eight decimals.
        let low = entry["J"].as_f64().unwrap() - 1e-8;
        let high = low + entry["gap"].as_f64().unwrap() + 2e-8;
        let (objective, gap) = (trained.objective.unwrap(), trained.gap);
        let case = format!("{learner} reached {objective} with a gap of {gap:?} on {entry}");
        assert_eq!(trained.weights as u64, entry["weights"]);
        assert!(low <= objective && objective <= low * (1.0 + within), "{case}");
        assert!(gap.is_none_or(|gap| objective - gap <= high), "{case}");
        assert_eq!(trained.stopped_short, None, "{case}");
        tried += 1;
    }
    assert!(tried > 0);
}

#[test]
fn each_batch_trainer_reaches_the_optima() {
    for &(name, trainer) in Trainer::NAMES {
        let within = if matches!(name, "lbfgs" | "cutting-plane" | "smo") { 1e-4 } else { 1e-2 };
        reaches(name, Some(trainer), trainer.losses(), &["iris", "digits", "stress100"], within);
    }
    reaches("lbfgs", Some(Trainer::Lbfgs), &[Loss::Log], &["stress2k"], 1e-4);
}

#[test]
fn the_online_learners_reach_the_optima() {
    let files = ["iris", "stress100"];
    reaches("eg", None, &[Loss::Margin, Loss::Log], &files, 1e-2);
    reaches("subgradient", None, &[Loss::Margin, Loss::Slack, Loss::Log], &files, 1e-2);
}
