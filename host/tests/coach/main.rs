//! The coach, from the core's calls to training.

mod hearing;
mod learning;
mod reading;
mod training;

use rankle::coach::{Accent, Attempt, Match, Person, Speech, Verdict};
use rankle::learn::linear::Bayes;
use rankle::store::Pack;
use rankle_host::coach::{Lexicon, Recordings, Table};
use rankle_host::commands::coach::train::{self, Options, Trained};
use rankle_host::online::Typed;
use std::sync::LazyLock;

const LEXICON: &str = include_str!("../../../examples/coach/lexicon.dict");

fn trained(table: Option<&str>, options: &Options) -> Trained {
    let tables = table.map(|text| Table::parse(text.as_bytes(), &Default::default()).unwrap());
    train::train(Vec::from_iter(tables), &mut Recordings::default(), options, &|_, _| ()).unwrap()
}

/// English from the features of its sounds, with a few words.
static ENGLISH: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let lexicon = Lexicon::parse(
        format!("{LEXICON}don't D OW1 N T\ncafé K AE0 F EY1\nl' L\na.m. EY2 EH1 M\n").as_bytes(),
    )
    .unwrap();
    trained(None, &Options { lexicon, ..Options::default() }).pack.content
});

/// The accent of a pack, and a new person.
fn opened(pack: &[u8]) -> (Accent<'_>, Typed<Bayes>) {
    let pack = Pack::open(pack).unwrap();
    let accent = Accent::of(&pack).unwrap();
    (accent, Typed::from_pack(&pack, 1, vec![0; 4 * accent.rules().constraints()]).unwrap())
}

/// Assesses in just the scratch that is asked for.
fn assess(
    accent: &Accent<'_>,
    person: &mut dyn Person,
    sentence: &str,
    speech: Speech<'_>,
) -> rankle::Result<(Match, Vec<Verdict>)> {
    let needs = accent.needs(person, sentence.as_bytes(), accent.frames(&speech)?)?;
    let (attempt, scratch) = (
        Attempt { sentence: sentence.as_bytes(), speech, teaches: true },
        &mut vec![u32::MAX; needs.scratch_words],
    );
    accent.assess(person, &attempt, scratch).map(|found| (found.status, found.verdicts.to_vec()))
}

fn forecast(
    accent: &Accent<'_>,
    person: &dyn Person,
    sentence: &str,
) -> rankle::Result<Vec<Verdict>> {
    let scratch = &mut vec![u32::MAX; accent.needs(person, sentence.as_bytes(), 0)?.scratch_words];
    accent.forecast(person, sentence.as_bytes(), scratch).map(<[_]>::to_vec)
}

fn recognised(phones: &str) -> Speech<'_> {
    Speech::Recognised(phones.as_bytes())
}

fn heard(phones: &str) -> Speech<'_> {
    Speech::Heard(phones.as_bytes())
}
