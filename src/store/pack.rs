//! Packs: all that a device needs of a linguist's file, checked once and then read in place.

use super::frame::Format;
use super::{Names, Snapshot, Strings};
use crate::bytes::{Reader, Writer, word_at};
use crate::error::ensure;
use crate::harmony::Marks;
use crate::structure::tableau::Tableau;
use crate::{Error, Result};

const PACK: Format = Format { magic: *b"RKLP", version: 1 };

/// The name of a section.
pub type Tag = [u8; 4];

/// The section with the names of the constraints.
pub const CONSTRAINTS: Tag = *b"CONS";
/// The section with the tableaux.
pub const TABLEAUX: Tag = *b"TABL";
/// The section with the snapshot that a new person's learner starts from.
pub const MODEL: Tag = *b"MODL";

/// A checked pack.
///
/// Opening it checks the constraints and the tableaux. Any other section is checked by the call
/// that opens it, so that a program links only the readers that it uses.
#[derive(Clone, Copy, Debug)]
pub struct Pack<'a> {
    sections: Reader<'a>,
    constraints: Strings<'a>,
    inputs: Strings<'a>,
    /// The indices of the tableaux, sorted bytewise by input, for binary search.
    by_input: &'a [[u8; 4]],
    /// Where each tableau ends in `entries`.
    ends: &'a [[u8; 4]],
    entries: &'a [u8],
}

/// One tableau of a pack, with its labels.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The marks.
    pub tableau: Tableau<'a>,
    /// The name of each candidate.
    pub outputs: Strings<'a>,
    /// The overt form of each candidate, or an empty list if `outputs` are the overt forms.
    pub overt: Strings<'a>,
}

impl<'a> Pack<'a> {
    /// Checks the pack at the start of `bytes`, which may lie at any alignment.
    #[inline(always)]
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        // Here and in the C ABI, `as_ref` takes the place of `?`, which would copy the pack on a
        // small stack.
        let mut pack = Self::read(PACK.open(bytes)?.0);
        if pack.as_ref().is_ok_and(|pack| !(0..pack.tableaux()).all(|index| pack.is_valid(index))) {
            pack = Err(Error::Corrupt);
        }
        pack
    }

    #[inline(never)]
    fn read(sections: Reader<'a>) -> Result<Self> {
        // An absent section reads as four zero bytes, which are an empty list of names.
        let optional = |tag| match find(sections, tag) {
            Err(Error::Absent) => Ok(Reader(&[0; 4])),
            found => found.map(Reader),
        };
        let (constraints, mut tableaux) =
            (Strings::read(&mut optional(CONSTRAINTS)?)?.checked()?, optional(TABLEAUX)?);
        let inputs = Strings::read(&mut tableaux)?.checked()?;
        let (by_input, ends) = (tableaux.words(inputs.count())?, tableaux.words(inputs.count())?);
        Ok(Self { sections, constraints, inputs, by_input, ends, entries: tableaux.0 })
    }

    #[inline(never)]
    fn is_valid(&self, index: usize) -> bool {
        let Ok(Entry { tableau, outputs, overt }) = &self.entry(index) else { return false };
        let labels =
            |names: &Strings<'_>| names.count() == tableau.candidates() && names.is_valid();
        labels(outputs)
            && (overt.count() == 0 || labels(overt))
            && (word_at(self.by_input, index) as usize) < self.tableaux()
    }

    /// The bytes of the section with this tag.
    pub fn section(&self, tag: Tag) -> Result<&'a [u8]> {
        find(self.sections, tag)
    }

    /// The names of the constraints.
    pub const fn constraints(&self) -> Strings<'a> {
        self.constraints
    }

    /// The input of each tableau.
    pub const fn inputs(&self) -> Strings<'a> {
        self.inputs
    }

    /// How many tableaux there are.
    pub const fn tableaux(&self) -> usize {
        self.ends.len()
    }

    /// The index of the first tableau of this input, by binary search.
    pub fn find_input(&self, input: &[u8]) -> Option<usize> {
        let name = |&index: &[u8; 4]| self.inputs.name(u32::from_le_bytes(index) as usize);
        let found =
            self.by_input.get(self.by_input.partition_point(|index| name(index) < input))?;
        (name(found) == input).then_some(u32::from_le_bytes(*found) as usize)
    }

    /// The tableau at `index`, with its labels.
    pub fn entry(&self, index: usize) -> Result<Entry<'a>> {
        ensure(index < self.tableaux(), Error::BadIndex)?;
        let [start, end] =
            [index.wrapping_sub(1), index].map(|index| word_at(self.ends, index) as usize);
        let mut reader = Reader(self.entries.get(start..end).ok_or(Error::Corrupt)?);
        let (outputs, overt) = (Strings::read(&mut reader)?, Strings::read(&mut reader)?);
        let marks = match (reader.word()?, reader.0.as_chunks()) {
            (1, _) => Marks::Counts(reader.0),
            (4, (reals, [])) => Marks::Reals(reals),
            _ => return Err(Error::Corrupt),
        };
        Ok(Entry { tableau: Tableau::new(self.constraints.count(), marks)?, outputs, overt })
    }

    /// The snapshot that a new person's learner starts from.
    pub fn model(&self) -> Result<Snapshot<'a>> {
        Snapshot::open(self.section(MODEL)?)
    }

    /// The length of the pack that [`Pack::write`] writes.
    pub fn size(sections: &[(Tag, &[u8])]) -> usize {
        PACK.measure(&|writer| write_sections(sections, writer))
    }

    /// Writes a pack of these sections, and returns its length.
    pub fn write(sections: &[(Tag, &[u8])], buffer: &mut [u8]) -> Result<usize> {
        PACK.write(buffer, &|writer| write_sections(sections, writer))
    }
}

#[inline(never)]
fn find(mut sections: Reader<'_>, tag: Tag) -> Result<&[u8]> {
    while !sections.0.is_empty() {
        let (found, section) = (sections.word()?, sections.block()?);
        if found == u32::from_le_bytes(tag) {
            return Ok(section);
        }
    }
    Err(Error::Absent)
}

fn write_sections(sections: &[(Tag, &[u8])], writer: &mut Writer<'_>) {
    for (tag, section) in sections {
        writer.bytes(tag);
        writer.sized(section);
    }
}

impl Entry<'_> {
    /// Writes each candidate's log likelihood of being heard as `form`: 0 if that is its overt form, and
    /// minus infinity otherwise.
    pub fn hear(&self, form: &[u8], likelihoods: &mut [f32]) -> Result<()> {
        ensure(likelihoods.len() == self.tableau.candidates(), Error::BadShape)?;
        let forms = if self.overt.count() > 0 { self.overt } else { self.outputs };
        forms.find(form).ok_or(Error::NoMatch)?;
        for (candidate, likelihood) in likelihoods.iter_mut().enumerate() {
            *likelihood = if forms.name(candidate) == form { 0.0 } else { f32::NEG_INFINITY };
        }
        Ok(())
    }

    /// Writes one tableau of the [`TABLEAUX`] section.
    pub fn write(
        tableau: &Tableau<'_>,
        outputs: &dyn Names,
        overt: &dyn Names,
        writer: &mut Writer<'_>,
    ) {
        Strings::write(outputs, writer);
        Strings::write(overt, writer);
        let (width, bytes) = match tableau.cells() {
            Marks::Counts(counts) => (1, counts),
            Marks::Reals(reals) => (4, reals.as_flattened()),
        };
        writer.word(width);
        writer.bytes(bytes);
    }
}
