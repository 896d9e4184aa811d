//! Hearing each attempt of the training data, once.

use super::{Recordings, Row, Table};
use crate::{Error, Result, Watcher};
use indexmap::IndexSet;
use rankle::coach::{Accent, Ear, Hearing, Match, Slot, Speech};

/// Enough scratch to hear any attempt.
pub(crate) const SCRATCH_WORDS: usize = 1 << 18;
/// About so many attempts are also heard as another sentence, to find how those differ.
const DECOYS: usize = 300;

/// A kind of a recogniser's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The posteriors of a CTC model.
    Frames,
    /// Its best phones.
    Phones,
}

impl Source {
    pub(crate) const ALL: [Self; 2] = [Self::Frames, Self::Phones];

    pub(crate) const fn default_ear(self) -> Ear<'static> {
        match self {
            Self::Frames => Ear::FRAMES,
            Self::Phones => Ear::PHONES,
        }
    }
}

/// A [`Hearing`] that owns its slots.
#[derive(Clone, Debug)]
pub(crate) struct Heard {
    pub status: Match,
    pub fit: f32,
    pub slots: Vec<Slot>,
}

impl Heard {
    pub fn view(&self) -> Hearing<'_> {
        Hearing { status: self.status, fit: self.fit, frames: 0, slots: &self.slots }
    }

    /// The pronunciations that were heard, as a sentence.
    fn sentence(&self, accent: &Accent<'_>) -> String {
        let word = |slots: &[Slot]| {
            slots[1..].iter().map(|slot| accent.name(slot.segment)).collect::<Vec<_>>().join(" ")
        };
        format!("/{} |/", self.view().words().map(word).collect::<Vec<_>>().join(" | "))
    }
}

/// One attempt, as each who listened heard it.
#[derive(Clone, Debug)]
pub(crate) struct Attempt {
    pub speaker: usize,
    /// By a listener.
    pub label: Option<Heard>,
    /// By the recogniser, for each [`Source`].
    pub recognised: [Option<Heard>; 2],
}

/// All attempts, in the order of speaking.
#[derive(Debug, Default)]
pub(crate) struct Corpus {
    pub attempts: Vec<Attempt>,
    pub speakers: usize,
    /// For each [`Source`], the fits of some attempts to sentences that were not theirs.
    pub decoys: [Vec<f32>; 2],
}

impl Corpus {
    /// Hears the attempts of `tables`.
    pub fn hear(
        accent: &Accent<'_>,
        tables: &[Table],
        recordings: &mut Recordings,
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        let tokens =
            if recordings.is_empty() { Vec::new() } else { recordings.tokens.sounds(accent)? };
        tables.iter().try_for_each(|table| table.check_text(accent))?;
        let rows: Vec<(&Table, &Row)> = tables
            .iter()
            .flat_map(|table| table.rows.iter().map(move |row| (table, row)))
            .collect();
        let (mut corpus, mut speakers, mut scratch) =
            (Self::default(), IndexSet::new(), vec![0; SCRATCH_WORDS]);
        for (index, &(table, row)) in rows.iter().enumerate() {
            watcher(index as u64, Some(rows.len() as u64));
            let mut hear = |sentence: &str, speech: &Speech<'_>| {
                let Hearing { status, fit, slots, .. } =
                    accent.hear(sentence.as_bytes(), speech, &mut scratch)?;
                Ok(Heard { status, fit, slots: slots.to_vec() })
            };
            let placed = |error| table.error(row, accent, error);
            let mut label = row
                .label()
                .map(|label| hear(&row.sentence(), &label))
                .transpose()
                .map_err(placed)?;
            let sentence =
                label.as_ref().map_or_else(|| row.sentence(), |label| label.sentence(accent));

            let frames = recordings.of(row)?;
            let outputs = [
                frames.as_ref().map(|frames| frames.speech(&tokens)),
                row.recognised.as_deref().map(|phones| Speech::Recognised(phones.as_bytes())),
            ];
            let decoy = rows[(index + rows.len() / 2) % rows.len()].1.sentence();
            let mut recognised = [None, None];
            for ((speech, heard), decoys) in
                outputs.iter().zip(&mut recognised).zip(&mut corpus.decoys)
            {
                let Some(speech) = speech else { continue };
                *heard = Some(hear(&sentence, speech).map_err(placed)?);
                if index % rows.len().div_ceil(DECOYS) == 0 && decoy != row.sentence() {
                    decoys.extend(hear(&decoy, speech).map(|heard| heard.fit));
                }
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
        if !recordings.is_empty() && corpus.heard(Source::Frames).next().is_none() {
            let mend = "name each array as its attempt is named in the column `attempt`";
            return Err(Error::input("no attempt has frames", mend));
        }
        Ok(Self { speakers: speakers.len(), ..corpus })
    }

    /// The attempts that the recogniser heard in this way.
    pub fn heard(&self, source: Source) -> impl Iterator<Item = (&Attempt, &Heard)> + Clone {
        self.attempts.iter().filter_map(move |attempt| {
            Some((attempt, attempt.recognised[source as usize].as_ref()?))
        })
    }
}
