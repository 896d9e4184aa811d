//! Hearing each attempt of the training data, as a device would.

use super::{Recordings, Row, Table};
use indexmap::IndexSet;
use rankle::coach::{Accent, Hearing, Match, Slot, Source, Speech, WordSlot};
use rankle_data::{Error, Result, Watcher};

/// The scratch that is tried first. Few attempts need more.
pub(crate) const SCRATCH_WORDS: usize = 1 << 18;
/// About so many attempts are also heard as another sentence, to find how those differ.
const DECOYS: usize = 300;

/// Each kind of a recogniser's output.
pub(crate) const SOURCES: [Source; 3] = [Source::Frames, Source::Phones, Source::Letters];

/// A word's spelling, if it has one, and its segments, unless it is not judged.
pub(crate) type Word = (Option<String>, Vec<u16>);

/// A [`Hearing`] that owns its slots.
#[derive(Clone, Debug)]
pub(crate) struct Heard {
    pub status: Match,
    pub fit: f32,
    pub source: Option<Source>,
    pub sentence: String,
    pub slots: Vec<Slot>,
    pub word_slots: Vec<WordSlot>,
}

impl Heard {
    pub fn view(&self) -> Hearing<'_> {
        let Self { status, fit, source, ref slots, ref word_slots, .. } = *self;
        Hearing { status, fit, frames: 0, source, slots, word_slots }
    }

    /// Each word, in the pronunciation that was heard.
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

    /// The sentence that has just these words and pronunciations.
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

/// One attempt, as each who listened heard it.
#[derive(Clone, Debug)]
pub(crate) struct Attempt {
    pub speaker: usize,
    /// By a listener.
    pub label: Option<Heard>,
    /// By the recogniser, for each [`Source`].
    pub recognised: [Option<Heard>; 3],
}

impl Attempt {
    /// What the recogniser heard in this way, if that was the sentence.
    pub fn matched(&self, source: Source) -> Option<&Heard> {
        self.recognised[source as usize].as_ref().filter(|heard| heard.status == Match::Matched)
    }
}

/// Hears the rows of some tables, by their index among all of them.
pub(crate) struct Hearer<'a> {
    pub accent: &'a Accent<'a>,
    rows: Vec<(&'a Table, &'a Row)>,
    recordings: &'a mut Recordings,
    /// The sound of each of the recogniser's tokens.
    tokens: Vec<u16>,
    scratch: Vec<u32>,
}

impl<'a> Hearer<'a> {
    pub fn new(
        accent: &'a Accent<'a>,
        tables: &'a [Table],
        recordings: &'a mut Recordings,
    ) -> Result<Self> {
        tables.iter().try_for_each(|table| table.check_text(accent))?;
        recordings.check_names(tables)?;
        let rows = tables
            .iter()
            .flat_map(|table| table.rows.iter().map(move |row| (table, row)))
            .collect();
        Ok(Self {
            accent,
            rows,
            tokens: recordings.sounds(accent)?,
            recordings,
            scratch: vec![0; SCRATCH_WORDS],
        })
    }

    fn hear(&mut self, sentence: &str, speech: &Speech<'_>) -> rankle::Result<Heard> {
        loop {
            match self.accent.hear(sentence.as_bytes(), speech, &mut self.scratch) {
                Err(rankle::Error::ShortScratch) => self.scratch.resize(2 * self.scratch.len(), 0),
                heard => {
                    let Hearing { status, fit, source, slots, word_slots, .. } = heard?;
                    let (slots, word_slots) = (slots.to_vec(), word_slots.to_vec());
                    return Ok(Heard {
                        status,
                        fit,
                        source,
                        sentence: sentence.to_owned(),
                        slots,
                        word_slots,
                    });
                }
            }
        }
    }

    /// Hears the frames of one row, if it has any, as an attempt at `sentence`.
    pub fn hear_frames(&mut self, index: usize, sentence: &str) -> Result<Option<Heard>> {
        let ((table, row), tokens) = (self.rows[index], self.tokens.clone());
        let heard =
            self.recordings.of(row)?.map(|frames| self.hear(sentence, &frames.speech(&tokens)));
        heard.transpose().map_err(|error| table.error(row, self.accent, error))
    }

    /// The same for its best phones.
    fn hear_phones(&mut self, index: usize, sentence: &str) -> Result<Option<Heard>> {
        let (table, row) = self.rows[index];
        let heard = row
            .recognised
            .as_ref()
            .map(|own| self.hear(sentence, &Speech::Recognised(own.as_bytes())));
        heard.transpose().map_err(|error| table.error(row, self.accent, error))
    }
}

/// All attempts, in the order of speaking.
#[derive(Debug, Default)]
pub(crate) struct Corpus {
    pub attempts: Vec<Attempt>,
    pub speakers: usize,
    /// For each [`Source`], the fits of some attempts to sentences that were not theirs.
    pub decoys: [Vec<f32>; 3],
}

impl Corpus {
    /// Hears every attempt.
    pub fn hear(hearer: &mut Hearer<'_>, watcher: Watcher<'_>) -> Result<Self> {
        let (mut corpus, mut speakers, count) =
            (Self::default(), IndexSet::new(), hearer.rows.len());
        for index in 0..count {
            watcher.report(index as u64, Some(count as u64));
            let ((table, row), accent) = (hearer.rows[index], hearer.accent);
            let label = row.label().map(|label| hearer.hear(&row.sentence(), &label));
            let mut label = label.transpose().map_err(|error| table.error(row, accent, error))?;
            let sentence = label
                .as_ref()
                .map_or_else(|| row.sentence(), |own| Heard::sentence_of(accent, &own.words()));
            let decoy = hearer.rows[(index + count / 2) % count].1.sentence();
            let has_decoy = index % count.div_ceil(DECOYS) == 0 && decoy != row.sentence();

            let mut recognised = [None, None, None];
            for hear in [Hearer::hear_frames, Hearer::hear_phones] {
                let Some(heard @ Heard { source: Some(source), .. }) =
                    hear(hearer, index, &sentence)?
                else {
                    continue;
                };
                recognised[source as usize] = Some(heard);
                // A decoy's own faults are reported when its row is heard. One word has a bar of its own.
                let other = has_decoy.then(|| hear(hearer, index, &decoy).ok()).flatten().flatten();
                corpus.decoys[source as usize]
                    .extend(other.filter(|own| own.word_slots.len() > 2).map(|own| own.fit));
            }
            // Marks tell which phones were wrong, and the recogniser what was said for them.
            let detail = recognised.iter().flatten().find(|heard| heard.status == Match::Matched);
            if let (Some(label), Some(detail), None) = (&mut label, detail, &row.heard) {
                for (slot, detail) in label.slots.iter_mut().zip(&detail.slots) {
                    slot.said = detail.said.with_error(slot.said.wrong());
                }
            }
            corpus.attempts.push(Attempt {
                speaker: speakers.insert_full(&row.speaker).0,
                label,
                recognised,
            });
        }
        let has_frames =
            [Source::Frames, Source::Letters].iter().any(|&own| corpus.heard(own).next().is_some());
        if !hearer.recordings.is_empty() && !has_frames {
            let mend = "name each array as its attempt is named in the column `attempt`";
            return Err(Error::input("no attempt has frames", mend));
        }
        Ok(Self { speakers: speakers.len(), ..corpus })
    }

    /// 1 without attempts, and less with each.
    pub fn ignorance(&self) -> f32 {
        1.0 / (1.0 + self.attempts.len() as f32 / 20.0)
    }

    /// The attempts that the recogniser heard in this way.
    pub fn heard(&self, source: Source) -> impl Iterator<Item = (&Attempt, &Heard)> + Clone {
        self.attempts.iter().filter_map(move |attempt| {
            Some((attempt, attempt.recognised[source as usize].as_ref()?))
        })
    }
}
