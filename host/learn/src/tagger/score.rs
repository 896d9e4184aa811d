//! Tagging a file, and how well that went.

use super::{Document, Sequence};
use rankle::store::Names;
use rankle::structure::chain::Tagger;
use rankle_data::{Result, Watcher};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The counts behind one label's precision and recall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelCounts {
    /// The number of tokens whose gold label is this label.
    pub gold: usize,
    /// The number of tokens that have a gold label and were predicted to have this label.
    pub predicted: usize,
    /// The number of true positives: tokens with this label as both gold and predicted.
    pub right: usize,
}

/// A tagger's accuracy on the labelled tokens of a file. A label that the tagger lacks counts as an error.
///
/// It serialises as its speed and, if any token has a label, its two accuracies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Accuracy {
    /// The counts of each of the tagger's labels.
    pub labels: Vec<LabelCounts>,
    /// The number of tokens that have a gold label.
    pub tokens: usize,
    /// The number of sequences in which every token has a gold label.
    pub sequences: usize,
    /// The number of sequences in which every predicted label is right.
    pub right_sequences: usize,
    tagged: usize,
    seconds: f64,
}

impl Accuracy {
    /// Tags each sequence of `document`, and calls `visit` with it and its predicted labels.
    pub fn measure(
        tagger: &Tagger<'_>,
        document: &Document,
        watcher: Watcher<'_>,
        visit: &mut dyn FnMut(&Sequence<'_>, &[u32]) -> Result<()>,
    ) -> Result<Self> {
        let names = tagger.labels();
        let mut accuracy =
            Self { labels: vec![LabelCounts::default(); names.count()], ..Self::default() };
        let (mut sequences, mut sequence) = (document.sequences(), Sequence::default());
        let (mut labels, mut scratch) = (Vec::new(), Vec::new());
        let is_label = |field: &str| names.find(field.as_bytes()).is_some();
        let blame = |error| document.blame(error);
        document.check_for_tagging(&is_label).map_err(blame)?;
        while sequences.read(&mut sequence, &is_label).map_err(blame)? {
            let on_line = |error: rankle_data::Error| blame(error.on_line(sequence.line));
            sequence.check_size(names.count(), 1).map_err(blame)?;
            labels.resize(sequence.labels.len(), 0);
            scratch.resize(tagger.tag_words(labels.len()), 0);
            let stopwatch = watcher.stopwatch();
            tagger
                .tag(&sequence.sentence(), &mut labels, &mut scratch)
                .map_err(|error| on_line(error.into()))?;
            accuracy.seconds += stopwatch.seconds();
            watcher.check()?;
            accuracy.count(&names, &sequence, &labels);
            visit(&sequence, &labels).map_err(on_line)?;
        }
        Ok(accuracy)
    }

    fn count(&mut self, names: &impl Names, sequence: &Sequence<'_>, labels: &[u32]) {
        let (mut labelled, mut right) = (0, 0);
        for (gold, &label) in
            sequence.labels.iter().zip(labels).filter(|(gold, _)| !gold.is_empty())
        {
            let is_right = names.name(label as usize) == gold.as_bytes();
            let gold = if is_right { Some(label as usize) } else { names.find(gold.as_bytes()) };
            gold.into_iter().for_each(|gold| self.labels[gold].gold += 1);
            self.labels[label as usize].predicted += 1;
            self.labels[label as usize].right += usize::from(is_right);
            (labelled, right) = (labelled + 1, right + usize::from(is_right));
        }
        self.tagged += labels.len();
        self.tokens += labelled;
        self.sequences += usize::from(labelled == labels.len());
        self.right_sequences += usize::from(right == labels.len());
    }

    /// Token accuracy: the fraction of the labelled tokens that were tagged correctly.
    pub fn of_tokens(&self) -> f64 {
        self.labels.iter().map(|label| label.right).sum::<usize>() as f64 / self.tokens as f64
    }

    /// Sequence accuracy: the fraction of the fully labelled sequences that were tagged without error.
    pub fn of_sequences(&self) -> f64 {
        self.right_sequences as f64 / self.sequences as f64
    }

    /// Tokens tagged per second, counting attribute lookup and decoding but not reading the file.
    pub fn tokens_per_second(&self) -> f64 {
        self.tagged as f64 / self.seconds
    }
}

impl Serialize for Accuracy {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("tokens_per_second", &self.tokens_per_second().round())?;
        if self.tokens > 0 {
            fields.serialize_entry("token_accuracy", &self.of_tokens())?;
            fields.serialize_entry("sequence_accuracy", &self.of_sequences())?;
        }
        fields.end()
    }
}
