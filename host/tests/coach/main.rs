//! The coach, from the core's calls to training.

mod alignment;
mod files;
mod learning;
mod sounds;
mod text;
mod training;
mod verdicts;

use rankle::coach::{Accent, Attempt, Match, Person, Scores, Speech, Verdict, WordScore};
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

/// An untrained pack with this lexicon.
fn pack_of(lexicon: &str) -> Vec<u8> {
    let lexicon = Lexicon::parse(lexicon.as_bytes()).unwrap();
    trained(None, &Options { lexicon, ..Options::default() }).pack.content
}

/// English from the features of its sounds, with a few words.
static ENGLISH: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let more = "don't D OW1 N T\ncafé K AE0 F EY1\nl' L\na.m. EY2 EH1 M\ndr. D R AY1 V\ndr D R AY1 V\ndr D AA1 K T ER0\n\
                mr M IH1 S T ER0\nfill F IH1 L\nmen M EH1 N\nspoon S P UW1 N\nnight N AY1 T\nrider R AY1 D ER0\n\
                kitten K IH1 T AH0 N\nto T UW1\ntomato T AH0 M EY1 T OW2\nphone F OW1 N\nfour F AO1 R\n";
    pack_of(&format!("{LEXICON}{more}"))
});

/// The accent of a pack, and a new person.
fn opened(pack: &[u8]) -> (Accent<'_>, Typed<Bayes>) {
    let pack = Pack::open(pack).unwrap();
    let accent = Accent::of(&pack).unwrap();
    (accent, Typed::from_pack(&pack, 1, vec![0; 4 * accent.rules().constraints()]).unwrap())
}

fn assess(
    accent: &Accent<'_>,
    person: &mut dyn Person,
    sentence: &str,
    speech: Speech<'_>,
) -> rankle::Result<(Match, Vec<Verdict>)> {
    judge(accent, person, sentence, speech).map(|found| (found.status, found.verdicts))
}

/// An assessment that owns its results.
#[derive(Debug)]
struct Judged {
    status: Match,
    verdicts: Vec<Verdict>,
    words: Vec<WordScore>,
    extra: Vec<[u32; 2]>,
    scores: Scores,
    /// Each flag and insertion, as `TH>S`, `T>` and `+AH`, and `~` for each word that was left out.
    errors: String,
}

/// Assesses in just the scratch that is asked for.
fn judge(
    accent: &Accent<'_>,
    person: &mut dyn Person,
    sentence: &str,
    speech: Speech<'_>,
) -> rankle::Result<Judged> {
    let needs = accent.needs(person, sentence.as_bytes(), accent.frames(&speech)?)?;
    let scratch = &mut vec![u32::MAX; needs.scratch_words];
    let found = accent.assess(
        person,
        &Attempt { sentence: sentence.as_bytes(), speech, teaches: true },
        scratch,
    )?;
    let mut errors = Vec::new();
    for word in found.verdicts.chunk_by(|a, b| a.word == b.word) {
        errors.extend(word[0].is_left_out().then(|| "~".to_owned()));
        for own in word.iter().filter(|own| !own.is_left_out()) {
            let inserted = |sound| (sound != 0).then(|| format!("+{}", accent.name(sound)));
            let flag = own
                .is_flagged()
                .then(|| format!("{}>{}", accent.name(own.phone), accent.name(own.instead)));
            errors.extend([inserted(own.before), flag, inserted(own.after)].into_iter().flatten());
        }
    }
    let errors = if found.status == Match::Matched { errors.join(" ") } else { "refused".into() };
    let (verdicts, words, extra) =
        (found.verdicts.to_vec(), found.words.to_vec(), found.extra.to_vec());
    Ok(Judged { status: found.status, verdicts, words, extra, scores: found.scores, errors })
}

/// The tokens of a recogniser of the IPA.
const IPA: &str =
    "- p b t d k ɡ f v θ ð s z ʃ ʒ h tʃ dʒ m n ŋ l ɹ w j ɾ ʔ i ɪ ɛ æ ɑ ɔ ʊ u ʌ ə ɚ eɪ aɪ ɔɪ aʊ oʊ";

/// Judges one-hot frames of what was `said`, in which each token lasts two frames and a blank follows it.
fn judge_frames(
    accent: &Accent<'_>,
    person: &mut dyn Person,
    sentence: &str,
    tokens: &str,
    said: &str,
) -> Judged {
    let tokens: Vec<&str> = tokens.split(' ').collect();
    assert!(said.split(' ').all(|own| tokens.contains(&own)), "{said}");
    let frames = said.split(' ').flat_map(|own| [own, own, tokens[0]]);
    let scores: Vec<f32> = frames
        .flat_map(|own| tokens.iter().map(move |&token| if token == own { 0.0 } else { -9.0 }))
        .collect();
    let mut sounds = vec![0; tokens.len()];
    accent.tokens(&tokens.as_slice(), &mut sounds).unwrap();
    judge(
        accent,
        person,
        sentence,
        Speech::Frames { scores: &scores, width: sounds.len(), tokens: &sounds },
    )
    .unwrap()
}

/// The errors that a new person makes in what was `said`, which must be the same as frames and as best phones.
fn errors_in(pack: &[u8], sentence: &str, tokens: &str, said: &str) -> String {
    let (accent, person) = opened(pack);
    let errors = judge_frames(&accent, &mut person.clone(), sentence, tokens, said).errors;
    assert_eq!(
        judge(&accent, &mut person.clone(), sentence, recognised(said)).unwrap().errors,
        errors,
        "{said}"
    );
    errors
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
