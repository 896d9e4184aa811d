//! An output with its prosody: as a form of its own, as text, and as it is heard.

use super::Compiled;
use super::prosody::Detail;
use crate::Result;
use crate::dataset::{LatticeBuf, Sounds};
use rankle::generate::{Edits, Footing, Rules};

/// The segments of a word, with any syllables and feet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// The segments, each with its place in a morpheme.
    pub(super) segments: Vec<u16>,
    /// For each segment that begins a syllable, that syllable's footing.
    pub(super) openings: Vec<Option<Footing>>,
}

impl Form {
    /// A form with no prosody.
    pub(super) fn bare(segments: &[u16]) -> Self {
        Self { segments: segments.to_vec(), openings: vec![None; segments.len()] }
    }

    /// The output of a path, as plain segments.
    pub(super) fn of(labels: impl Iterator<Item = u32>) -> Self {
        let outputs = labels.map(|label| (Edits::segments(label)[1], Edits::opening(label)));
        let (segments, openings) = outputs.filter(|&(output, _)| output != 0).unzip();
        Self { segments, openings }
    }

    /// The form as text, with as much of its structure as `detail` shows. No segments at all are `∅`.
    pub(super) fn written(&self, rules: &Rules<'_>, detail: Detail) -> String {
        let (mut text, mut before, mut start) = (String::new(), None, 0);
        for syllable in self.openings.chunk_by(|_, next| next.is_none()) {
            detail.between(before, syllable[0]).write(&mut text);
            let segments = Vec::from_iter(
                self.segments[start..][..syllable.len()].iter().map(|&own| rules.plain(own)),
            );
            text += &String::from_utf8_lossy(&crate::pack::written(|writer| {
                rules.write(&segments, writer)
            }));
            (before, start) = (syllable[0], start + syllable.len());
        }
        detail.between(before, None).write(&mut text);
        if text.is_empty() { "∅".into() } else { text }
    }

    /// What is heard of the form, if a listener hears as much as `detail` shows.
    pub(super) fn sounds(&self, rules: &Rules<'_>, detail: Detail) -> Sounds {
        let (mut sounds, mut before) = (Sounds::new(), None);
        for (&segment, &opening) in self.segments.iter().zip(&self.openings) {
            if opening.is_some() {
                sounds.extend(
                    detail.between(std::mem::replace(&mut before, opening), opening).sounds(),
                );
            }
            sounds.push(rules.plain(segment).into());
        }
        sounds.extend(detail.between(before, None).sounds());
        sounds
    }
}

/// [`Form::sounds`] for each arc of a lattice.
pub(super) fn sounds_of_arcs(lattice: &LatticeBuf, detail: Detail) -> Vec<Sounds> {
    // All the paths to one state agree on the footing of their latest syllable.
    let view = lattice.view();
    let mut latest = vec![None; view.states()];
    let sounds = lattice.arcs().iter().map(|arc| {
        let (before, opening) = (latest[arc.from as usize], Edits::opening(arc.label));
        latest[arc.to as usize] = opening.or(before);
        let juncture =
            (opening.is_some() || view.is_final(arc)).then(|| detail.between(before, opening));
        let output = Some(Edits::segments(arc.label)[1].into()).filter(|&output| output != 0);
        juncture.into_iter().flat_map(|own| own.sounds()).chain(output).collect()
    });
    sounds.collect()
}

impl Compiled {
    /// Segments as text. No segments at all are `∅`.
    pub fn spell(&self, segments: &[u16]) -> String {
        Form::bare(segments).written(&self.rules(), Detail::WHOLE)
    }

    /// The structure that the heard `forms` show.
    pub(super) fn detail<'a>(&self, forms: impl Iterator<Item = &'a str> + Clone) -> Detail {
        self.extensions.prosody.as_ref().map_or(Detail::default(), |prosody| prosody.detail(forms))
    }

    /// The sounds of a heard form.
    pub(super) fn heard(&self, text: &str, detail: Detail) -> Result<Sounds> {
        let rules = self.rules();
        let plain =
            |text: &str| Ok(self.word(text)?.iter().map(|&segment| rules.plain(segment)).collect());
        match &self.extensions.prosody {
            Some(prosody) => prosody.heard(text, detail, &plain),
            None => Ok(plain(text)?.into_iter().map(u32::from).collect()),
        }
    }
}
