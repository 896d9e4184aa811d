//! Making a learner from a snapshot.

use super::make::{configure_gla, configured, on_heap};
use super::methods::AnyMethod;
use super::{Online, Typed};
use rankle::Start;
use rankle::learn::ranking::Gla;
use rankle::learn::{Maker, Method, Value};
use rankle::store::pack::MODEL;
use rankle::store::{Carried, NEW, Names, Pack, Snapshot};
use rankle_data::{Error, Input, Note, Result};
use std::path::PathBuf;

/// A snapshot that a user gave.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The snapshot.
    pub bytes: Vec<u8>,
    /// The file that it came from, for errors.
    pub file: Option<PathBuf>,
    /// The old and the new name of each constraint that has been renamed since.
    pub renames: Vec<(String, String)>,
}

impl Model {
    /// The snapshot in `file`. If `file` is a pack, this is the pack's starting model.
    pub fn read(file: &Input, renames: Vec<(String, String)>) -> Result<Self> {
        let bytes = file.bytes()?.into_owned();
        let packed = Pack::open(&bytes).and_then(|pack| pack.section(MODEL)).map(<[u8]>::to_vec);
        Ok(Self { bytes: packed.unwrap_or(bytes), file: Some(file.name().into()), renames })
    }

    /// The saved learner, carried over to the constraints `names`, with changes to its settings.
    pub fn resume(&self, names: &[&str], settings: &[(&str, Value<'_>)]) -> Result<Resumed> {
        resume(&self.bytes, names, &self.renames, settings).map_err(|error| self.placed(error))
    }

    /// [`Model::resume`] for a command that will not learn: it fails unless the snapshot has a value
    /// for each of `names`. The notes say what was dropped.
    pub fn resume_complete(&self, names: &[&str]) -> Result<(Box<dyn Online>, Vec<Note>)> {
        let resumed = self.resume(names, &[])?;
        if !resumed.added.is_empty() {
            return Err(self.placed(Error::input(
                format!("the snapshot has no value for {}", resumed.added.join(", ")),
                "go on learning with `learn` and <option:model>, or give <option:rename=OLD=NEW>",
            )));
        }
        let notes = resumed.notes();
        Ok((resumed.learner, notes))
    }

    fn placed(&self, error: Error) -> Error {
        self.file.iter().fold(error, |error, file| error.in_file(file))
    }
}

/// A learner restored from a snapshot.
pub struct Resumed {
    /// The learner.
    pub learner: Box<dyn Online>,
    /// A report of carrying the state over to new constraints or settings. `None` if it loaded as is.
    pub carried: Option<Carried>,
    /// The names of the resumed learner's constraints that the snapshot lacks.
    pub added: Vec<String>,
    /// The names of the snapshot's constraints that the resumed learner lacks.
    pub removed: Vec<String>,
}

impl Resumed {
    /// Notes on the constraints that were added or removed, and on any state that was lost.
    pub fn notes(&self) -> Vec<Note> {
        let listed = |what: &str, names: &[String]| {
            (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
        };
        let forgot = "part of what the learner remembered no longer holds under these constraints, \
                      and was dropped";
        let changes = [
            listed(
                "the file lacks these constraints of the snapshot, which are dropped",
                &self.removed,
            ),
            self.carried.filter(|carried| carried.reset != 0).map(|_| forgot.to_owned()),
            listed("the snapshot lacks these constraints, which start afresh", &self.added),
        ];
        changes.into_iter().flatten().map(Note::remark).collect()
    }
}

/// The learner in a snapshot, with changes to its settings, carried over to the constraints `names`.
pub fn resume(
    bytes: &[u8],
    names: &[&str],
    renames: &[(String, String)],
    settings: &[(&str, Value<'_>)],
) -> Result<Resumed> {
    let snapshot = Snapshot::open(bytes).map_err(|error| match error {
        rankle::Error::BadMagic => {
            Error::input("this is not a snapshot", "give a file that `learn` or a device saved")
        }
        error => error.into(),
    })?;
    let (saved, constraints) = (snapshot.names(), snapshot.constraints());
    if saved.get(0).is_none() && constraints != names.len() {
        let cause = format!(
            "the snapshot has {constraints} constraints without names, and the file has {}",
            names.len()
        );
        return Err(Error::input(cause, "give the file that it was learnt from"));
    }
    let is_stray = |(from, to): &&(String, String)| {
        saved.find(from.as_bytes()).is_none() && !names.contains(&to.as_str())
    };
    if let Some((from, to)) = renames.iter().find(is_stray) {
        return Err(Error::usage(
            format!("the snapshot has no `{from}`, and the file no `{to}`"),
            "write <option:rename> as OLD=NEW",
        ));
    }
    let mut origins = vec![NEW; names.len()];
    snapshot.origins(
        &names,
        renames.iter().map(|(from, to)| (from.as_bytes(), to.as_bytes())),
        &mut origins,
    )?;
    let added = names
        .iter()
        .zip(&origins)
        .filter(|(_, origin)| **origin == NEW)
        .map(|(name, _)| name.to_string());
    let kept: std::collections::HashSet<usize> =
        origins.iter().map(|&origin| origin as usize).collect();
    let removed =
        (0..constraints).filter(|old| !kept.contains(old)).filter_map(|old| saved.get(old));
    let (added, removed): (Vec<_>, _) = (added.collect(), removed.map(str::to_owned).collect());
    if added.len() == names.len() {
        return Err(Error::input(
            "the snapshot has none of the file's constraints",
            "give the file that it was learnt from, or <option:rename=OLD=NEW>",
        ));
    }
    let saved = snapshot.make(SavedMethod(snapshot))?;
    let method = configured(&*saved, settings)?;
    if method.theory() != saved.theory() {
        let cause = "the snapshot was learnt under another theory";
        return Err(Error::usage(cause, "leave out <option:theory>"));
    }
    let mut start = on_heap(&*method, Start::flat(names.len()))?.values();
    for (start, &origin) in start.iter_mut().zip(&origins).filter(|(_, origin)| **origin != NEW) {
        *start = snapshot.start().real(origin as usize);
    }
    let mut learner = on_heap(&*method, Start::at(&start))?;
    let in_place = origins.iter().copied().eq(0..constraints as u32);
    if in_place && method.declared() == saved.declared() && learner.stored().load(&snapshot).is_ok()
    {
        return Ok(Resumed { learner, carried: None, added, removed });
    }
    let carried = Some(learner.stored().carry_over(&snapshot, &names, &origins)?);
    if let Ok(gla) = snapshot.method::<Gla>() {
        // A device gets the plasticity factors and fixed rankings from its new pack. There is no pack
        // here, so copy them from the snapshot.
        let old = Typed::<Gla>::from_snapshot(&snapshot, vec![0; gla.layout(constraints).words()])?;
        let (factors, fixed) = old.given()?;
        let factors: Vec<f32> =
            origins.iter().map(|&origin| *factors.get(origin as usize).unwrap_or(&1.0)).collect();
        let place =
            |old: u32| origins.iter().position(|&origin| origin == old).map(|new| new as u32);
        let fixed: Vec<_> = fixed
            .iter()
            .filter_map(|&[higher, lower]| Some([place(higher)?, place(lower)?]))
            .collect();
        configure_gla(&mut *learner, &factors, &fixed)?;
    }
    Ok(Resumed { learner, carried, added, removed })
}

/// The learner in a snapshot, as it was saved.
pub fn open(snapshot: &Snapshot<'_>) -> rankle::Result<Box<dyn Online>> {
    let method = snapshot.make(SavedMethod(*snapshot))?;
    let mut learner = method.begin(Start::flat(snapshot.constraints()))?;
    learner.stored().load(snapshot).map(|()| learner)
}

/// A [`Maker`] that boxes the snapshot's method, with its saved settings.
struct SavedMethod<'a>(Snapshot<'a>);

impl Maker for SavedMethod<'_> {
    type Made = Box<dyn AnyMethod>;

    fn make<M: Method>(self, _: M) -> rankle::Result<Self::Made> {
        Ok(Box::new(self.0.method::<M>()?))
    }
}
