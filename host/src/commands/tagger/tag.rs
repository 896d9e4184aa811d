//! `tagger tag`: the labels that a tagger gives to sequences.

use crate::commands::draw;
use crate::door::{self, Client, Outcome, Reply};
use crate::screen::Screen;
use rankle::store::{Names, Pack};
use rankle::structure::chain::Tagger;
use rankle_data::{Error, Input, Note, Result, Watcher};
use rankle_learn::tagger::{Accuracy, Document, Reading, STATES_A_REPORT, Sequence};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to give besides the best labels.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Give the probability of each label at each token.
    pub marginals: bool,
    /// Give the N best labellings of each sequence, with their probabilities.
    #[schemars(range(min = 1, max = 65_535))]
    pub n_best: Option<usize>,
    /// Give only the accuracy, label by label.
    #[schemars(extend("conflicts" = "marginals n-best"))]
    pub quiet: bool,
}

/// The result of tagging a file.
#[derive(Clone, Debug, Serialize)]
pub struct Tagging<'a> {
    /// The tagger's label set.
    pub labels: Vec<&'a str>,
    /// Each sequence, unless only the accuracy was wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequences: Option<Vec<Tagged<'a>>>,
    /// The accuracy on the tokens that have a label.
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// The result for one sequence.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tagged<'a> {
    /// The best label of each token.
    pub labels: Vec<&'a str>,
    /// For each token, the probability of each label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marginals: Vec<Vec<f32>>,
    /// The best labellings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub n_best: Vec<Labelling<'a>>,
}

/// One way to label a sequence.
#[derive(Clone, Debug, Serialize)]
pub struct Labelling<'a> {
    /// The label of each token.
    pub labels: Vec<&'a str>,
    /// Its probability.
    pub probability: f32,
}

/// The tagger in the bytes of a pack.
pub fn open(pack: &[u8]) -> Result<Tagger<'_>> {
    Pack::open(pack).and_then(|pack| Tagger::open(&pack)).map_err(|error| match error {
        rankle::Error::BadMagic | rankle::Error::Absent => Error::input(
            "this is not a tagger's pack",
            "give the file that training wrote, under a name that does not end in .h or .rs",
        ),
        error => error.into(),
    })
}

/// Labels the sequences of `document`, and reports the number of tokens done to `watcher`.
pub fn tag<'a>(
    tagger: &Tagger<'a>,
    document: &Document,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Tagging<'a>> {
    let name = |label| tagger.labels().get(label).expect("a pack's strings are UTF-8");
    let labels: Vec<&str> = (0..tagger.labels().count()).map(name).collect();
    let mut sequences = (!options.quiet).then(Vec::new);
    let (mut done, mut reported) = (0, 0);
    let accuracy = Accuracy::measure(tagger, document, watcher, &mut |sequence, best| {
        done += best.len();
        if (done - reported) * labels.len() * options.n_best.unwrap_or(1) > STATES_A_REPORT {
            watcher.progress(done as u64, None)?;
            reported = done;
        }
        if let Some(sequences) = &mut sequences {
            sequences.push(tagged(tagger, &labels, sequence, best, options)?);
        }
        Ok(())
    })?;
    Ok(Tagging { labels, sequences, accuracy, notes: document.notes.clone() })
}

fn tagged<'a>(
    tagger: &Tagger<'_>,
    names: &[&'a str],
    sequence: &Sequence<'_>,
    best: &[u32],
    options: &Options,
) -> Result<Tagged<'a>> {
    let named = |labels: &[u32]| labels.iter().map(|&label| names[label as usize]).collect();
    let mut tagged = Tagged { labels: named(best), ..Tagged::default() };
    let (sentence, length) = (sequence.sentence(), best.len());
    if options.marginals {
        let mut shares = vec![0.0; length * names.len()];
        tagger.marginals(&sentence, &mut shares, &mut vec![0; tagger.scratch_words(length, 1)])?;
        tagged.marginals = shares.chunks(names.len()).map(Vec::from).collect();
    }
    if let Some(n) = options.n_best {
        sequence.check_size(names.len(), n)?;
        let (mut labels, mut probabilities) = (vec![0; n * length], vec![0.0; n]);
        let scratch = &mut vec![0; tagger.scratch_words(length, n)];
        let found = tagger.n_best(&sentence, &mut labels, &mut probabilities, scratch)?;
        let labelling = |(labels, probability)| Labelling { labels: named(labels), probability };
        tagged.n_best =
            labels.chunks(length).zip(probabilities).take(found).map(labelling).collect();
    }
    Ok(tagged)
}

/// All that `tagger tag` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// The sequences. A token without a label starts with a tab.
    #[schemars(extend("positional" = true, "needed" = true))]
    file: Input,
    /// The pack that `tagger train` wrote.
    #[schemars(extend("value" = "MODEL", "needed" = true))]
    model: Input,
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    reading: Reading,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        let tagging = WithPack::try_new(self.model.bytes()?.into_owned(), |pack| {
            let tagger = open(pack).map_err(|error| error.in_file(self.model.name()))?;
            let document = Document::read(&self.file, &self.reading)?;
            client.watcher.begin("tokens");
            tag(&tagger, &document, &self.options, client.watcher)
        })?;
        Ok(client.reply(tagging, Vec::new(), Vec::new()))
    }
}

self_cell::self_cell!(
    /// A tagging, with the pack whose labels it borrows.
    struct WithPack {
        owner: Vec<u8>,
        #[covariant]
        dependent: Tagging,
    }
);

impl Serialize for WithPack {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        self.borrow_dependent().serialize(serializer)
    }
}

impl Outcome for WithPack {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        self.with_dependent_mut(|_, tagging| change(&mut tagging.notes));
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        draw::tagger::tagging(screen, self.borrow_dependent());
    }
}
