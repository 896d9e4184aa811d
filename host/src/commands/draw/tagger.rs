//! What `tagger train` and `tagger tag` find.

use crate::commands::tagger::tag::{Tagged, Tagging};
use crate::commands::tagger::train::Training;
use crate::screen::{Screen, Table, printable};
use rankle::learn::Choice;
use rankle_data::message::counted;
use rankle_learn::tagger::Accuracy;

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
    super::objective(screen, trained.objective, trained.gap);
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

/// A line for each token: its label in each of the n best sequences, and then the marginal
/// probability of each label, after that label's entry in `prefixes`.
fn lines(prefixes: &[String], tagged: &Tagged<'_>) -> String {
    let mut text = Vec::new();
    if !tagged.n_best.is_empty() {
        let headings = tagged.n_best.iter().map(|best| format!("@{:.4}", best.probability));
        text = (Vec::from_iter(headings).join("\t") + "\n").into_bytes();
    }
    for (token, &label) in tagged.labels.iter().enumerate() {
        let best = tagged.n_best.first().map_or(label, |best| best.labels[token]);
        text.extend_from_slice(printable(best).as_bytes());
        for other in tagged.n_best.iter().skip(1) {
            text.push(b'\t');
            text.extend_from_slice(printable(other.labels[token]).as_bytes());
        }
        if let Some(marginals) = tagged.marginals.get(token) {
            for (prefix, &marginal) in prefixes.iter().zip(marginals) {
                text.extend_from_slice(prefix.as_bytes());
                text.extend_from_slice(&four_decimals(marginal));
            }
        }
        text.push(b'\n');
    }
    text.push(b'\n');
    String::from_utf8(text).expect("every piece is UTF-8")
}

/// `probability` as `{:.4}` writes it. With many labels, `format!` would take most of the run.
fn four_decimals(probability: f32) -> [u8; 6] {
    let (mut digits, mut place) = (*b"0.0000", 5);
    let mut rest = (f64::from(probability) * 1e4).round_ties_even() as u32;
    if rest >= 10_000 {
        return *b"1.0000";
    }
    while rest > 0 {
        digits[place] += (rest % 10) as u8;
        (rest, place) = (rest / 10, place - 1);
    }
    digits
}

/// The token accuracy and the sequence accuracy, in a sentence.
fn summary(accuracy: &Accuracy) -> String {
    format!(
        "Right: {} of {}, and {} of {}.",
        percent(accuracy.of_tokens()),
        counted(accuracy.tokens, "token", "tokens"),
        percent(accuracy.of_sequences()),
        counted(accuracy.sequences, "sequence", "sequences"),
    )
}

/// Draws the precision and recall of each label, if any token had a gold label.
fn draw_accuracy(screen: &mut Screen<'_>, labels: &[impl AsRef<str>], accuracy: &Accuracy) {
    if accuracy.tokens == 0 {
        return;
    }
    let mut table = Table::headed(&["label"], &["tokens", "precision", "recall"]);
    for (name, label) in labels.iter().zip(&accuracy.labels) {
        let right_of = |count| percent(label.right as f64 / count as f64);
        let numbers = [label.gold.to_string(), right_of(label.predicted), right_of(label.gold)];
        table.add(&[name.as_ref()], &numbers);
    }
    screen.spaced_table(&table);
    screen.gap();
    screen.say(summary(accuracy));
}

fn percent(share: f64) -> String {
    if share.is_nan() { "-".to_owned() } else { format!("{:.2}%", 100.0 * share) }
}
