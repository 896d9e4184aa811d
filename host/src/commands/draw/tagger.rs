//! What `tagger train` and `tagger tag` find.

use crate::commands::tagger::tag::{Tagged, Tagging};
use crate::commands::tagger::train::Training;
use crate::screen::{Cell, Screen, Table};
use rankle::learn::Choice;
use rankle_data::message::{counted, number};
use rankle_learn::tagger::Accuracy;
use std::borrow::Cow;

pub(in crate::commands) fn training(screen: &mut Screen<'_>, result: &Training) {
    let Training { learner, trained, seconds, .. } = result;
    let loss = result.loss.map_or(String::new(), |loss| format!(" on the {} loss", loss.name()));
    let epochs = counted(trained.epochs, "epoch", "epochs");
    screen.heading(format!("{learner}{loss}: {epochs} in {seconds:.2} s"));
    screen.say(format!(
        "{}, {}, {} and {}.",
        counted(result.sequences, "sequence", "sequences"),
        counted(result.tokens, "token", "tokens"),
        counted(result.labels.len(), "label", "labels"),
        counted(trained.weights, "weight", "weights"),
    ));
    if let Some(mistakes) = trained.mistakes {
        screen.say(format!("{} in the last epoch.", counted(mistakes, "mistake", "mistakes")));
    }
    if let Some(objective) = trained.objective {
        let gap = trained.gap.map(|gap| format!(", at most {gap:.2e} above its minimum"));
        screen.say(format!("Objective {}{}.", number(objective, 4), gap.unwrap_or_default()));
    }
    for file in screen.files {
        let (kept, bytes) =
            (counted(trained.kept, "weight", "weights"), counted(result.bytes, "byte", "bytes"));
        screen.say(format!("{}: {kept} in {bytes}.", file.path.display()));
    }
    result.test.iter().for_each(|test| draw_accuracy(screen, &result.labels, test));
}

pub(in crate::commands) fn tagging(
    screen: &mut Screen<'_>,
    Tagging { labels, sequences, accuracy, .. }: &Tagging<'_>,
) {
    let Some(sequences) = sequences else { return draw_accuracy(screen, labels, accuracy) };
    let prefixes: Vec<String> =
        labels.iter().map(|name| format!("\t{}:", printable(name))).collect();
    sequences.iter().for_each(|tagged| screen.verbatim(&lines(&prefixes, tagged)));
    if accuracy.tokens > 0 {
        screen.asides.push(summary(accuracy));
    }
}

/// A line for each token, with a column for each of the n best, and then each marginal after its prefix.
fn lines(prefixes: &[String], tagged: &Tagged<'_>) -> String {
    let mut text = String::new();
    if !tagged.n_best.is_empty() {
        let chances = tagged.n_best.iter().map(|best| format!("@{:.4}", best.probability));
        text = chances.collect::<Vec<_>>().join("\t") + "\n";
    }
    for (token, &label) in tagged.labels.iter().enumerate() {
        text += &printable(tagged.n_best.first().map_or(label, |best| best.labels[token]));
        for other in tagged.n_best.iter().skip(1) {
            text.extend(["\t", &printable(other.labels[token])]);
        }
        for (prefix, &share) in
            prefixes.iter().zip(tagged.marginals.get(token).into_iter().flatten())
        {
            text += prefix;
            // This is `{:.4}`, which among many labels would take most of the run.
            let parts = (f64::from(share) * 1e4).round_ties_even() as u32;
            let digit = |unit: u32| char::from(b'0' + (parts / unit % 10) as u8);
            text.extend([digit(10_000), '.', digit(1000), digit(100), digit(10), digit(1)]);
        }
        text.push('\n');
    }
    text + "\n"
}

fn printable(name: &str) -> Cow<'_, str> {
    if name.contains(char::is_control) {
        name.replace(char::is_control, " ").into()
    } else {
        name.into()
    }
}

/// How a tagger fared, in a sentence.
fn summary(accuracy: &Accuracy) -> String {
    format!(
        "Right: {} of {}, and {} of {}.",
        percent(accuracy.of_tokens()),
        counted(accuracy.tokens, "token", "tokens"),
        percent(accuracy.of_sequences()),
        counted(accuracy.sequences, "sequence", "sequences"),
    )
}

/// Tells how a tagger fared, label by label, if any token had one.
fn draw_accuracy(screen: &mut Screen<'_>, labels: &[impl AsRef<str>], accuracy: &Accuracy) {
    if accuracy.tokens == 0 {
        return;
    }
    let numbers = ["tokens", "precision", "recall"].map(Cell::right);
    let mut table = Table::new(["label".into()].into_iter().chain(numbers));
    for (name, label) in labels.iter().zip(&accuracy.labels) {
        let right_of = |count| percent(label.right as f64 / count as f64);
        let numbers = [label.gold.to_string(), right_of(label.predicted), right_of(label.gold)];
        table.row([name.as_ref().into()].into_iter().chain(numbers.map(Cell::right)));
    }
    screen.gap();
    screen.table(&table);
    screen.gap();
    screen.say(summary(accuracy));
}

fn percent(share: f64) -> String {
    if share.is_nan() { "-".to_owned() } else { format!("{:.2}%", 100.0 * share) }
}
