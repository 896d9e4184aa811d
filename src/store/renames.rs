//! Finding each of a snapshot's constraints among those of an update, by its name.

use super::{NEW, Names, Snapshot};
use crate::error::ensure;
use crate::{Error, Result};

/// A constraint's name in the snapshot, and its name now.
pub type Rename<'a> = (&'a [u8], &'a [u8]);

/// The names in a snapshot, the names now, and every rename that the app has made.
struct Update<'a, R> {
    saved: &'a dyn Names,
    names: &'a dyn Names,
    renames: R,
}

fn find(list: &dyn Names, name: &[u8]) -> Option<usize> {
    (0..list.count()).find(|&index| list.name(index) == name)
}

impl<'a, 'r: 'a, R: Iterator<Item = Rename<'r>> + Clone> Update<'a, R> {
    fn new_names(&self, name: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a, 'r, R> {
        self.renames.clone().filter(move |&(from, to)| from == name && to != name).map(|(_, to)| to)
    }

    /// The chain of names of the saved constraint `old`: its saved name A, then B if A became B, and so on. A
    /// rename to a name that is in the snapshot is skipped, since it predates the snapshot.
    fn history(&self, old: usize) -> impl Iterator<Item = &'a [u8]> {
        let newer = |name: &&'a [u8]| {
            let since = self.new_names(name).filter(|to| find(self.saved, to).is_none());
            since.max_by_key(|to| find(self.names, to).is_some())
        };
        core::iter::successors(Some(self.saved.name(old)), newer)
            .take(self.renames.clone().count().saturating_add(1))
    }

    /// The new index of the saved constraint `old`, found by the latest of its names that still
    /// exists. An earlier name may have passed to a new constraint.
    fn place(&self, old: usize) -> Option<usize> {
        let place = |name| {
            let stayed = old < self.names.count() && self.names.name(old) == name;
            if stayed { Some(old) } else { find(self.names, name) }
        };
        self.history(old).filter_map(place).last()
    }

    /// Whether the renames may give `old` the name of another saved constraint, as when A and B
    /// swap names, or B is removed and A becomes B. The snapshot could then date from before or
    /// after the rename.
    fn is_ambiguous(&self, old: usize) -> bool {
        self.history(old).flat_map(|name| self.new_names(name)).any(|to| {
            let is_anothers = find(self.saved, to).is_some_and(|other| other != old);
            let is_vacated = self.place(old).is_none() || self.new_names(to).next().is_some();
            is_anothers && is_vacated && find(self.names, to).is_some()
        })
    }
}

impl Snapshot<'_> {
    /// Writes, for each of `names`, the index of that constraint in this snapshot, or [`NEW`].
    ///
    /// A rename applies only if the snapshot lacks the new name, so an app can pass all its past renames at
    /// every launch. A rename that gives one saved constraint the name of another is [`Error::ReusedName`].
    /// If either side has no names, constraints match by index, and their number must be the same.
    pub fn origins<'r>(
        &self,
        names: &dyn Names,
        renames: impl Iterator<Item = Rename<'r>> + Clone,
        origins: &mut [u32],
    ) -> Result<()> {
        let saved = &self.names();
        ensure(names.count() == 0 || names.count() == origins.len(), Error::BadShape)?;
        if names.count() == 0 || saved.count() == 0 {
            ensure(origins.len() == self.constraints(), Error::OtherConstraints)?;
            origins.iter_mut().zip(0..).for_each(|(origin, index)| *origin = index);
            return Ok(());
        }
        let update = Update { saved, names, renames };
        ensure(!(0..saved.count()).any(|old| update.is_ambiguous(old)), Error::ReusedName)?;
        origins.fill(NEW);
        for old in 0..saved.count() {
            if let Some(origin @ &mut NEW) = update.place(old).and_then(|new| origins.get_mut(new))
            {
                *origin = old as u32;
            }
        }
        Ok(())
    }
}
