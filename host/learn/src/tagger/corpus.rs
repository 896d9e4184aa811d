//! A training file, with its names turned into numbers.

use super::document::is_quoted;
use super::saved::Saved;
use super::{Document, MOST_LABELS, Sequence};
use rankle::memory::prefetch;
use rankle::structure::chain::Tokens;
use rankle_data::{Error, Note, Result, Watcher, text};

/// Common headings of a label column, used to detect a header row.
const HEADINGS: [&str; 8] = ["label", "labels", "tag", "tags", "class", "chunk", "ner", "upos"];

type Vocabulary = indexmap::IndexSet<Box<str>, foldhash::fast::RandomState>;

/// Labelled sequences. Labels and attributes are numbered in the order in which they first occur.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    pub(super) labels: Vocabulary,
    pub(super) names: Vocabulary,
    /// The offset in `attributes` of each token, and then the total length.
    pub(super) starts: Vec<u32>,
    attributes: Vec<u32>,
    /// The value of each entry of `attributes`. Empty if all values are 1.
    pub(super) values: Vec<f64>,
    /// The label of each token.
    pub(super) tags: Vec<u32>,
    pub(super) spans: Vec<Span>,
    /// The saved tagger that training continues from, if any.
    pub(super) saved: Option<Saved>,
}

/// One sequence of a corpus.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub first_token: u32,
    /// The offset of its gold output among those of all sequences. An output of n tokens has 2n − 1 parts.
    pub first_gold: u32,
    pub length: u32,
    pub line: u32,
    pub weight: f64,
}

impl Corpus {
    /// Reads a training file.
    pub fn new(document: &Document, watcher: Watcher<'_>) -> Result<Self> {
        Self::read(document, watcher).map_err(|error| document.blame(error))
    }

    fn read(document: &Document, watcher: Watcher<'_>) -> Result<Self> {
        document.check_for_training()?;
        let (mut sequences, mut sequence) = (document.sequences(), Sequence::default());
        let mut corpus = Self { starts: vec![0], ..Self::default() };
        let mut labels = Vec::new();
        while sequences.read(&mut sequence, &|field| corpus.labels.contains(field))? {
            watcher.check()?;
            corpus.push(&sequence, &mut labels).map_err(|error| error.on_line(sequence.line))?;
        }
        if !corpus.spans.iter().any(|span| span.weight > 0.0) {
            return Err(Error::input("there is no sequence to learn from", "give some a weight"));
        }
        corpus.refuse_titles(&labels)?;
        corpus.tags = labels;
        corpus.check_size()?;
        Ok(corpus)
    }

    pub(super) fn check_size(&self) -> Result<()> {
        let check = |span: &Span| {
            super::check_states(span.line as usize, span.length as usize, self.labels.len(), 1)
        };
        self.spans.iter().try_for_each(check)
    }

    fn push(&mut self, sequence: &Sequence<'_>, labels: &mut Vec<u32>) -> Result<()> {
        if let Some(token) = sequence.labels.iter().position(|label| label.is_empty()) {
            let cause = format!("token {} of this sequence has no label", token + 1);
            return Err(Error::input(cause, "give each line its label"));
        }
        self.spans.push(Span {
            first_token: labels.len() as u32,
            first_gold: (2 * labels.len() - self.spans.len()) as u32,
            length: sequence.labels.len() as u32,
            line: sequence.line as u32,
            weight: sequence.weight,
        });
        let before = self.attributes.len();
        labels.extend(sequence.labels.iter().map(|label| number(&mut self.labels, label)));
        self.starts.extend(sequence.starts[1..].iter().map(|start| before as u32 + start));
        self.attributes.extend(sequence.names.iter().map(|name| number(&mut self.names, name)));
        if !(sequence.values.is_empty() && self.values.is_empty()) {
            self.values.resize(before, 1.0);
            self.values.extend(&sequence.values);
            self.values.resize(self.attributes.len(), 1.0);
        }
        if self.labels.len() > MOST_LABELS {
            let cause = format!("there are more than {MOST_LABELS} labels, which is the limit");
            let mend = "put the label first on each line, or give its <option:label-column>";
            return Err(Error::input(cause, mend));
        }
        Ok(())
    }

    /// Refuses a first row of headings, and a title or a note: a token without attributes whose
    /// label no other token has.
    fn refuse_titles(&self, labels: &[u32]) -> Result<()> {
        // In a file of no more tokens than this any label may be rare, so only the first token is
        // checked.
        const FEW: usize = 20;
        let mut counts = vec![0; self.labels.len()];
        labels.iter().for_each(|&label| counts[label as usize] += 1);
        if counts[0] == 1 && HEADINGS.contains(&self.labels[0].to_lowercase().as_str()) {
            let error =
                Error::input("this looks like a row of headings", "delete it: the format has none");
            return Err(error.on_line(self.spans[0].line as usize));
        }
        let is_lone = |&token: &usize| {
            counts[labels[token] as usize] == 1 && self.starts[token] == self.starts[token + 1]
        };
        let suspects =
            if labels.len() > FEW { labels.len() } else { usize::from(!self.names.is_empty()) };
        let Some(token) = (0..suspects).find(is_lone) else { return Ok(()) };
        let span =
            self.spans[self.spans.partition_point(|span| span.first_token as usize <= token) - 1];
        let label = text::quoted(&self.labels[labels[token] as usize]);
        let cause = format!("{label} has no attributes and is a label nowhere else");
        let error =
            Error::input(cause, "delete it if it is a title or a note, or give it an attribute");
        Err(error.on_line(span.line as usize + token - span.first_token as usize))
    }

    /// Warnings about names that an editor or a spreadsheet seems to have changed. The names are
    /// not corrected, since a device matches them byte for byte.
    pub fn doubts(&self) -> Vec<Note> {
        let names = || self.labels.iter().chain(&self.names);
        let padded =
            names().find(|name| name.trim().len() < name.len() && self.names.contains(name.trim()));
        let quoted =
            names().find(|name| is_quoted(name) && (name.contains(',') || name.contains("\"\"")));
        let doubts = [
            (padded, "also occurs without the spaces around it, and the two count as different"),
            (quoted, "keeps its quotes; if a spreadsheet added them, save the file without"),
        ];
        let doubt = |name, text| Note::doubt(format!("the name {} {text}", text::quoted(name)));
        doubts.into_iter().filter_map(|(name, text)| Some(doubt(name?, text))).collect()
    }

    /// The names of the labels.
    pub fn labels(&self) -> Vec<&str> {
        self.labels.iter().map(AsRef::as_ref).collect()
    }

    /// How many sequences there are.
    pub fn sequences(&self) -> usize {
        self.spans.len()
    }

    /// How many tokens there are.
    pub fn tokens(&self) -> usize {
        self.starts.len() - 1
    }

    /// The total number of attribute occurrences over all tokens.
    pub(super) fn occurrences(&self) -> usize {
        self.attributes.len()
    }

    /// The attributes of a sequence. `values` parallels the corpus's `values`, in the caller's
    /// precision.
    #[inline(always)]
    pub(super) fn tokens_of<'a, R>(&'a self, span: &Span, values: &'a [R]) -> Tokens<'a, R> {
        let starts = &self.starts[span.first_token as usize..][..=span.length as usize];
        Tokens { starts, attributes: &self.attributes, values }
    }

    /// The label of each token of a sequence.
    #[inline(always)]
    pub(super) fn tags(&self, span: &Span) -> &[u32] {
        &self.tags[span.first_token as usize..][..span.length as usize]
    }

    #[inline]
    pub(super) fn attributes_at(&self, token: usize) -> &[u32] {
        &self.attributes[self.starts[token] as usize..self.starts[token + 1] as usize]
    }

    /// The attributes of a token, each with its value.
    #[inline]
    pub(super) fn valued_at(&self, token: usize) -> impl Iterator<Item = (usize, f64)> {
        let value = |at| self.values.get(at).copied().unwrap_or(1.0);
        let attributes = self.attributes_at(token).iter().map(|&attribute| attribute as usize);
        attributes.zip((self.starts[token] as usize..).map(value))
    }

    /// Starts to bring the attributes of a sequence into the cache.
    #[inline(always)]
    pub(super) fn prefetch(&self, span: &Span) {
        let [start, end] = [0, span.length].map(|at| self.starts[(span.first_token + at) as usize]);
        // Prefetch at most 16 cache lines. The hardware prefetcher takes over after that.
        for line in start / 16..(end / 16 + 1).min(start / 16 + 16) {
            prefetch(&self.attributes, 16 * line as usize);
        }
    }
}

/// The index of `name` in `vocabulary`, to which it is added if it is new.
pub(super) fn number(vocabulary: &mut Vocabulary, name: &str) -> u32 {
    vocabulary.get_index_of(name).unwrap_or_else(|| vocabulary.insert_full(name.into()).0) as u32
}
