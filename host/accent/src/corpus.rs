//! Aligning each attempt of the training data, as a device would.

use crate::{Recordings, Row, Table};
use indexmap::IndexSet;
use rankle::coach::{Accent, Alignment, Match, Slot, Source, Speech, WordSlot};
use rankle_data::{Error, Result, Watcher};

/// The initial size of the scratch buffer, in `u32` words. Few attempts need more.
pub(crate) const SCRATCH_WORDS: usize = 1 << 18;
/// About this many attempts are also aligned with a wrong sentence (a decoy), to sample the fits of
/// mismatches.
const DECOYS: usize = 300;

/// Each kind of a recogniser's output.
pub(crate) const SOURCES: [Source; 3] = [Source::Frames, Source::Phones, Source::Letters];

/// A word's spelling, if known, and its segments. The segments are empty if the word is not judged.
pub(crate) type Word = (Option<String>, Vec<u16>);

/// An [`Alignment`] that owns its slots.
#[derive(Clone, Debug)]
pub(crate) struct Aligned {
    pub status: Match,
    pub fit: f32,
    pub source: Option<Source>,
    pub sentence: String,
    pub slots: Vec<Slot>,
    pub word_slots: Vec<WordSlot>,
}

impl Aligned {
    pub fn view(&self) -> Alignment<'_> {
        let Self { status, fit, source, ref slots, ref word_slots, .. } = *self;
        Alignment { status, fit, frames: 0, source, slots, word_slots }
    }

    /// The words of the sentence, each with the pronunciation that the alignment chose.
    pub fn words(&self) -> Vec<Word> {
        let spelling = |word: &WordSlot| {
            Some(String::from_utf8_lossy(word.spelling(self.sentence.as_bytes())?).into_owned())
        };
        let mut words: Vec<Word> =
            self.word_slots.iter().map(|word| (spelling(word), Vec::new())).collect();
        self.slots[1..].iter().for_each(|slot| words[usize::from(slot.word)].1.push(slot.segment));
        words.pop();
        words
    }

    /// Writes `words` as a prompt that allows only these pronunciations.
    pub fn sentence_of(accent: &Accent<'_>, words: &[Word]) -> String {
        let word = |(spelling, segments): &Word| {
            let phones = segments.iter().map(|&own| accent.name(own)).collect::<Vec<_>>().join(" ");
            spelling
                .as_ref()
                .map_or_else(|| format!("/{phones} |/"), |own| format!("[{own}](/{phones}/)"))
        };
        match words.iter().all(|(spelling, _)| spelling.is_none()) {
            true => words.iter().map(word).collect::<String>().replace("|//", "| "),
            false => words.iter().map(word).collect::<Vec<_>>().join(" "),
        }
    }
}

/// One attempt, with an alignment for each kind of evidence that it has.
#[derive(Clone, Debug)]
pub(crate) struct Attempt {
    pub speaker: usize,
    /// The alignment of a listener's transcription or marks.
    pub label: Option<Aligned>,
    /// The alignment of the recogniser's output, indexed by [`Source`].
    pub recognised: [Option<Aligned>; 3],
}

impl Attempt {
    /// The alignment from `source`, if there is one and it matched the sentence.
    pub fn matched(&self, source: Source) -> Option<&Aligned> {
        self.recognised[source as usize].as_ref().filter(|heard| heard.status == Match::Matched)
    }
}

/// Aligns the rows of several tables, which are numbered consecutively.
pub(crate) struct Aligner<'a> {
    pub accent: &'a Accent<'a>,
    rows: Vec<(&'a Table, &'a Row)>,
    recordings: &'a mut Recordings,
    /// The sound of each of the recogniser's tokens.
    tokens: Vec<u16>,
    scratch: Vec<u32>,
    pub watcher: Watcher<'a>,
}

impl<'a> Aligner<'a> {
    pub fn new(
        accent: &'a Accent<'a>,
        tables: &'a [Table],
        recordings: &'a mut Recordings,
        watcher: Watcher<'a>,
    ) -> Result<Self> {
        tables.iter().try_for_each(|table| table.check_text(accent))?;
        recordings.check_names(tables)?;
        let rows = tables
            .iter()
            .flat_map(|table| table.rows.iter().map(move |row| (table, row)))
            .collect();
        let (tokens, scratch) = (recordings.sounds(accent)?, vec![0; SCRATCH_WORDS]);
        Ok(Self { accent, rows, recordings, tokens, scratch, watcher })
    }

    fn align(&mut self, sentence: &str, speech: &Speech<'_>) -> rankle::Result<Aligned> {
        loop {
            match self.accent.align(sentence.as_bytes(), speech, &mut self.scratch) {
                Err(rankle::Error::ShortScratch) => self.scratch.resize(2 * self.scratch.len(), 0),
                heard => {
                    let Alignment { status, fit, source, slots, word_slots, .. } = heard?;
                    let (slots, word_slots) = (slots.to_vec(), word_slots.to_vec());
                    let sentence = sentence.to_owned();
                    return Ok(Aligned { status, fit, source, sentence, slots, word_slots });
                }
            }
        }
    }

    /// Aligns the frames of row `index`, if it has any, with `sentence`.
    pub fn align_frames(&mut self, index: usize, sentence: &str) -> Result<Option<Aligned>> {
        let ((table, row), tokens) = (self.rows[index], self.tokens.clone());
        let heard =
            self.recordings.of(row)?.map(|frames| self.align(sentence, &frames.speech(&tokens)));
        heard.transpose().map_err(|error| table.error(row, self.accent, error))
    }

    /// Aligns the best phones of row `index`, if it has any, with `sentence`.
    fn align_phones(&mut self, index: usize, sentence: &str) -> Result<Option<Aligned>> {
        let (table, row) = self.rows[index];
        let heard = row
            .recognised
            .as_ref()
            .map(|own| self.align(sentence, &Speech::Recognised(own.as_bytes())));
        heard.transpose().map_err(|error| table.error(row, self.accent, error))
    }
}

/// All attempts, in the order of speaking.
#[derive(Debug, Default)]
pub(crate) struct Corpus {
    pub attempts: Vec<Attempt>,
    pub speakers: usize,
    /// For each [`Source`], the `Alignment::fit` of some attempts when aligned with a wrong sentence.
    pub decoys: [Vec<f32>; 3],
}

impl Corpus {
    /// Aligns every attempt.
    pub fn align(aligner: &mut Aligner<'_>) -> Result<Self> {
        let (mut corpus, mut speakers, count) =
            (Self::default(), IndexSet::new(), aligner.rows.len());
        for index in 0..count {
            aligner.watcher.progress(index as u64, Some(count as u64))?;
            let ((table, row), accent) = (aligner.rows[index], aligner.accent);
            let label = row.label().map(|label| aligner.align(&row.sentence(), &label));
            let mut label = label.transpose().map_err(|error| table.error(row, accent, error))?;
            let sentence = label
                .as_ref()
                .map_or_else(|| row.sentence(), |own| Aligned::sentence_of(accent, &own.words()));
            let decoy = aligner.rows[(index + count / 2) % count].1.sentence();
            let has_decoy = index % count.div_ceil(DECOYS) == 0 && decoy != row.sentence();

            let mut recognised = [None, None, None];
            for align in [Aligner::align_frames, Aligner::align_phones] {
                let Some(heard @ Aligned { source: Some(source), .. }) =
                    align(aligner, index, &sentence)?
                else {
                    continue;
                };
                recognised[source as usize] = Some(heard);
                // Ignore errors in the decoy's text: its own row reports them. Skip decoys of one word,
                // which have a fixed threshold.
                let other =
                    has_decoy.then(|| align(aligner, index, &decoy).ok()).flatten().flatten();
                corpus.decoys[source as usize]
                    .extend(other.filter(|own| own.word_slots.len() > 2).map(|own| own.fit));
            }
            // A listener's 0/1 marks say only which phones were wrong. Take what was said instead from the
            // recogniser's posterior.
            let detail = recognised.iter().flatten().find(|heard| heard.status == Match::Matched);
            if let (Some(label), Some(detail), None) = (&mut label, detail, &row.heard) {
                for (slot, detail) in label.slots.iter_mut().zip(&detail.slots) {
                    slot.said = detail.said.with_error(slot.said.wrong());
                }
            }
            let speaker = speakers.insert_full(&row.speaker).0;
            corpus.attempts.push(Attempt { speaker, label, recognised });
        }
        let has_frames =
            [Source::Frames, Source::Letters].iter().any(|&own| corpus.heard(own).next().is_some());
        if !aligner.recordings.is_empty() && !has_frames {
            let mend = "name each array as its attempt is named in the column `attempt`";
            return Err(Error::input("no attempt has frames", mend));
        }
        Ok(Self { speakers: speakers.len(), ..corpus })
    }

    /// The weight that the prior keeps against the data: 1 / (1 + attempts / 20).
    pub fn prior_weight(&self) -> f32 {
        1.0 / (1.0 + self.attempts.len() as f32 / 20.0)
    }

    /// The attempts that have output from `source`, each with that alignment.
    pub fn heard(&self, source: Source) -> impl Iterator<Item = (&Attempt, &Aligned)> + Clone {
        self.attempts.iter().filter_map(move |attempt| {
            Some((attempt, attempt.recognised[source as usize].as_ref()?))
        })
    }
}
