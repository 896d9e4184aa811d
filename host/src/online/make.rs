//! Making a learner from its name and settings, or from a snapshot.

use super::{Online, Typed};
use crate::dataset::StoredGrammar;
use crate::{Error, Result};
use rankle::Start;
use rankle::learn::ranking::Gla;
use rankle::learn::{self, Choice, Maker, Method, Sign, Value, Visitor};
use rankle::store::{Carried, NEW, Names, Snapshot};

/// Settings under the names of their options, in the order in which they apply.
pub type Settings<'a> = [(&'a str, Value<'a>)];

/// The names of all online learners.
pub fn names() -> Vec<&'static str> {
    struct Roll(Vec<&'static str>);

    impl Visitor for Roll {
        fn visit<M: Method>(&mut self, method: M) {
            self.0.push(method.name());
        }
    }

    let mut roll = Roll(Vec::new());
    learn::each(&mut roll);
    roll.0
}

/// Whether the learner `name` would heed `setting`.
pub fn takes(name: &str, setting: &str) -> bool {
    struct Probe<'a>(&'a str);

    impl Maker for Probe<'_> {
        type Made = bool;

        fn make<M: Method>(self, mut method: M) -> rankle::Result<bool> {
            Ok(method.set(self.0, Value::Number(1.0)) != Err(rankle::Error::UnknownSetting))
        }
    }

    learn::named(name.as_bytes(), Probe(setting)).unwrap_or(false)
}

pub(super) fn configured<M: Method>(mut method: M, settings: &Settings<'_>) -> Result<M> {
    let name = method.name();
    for &(setting, value) in settings {
        let given = match value {
            Value::Number(number) => format!("--{setting} {number}"),
            Value::Word(word) => format!("--{setting} {word}"),
            Value::Stages(_) => format!("--{setting}"),
        };
        match method.configure(setting, value) {
            Ok(()) => {}
            Err(rankle::Error::UnknownSetting) if setting == "theory" => {
                return Err(Error::usage(
                    format!("{name} cannot learn under {given}"),
                    "leave out --theory or --learner",
                ));
            }
            Err(rankle::Error::UnknownSetting) => {
                return Err(Error::usage(
                    format!("{name} would ignore --{setting}"),
                    "leave it out, or pick another --learner",
                ));
            }
            Err(_) => {
                return Err(Error::usage(
                    format!("{name} cannot take {given}"),
                    "`rankle learn --help` gives the range",
                ));
            }
        }
    }
    Ok(method)
}

pub(super) fn on_heap<M: Method>(method: M, start: Start<'_>) -> Result<Typed<M>> {
    let (name, constraints) = (method.name(), start.constraints());
    let words = Typed::words_needed(&method, constraints).map_err(|error| match error {
        rankle::Error::TooLarge => {
            let words = method.layout(constraints).words();
            let amount = match words as f64 * 4.0 / 1e9 {
                _ if words == usize::MAX => "more memory than there is".to_owned(),
                gigabytes => format!("{gigabytes:.1} GB of memory"),
            };
            let exact_vote = matches!(name, "halving" | "weighted-majority");
            let mend = if exact_vote {
                "use --learner sampled-majority"
            } else {
                "lower its capacities, or pick another --learner"
            };
            Error::input(format!("{name} would need {amount} for {constraints} constraints"), mend)
        }
        _ => Error::usage(
            format!("the settings of {name} are out of range"),
            "`rankle learn --help` gives each range",
        ),
    })?;
    Ok(Typed::new(method, start, vec![0; words])?)
}

/// A new learner.
pub fn begin(name: &str, settings: &Settings<'_>, start: Start<'_>) -> Result<Box<dyn Online>> {
    struct Begin<'a>(&'a Settings<'a>, Start<'a>);

    impl Maker for Begin<'_> {
        type Made = Result<Box<dyn Online>>;

        fn make<M: Method>(self, method: M) -> rankle::Result<Self::Made> {
            Ok(configured(method, self.0)
                .and_then(|method| Ok(Box::new(on_heap(method, self.1)?) as _)))
        }
    }

    learn::named(name.as_bytes(), Begin(settings, start)).map_err(|_| {
        Error::usage(
            format!("there is no online learner `{name}`"),
            format!("pick one of {}", names().join(", ")),
        )
    })?
}

/// Gives a GLA its plasticity factors, if there are any, and its fixed rankings.
pub fn give(learner: &mut dyn Online, factors: &[f32], fixed: &[[u32; 2]]) -> Result<()> {
    let Some(gla) = learner.typed_mut::<Gla>() else { return Ok(()) };
    if !factors.is_empty() {
        gla.set_plasticity_factors(factors)?;
    }
    gla.fix_rankings(fixed, &mut vec![0; gla.constraints()]).map_err(|error| match error {
        rankle::Error::Inconsistent => {
            Error::input("the fixed rankings form a cycle", "take one of them out")
        }
        error => error.into(),
    })
}

/// A GLA that speaks and learns as a file's grammar does in Praat.
pub fn gla_of(stored: &StoredGrammar) -> Result<Box<dyn Online>> {
    let mut gla = Gla {
        leak: stored.leak,
        fixed_rankings: stored.fixed.len() as u32,
        sign: Sign::Any,
        ..Gla::DEFAULT
    };
    gla.set("theory", Value::Word(stored.theory.name()))?;
    stored.noise.map(|noise| gla.set("noise", Value::Number(noise.into()))).transpose()?;
    let mut learner: Box<dyn Online> = Box::new(on_heap(gla, Start::at(&stored.values))?);
    give(&mut *learner, &stored.factors, &stored.fixed)?;
    Ok(learner)
}

/// A learner that goes on from a snapshot.
pub struct Resumed {
    /// The learner.
    pub learner: Box<dyn Online>,
    /// What changed, if the constraints are not those of the snapshot.
    pub carried: Option<Carried>,
    /// The constraints that the snapshot lacks.
    pub added: Vec<String>,
    /// The snapshot's constraints that are gone.
    pub removed: Vec<String>,
}

/// The learner in a snapshot, with changes to its settings, carried over to the constraints `names`.
pub fn resume(
    bytes: &[u8],
    names: &[&str],
    renames: &[(String, String)],
    settings: &Settings<'_>,
) -> Result<Resumed> {
    let snapshot = Snapshot::open(bytes).map_err(|error| match error {
        rankle::Error::BadMagic => Error::input(
            "this is not a snapshot",
            "give a file that `rankle learn -o` or a device saved",
        ),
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
            "write --rename as OLD=NEW",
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
            "give the file that it was learnt from, or --rename OLD=NEW",
        ));
    }
    let (learner, carried) =
        snapshot.make(Resume { snapshot, names, origins: &origins, settings })??;
    Ok(Resumed { learner, carried, added, removed })
}

struct Resume<'a> {
    snapshot: Snapshot<'a>,
    names: &'a [&'a str],
    origins: &'a [u32],
    settings: &'a Settings<'a>,
}

impl Maker for Resume<'_> {
    type Made = Result<(Box<dyn Online>, Option<Carried>)>;

    fn make<M: Method>(self, _: M) -> rankle::Result<Self::Made> {
        Ok(self.resume(self.snapshot.method::<M>()?))
    }
}

impl Resume<'_> {
    fn resume<M: Method>(&self, saved: M) -> Result<(Box<dyn Online>, Option<Carried>)> {
        let Self { snapshot, names, origins, settings } = self;
        let method = configured(saved, settings)?;
        if method.theory() != saved.theory() {
            return Err(Error::usage(
                "the snapshot was learnt under another theory",
                "leave out --theory",
            ));
        }
        let start = |&origin: &u32| {
            if origin == NEW { method.flat_value() } else { snapshot.start().real(origin as usize) }
        };
        let mut learner =
            on_heap(method, Start::at(&origins.iter().map(start).collect::<Vec<_>>()))?;
        let in_place = origins.iter().copied().eq(0..snapshot.constraints() as u32);
        if in_place && method == saved && learner.load(snapshot).is_ok() {
            return Ok((Box::new(learner), None));
        }
        let carried = learner.carry_over(snapshot, names, origins)?;
        let mut learner: Box<dyn Online> = Box::new(learner);
        if let Ok(gla) = snapshot.method::<Gla>() {
            // A device takes these from its new pack. Here there is only the snapshot to give them.
            let old = Typed::<Gla>::from_snapshot(
                snapshot,
                vec![0; gla.layout(snapshot.constraints()).words()],
            )?;
            let (factors, fixed) = old.given()?;
            let factors: Vec<f32> = origins
                .iter()
                .map(|&origin| *factors.get(origin as usize).unwrap_or(&1.0))
                .collect();
            let place =
                |old: u32| origins.iter().position(|&origin| origin == old).map(|new| new as u32);
            let fixed: Vec<_> = fixed
                .iter()
                .filter_map(|&[higher, lower]| Some([place(higher)?, place(lower)?]))
                .collect();
            give(&mut *learner, &factors, &fixed)?;
        }
        Ok((learner, Some(carried)))
    }
}
