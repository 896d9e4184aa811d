//! A training file, with its names turned into numbers.

use super::document::is_quoted;
use super::{Document, MOST_LABELS, MOST_WEIGHTS, Sequence};
use crate::pack::{of_sections, written};
use crate::{Error, Note, Result, files};
use rankle::bytes::Writer;
use rankle::number::Real;
use rankle::store::Strings;
use rankle::structure::chain::{Chain, Tagger, Tokens, Trellis};

/// What people write above a column of labels.
const HEADINGS: [&str; 8] = ["label", "labels", "tag", "tags", "class", "chunk", "ner", "upos"];

type Vocabulary = indexmap::IndexSet<Box<str>, foldhash::fast::RandomState>;

/// Labelled sequences. Labels and attributes are numbered in the order in which they first occur.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    labels: Vocabulary,
    names: Vocabulary,
    /// Where in `attributes` each token starts, and then where the last one ends.
    starts: Vec<u32>,
    attributes: Vec<u32>,
    /// The value of each of `attributes`, or nothing if all are 1.
    pub(super) values: Vec<f64>,
    /// The gold output of each sequence, one after another.
    golds: Vec<u32>,
    pub(super) spans: Vec<Span>,
}

/// One sequence of a corpus.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    first_token: u32,
    first_gold: u32,
    pub length: u32,
    pub line: u32,
    pub weight: f64,
}

impl Corpus {
    /// Reads a training file.
    pub fn new(document: &Document) -> Result<Self> {
        Self::read(document).map_err(|error| document.blame(error))
    }

    fn read(document: &Document) -> Result<Self> {
        document.check_for_training()?;
        let (mut sequences, mut sequence) = (document.sequences(), Sequence::default());
        let mut corpus = Self { starts: vec![0], ..Self::default() };
        let mut labels = Vec::new();
        while sequences.read(&mut sequence, &|field| corpus.labels.contains(field))? {
            corpus.push(&sequence, &mut labels).map_err(|error| error.on_line(sequence.line))?;
        }
        if !corpus.spans.iter().any(|span| span.weight > 0.0) {
            return Err(Error::input("there is no sequence to learn from", "give some a weight"));
        }
        corpus.refuse_titles(&labels)?;
        corpus.golds = vec![0; 2 * labels.len() - corpus.spans.len()];
        for span in &corpus.spans {
            let trellis = Trellis { length: span.length as usize, labels: corpus.labels.len() };
            super::check_states(span.line as usize, trellis.length, trellis.labels, 1)?;
            let labels = &labels[span.first_token as usize..][..trellis.length];
            trellis.output(labels, &mut corpus.golds[span.first_gold as usize..])?;
        }
        Ok(corpus)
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
        if self.weights() > MOST_WEIGHTS {
            let (labels, names) = (self.labels.len(), self.names.len());
            let cause = format!(
                "{labels} labels times {names} attributes is past the limit of {MOST_WEIGHTS} weights"
            );
            return Err(Error::input(cause, "leave out the rarest attributes"));
        }
        Ok(())
    }

    /// Refuses a first row of headings, and a title or a note: a token without attributes whose
    /// label no other token has.
    fn refuse_titles(&self, labels: &[u32]) -> Result<()> {
        // In a few lines, any label may be rare.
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
        let label = files::quoted(&self.labels[labels[token] as usize]);
        let cause = format!("{label} has no attributes and is a label nowhere else");
        let error =
            Error::input(cause, "delete it if it is a title or a note, or give it an attribute");
        Err(error.on_line(span.line as usize + token - span.first_token as usize))
    }

    /// Doubts about names that an editor or a spreadsheet seems to have changed. They stand as they
    /// are, since a device matches names byte for byte.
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
        let doubt = |name, text| Note::doubt(format!("the name {} {text}", files::quoted(name)));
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

    /// How many weights a model of it has.
    pub fn weights(&self) -> usize {
        (self.names.len() + self.labels.len()) * self.labels.len()
    }

    /// How many attributes all the tokens have together.
    pub(super) fn occurrences(&self) -> usize {
        self.attributes.len()
    }

    /// The chain of a sequence. `values` are the corpus's own, in the precision that is wanted.
    #[inline]
    pub(super) fn chain<'a, R: Real>(
        &'a self,
        span: &Span,
        values: &'a [R],
    ) -> Result<Chain<'a, R>> {
        let starts = &self.starts[span.first_token as usize..][..=span.length as usize];
        let tokens = Tokens { starts, attributes: &self.attributes, values };
        Ok(Chain::new(self.labels.len(), self.names.len(), tokens)?)
    }

    #[inline]
    pub(super) fn gold(&self, span: &Span) -> &[u32] {
        &self.golds[span.first_gold as usize..][..2 * span.length as usize - 1]
    }

    /// Brings some sequences into the cache. In a shuffled pass, waiting for each in turn would
    /// take longer than learning from it; here the waits overlap.
    pub(super) fn fetch(&self, numbers: &[u32]) {
        let spans = || numbers.iter().map(|&number| &self.spans[number as usize]);
        let ends = |span: &Span| {
            [0, span.length].map(|token| self.starts[(span.first_token + token) as usize] as usize)
        };
        let mut read = spans().fold(0, |read, span| read ^ span.length);
        for span in spans() {
            let (gold, [start, end]) = (self.gold(span), ends(span));
            read ^= gold[0] ^ gold[gold.len() - 1] ^ (start ^ end) as u32;
        }
        for [start, end] in spans().map(ends) {
            // Six cache lines each, without a branch. The processor follows longer runs by itself.
            let touch = |line: usize| self.attributes.get((start + 16 * line).min(end));
            read ^= (0..6).filter_map(touch).fold(0, |read, attribute| read ^ attribute);
        }
        std::hint::black_box(read);
    }

    /// A pack that holds the tagger with these weights.
    pub fn pack(&self, weights: &[f32]) -> Result<Vec<u8>> {
        rankle::error::ensure(weights.len() == self.weights(), rankle::Error::BadShape)?;
        rankle::error::ensure_finite(weights)?;
        let (labels, count) = (self.labels(), self.names.len());
        // Common attributes occur early, and so come first in their buckets.
        let mut buckets = vec![Vec::new(); count];
        for (index, name) in self.names.iter().enumerate() {
            buckets[Tagger::bucket(name.as_bytes(), count)].push(index);
        }
        let size = |&index: &usize| 4 + self.names[index].len() + 4 * labels.len();
        let write = |weights: &[f32], writer: &mut Writer<'_>| {
            weights.iter().for_each(|weight| writer.word(weight.to_bits()))
        };
        let section = written(|writer| {
            Strings::write(&labels.as_slice(), writer);
            write(&weights[count * labels.len()..], writer);
            writer.count(buckets.len());
            let mut end = 0;
            for bucket in &buckets {
                end += bucket.iter().map(size).sum::<usize>();
                writer.count(end);
            }
            for &index in buckets.iter().flatten() {
                writer.block(|writer| writer.bytes(self.names[index].as_bytes()));
                write(rankle::memory::row(weights, labels.len(), index), writer);
            }
        });
        of_sections(&[(Tagger::SECTION, section)])
    }
}

fn number(vocabulary: &mut Vocabulary, name: &str) -> u32 {
    vocabulary.get_index_of(name).unwrap_or_else(|| vocabulary.insert_full(name.into()).0) as u32
}
