//! The features of a language's segments: the built-in ones, or a table of the user's.

use super::Feature::{self, *};
use super::{Features, unfeatured_marks};
use crate::text::{canonical, quoted};
use crate::{Error, Result, ipa};

/// `+`, `-`, or `None` for `0`.
pub type Value = Option<bool>;

/// Each built-in feature, with its name and then its aliases, separated by spaces.
const NAMES: [(Feature, &str); 32] = [
    (Syllabic, "syllabic syll syl vocalic"),
    (Consonantal, "consonantal cons"),
    (Sonorant, "sonorant son"),
    (Approximant, "approximant approx"),
    (Continuant, "continuant cont"),
    (DelayedRelease, "delayed_release delrel dr"),
    (Nasal, "nasal nas"),
    (Lateral, "lateral lat"),
    (Rhotic, "rhotic"),
    (Strident, "strident strid sibilant"),
    (Voice, "voice voiced voi vce periodic_glottal_source"),
    (SpreadGlottis, "spread_glottis sg spread aspirated"),
    (ConstrictedGlottis, "constricted_glottis cg constricted"),
    (Labial, "labial lab"),
    (Labiodental, "labiodental"),
    (Round, "round rounded rd"),
    (Coronal, "coronal cor"),
    (Anterior, "anterior ant"),
    (Distributed, "distributed distr dist"),
    (Dorsal, "dorsal dors dor"),
    (High, "high hi"),
    (Low, "low lo"),
    (Front, "front"),
    (Back, "back bk"),
    (Central, "central"),
    (Tense, "tense"),
    (AdvancedTongueRoot, "atr advanced_tongue_root"),
    (Reduced, "reduced"),
    (Long, "long"),
    (Fronting, "fronting"),
    (Backing, "backing"),
    (Velaric, "velaric click"),
];

const PLACE: &[Feature] = &[Labial, Coronal, Anterior, Distributed, Dorsal, High, Low, Front, Back];
const LARYNGEAL: &[Feature] = &[Voice, SpreadGlottis, ConstrictedGlottis];
const VOCALIC: &[Feature] = &[High, Low, Front, Back, Central, Round, Tense, AdvancedTongueRoot];

/// (Feature, the features that may change as a side effect): `k → [+nasal]` gives `ŋ`, which is also sonorant
/// and voiced.
const DEPENDENTS: [(Feature, &[Feature]); 16] = [
    (Back, &[Front, Central, Reduced]),
    (Front, &[Back, Central, Reduced]),
    (High, &[Low, Reduced]),
    (Low, &[High, Reduced]),
    (Tense, &[Reduced]),
    (AdvancedTongueRoot, &[Tense, Reduced]),
    (Round, &[Labial, Central, Reduced]),
    (Nasal, &[Sonorant, Voice]),
    (Sonorant, &[Approximant]),
    (Continuant, &[DelayedRelease, Strident, Labiodental, Distributed]),
    (DelayedRelease, &[Strident, Labiodental]),
    (Anterior, &[Distributed]),
    (Lateral, &[Rhotic]),
    (Labial, &[Labiodental, Coronal, Dorsal, High, Front, Back, Strident]),
    (Coronal, &[Labial, Labiodental, Dorsal, High, Front, Back, Strident]),
    (Dorsal, &[Labial, Labiodental, Coronal, High, Front, Back, Strident]),
];

/// A value of each feature for each segment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// The names of the features, one per column.
    pub features: Vec<String>,
    /// The names of the segments, one per row.
    pub segments: Vec<String>,
    /// For each segment, its value of each feature.
    pub rows: Vec<Vec<Value>>,
    /// Whether the values come from the segments' letters and diacritics.
    pub is_built_in: bool,
    /// Each segment whose row is malformed, with its error. Only large multilingual tables tolerate any.
    pub faults: Vec<(String, Error)>,
}

/// `name` in lower case, without spaces or `_-.`, for loose comparison.
fn key(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.', ' '], "")
}

/// The built-in feature that goes by `name`.
fn known_as(name: &str) -> Option<Feature> {
    let name = key(name);
    NAMES.iter().find(|(_, names)| names.split(' ').any(|own| key(own) == name)).map(|own| own.0)
}

impl Table {
    /// The maximum number of features in a table.
    pub const MOST_FEATURES: usize = 200;
    /// A table with more segments than this is taken to be for many languages, as PanPhon's is.
    pub const MOST_OF_A_LANGUAGE: usize = 100;

    /// The built-in features of `segments`. An error names the first that has none.
    pub fn built_in(segments: &[impl AsRef<str>]) -> Result<Self> {
        let row = |segment: &str| {
            let own = Features::of(segment).ok_or_else(|| {
                Error::input(
                    format!("{} has no built-in features", quoted(segment)),
                    "write the segments in the IPA or in ARPAbet, or give features of your own",
                )
            })?;
            Ok(NAMES.iter().map(|&(feature, _)| own.value(feature, segment)).collect())
        };
        let first = |names: &str| names.split(' ').next().unwrap_or(names).to_owned();
        Ok(Self {
            features: NAMES.iter().map(|(_, names)| first(names)).collect(),
            segments: segments.iter().map(|segment| canonical(segment.as_ref()).into()).collect(),
            rows: segments.iter().map(|segment| row(segment.as_ref())).collect::<Result<_>>()?,
            is_built_in: true,
            faults: Vec::new(),
        })
    }

    /// The value of each feature for `segment`. Fails if its row is missing or malformed.
    pub fn row(&self, segment: &str) -> Result<&[Value]> {
        let missing = || {
            let alike =
                ipa::look_alike(segment, Vec::from_iter(self.segments.iter().map(String::as_str)));
            let cause = format!("{} is not in the table of features", quoted(segment));
            Error::input(cause, alike.unwrap_or("add a row for it".into()))
        };
        let row = self.segments.iter().position(|own| own == segment).ok_or_else(missing)?;
        let fault = self.faults.iter().find(|(own, _)| own == segment);
        fault.map_or(Ok(&self.rows[row]), |(_, fault)| Err(fault.clone()))
    }

    /// The table of just these segments.
    pub fn only(&self, segments: &[String]) -> Result<Self> {
        let rows = segments.iter().map(|segment| self.row(segment).map(<[_]>::to_vec));
        Ok(Self {
            features: self.features.clone(),
            segments: segments.to_vec(),
            rows: rows.collect::<Result<_>>()?,
            is_built_in: self.is_built_in,
            faults: Vec::new(),
        })
    }

    /// Adds a feature that is 0 in all segments so far. Characters other than letters, digits and `_.-`
    /// become `_`.
    pub(crate) fn add_feature(&mut self, name: &str) -> Result<()> {
        let is_kept = |c: char| c.is_alphanumeric() || "_.-".contains(c);
        let name =
            canonical(name).trim_matches(|c| !is_kept(c) || c == '-').replace(|c| !is_kept(c), "_");
        let (cause, mend) = if name.is_empty() {
            ("this feature has no name".to_owned(), "name it in letters")
        } else if self.features.contains(&name) {
            (format!("the feature `{name}` is listed twice"), "keep one of them")
        } else if self.features.len() == Self::MOST_FEATURES {
            (format!("there are more than {} features", Self::MOST_FEATURES), "leave some out")
        } else {
            self.features.push(name);
            self.rows.iter_mut().for_each(|row| row.push(None));
            return Ok(());
        };
        Err(Error::input(cause, mend))
    }

    /// The indices of the columns whose heading is a name or an alias of one of `features`.
    fn columns(&self, features: &[Feature]) -> Vec<usize> {
        let is_among = |&column: &usize| {
            known_as(&self.features[column]).is_some_and(|own| features.contains(&own))
        };
        (0..self.features.len()).filter(is_among).collect()
    }

    /// The column of the feature with this name, or the columns of `place` or `laryngeal`.
    pub fn find(&self, name: &str) -> Option<Vec<usize>> {
        let name = &*canonical(name);
        let exact = self.features.iter().position(|own| own == name);
        let loose = || self.features.iter().position(|own| key(own) == key(name));
        let columns = match (exact.or_else(loose), key(name).as_str()) {
            _ if name.starts_with('-') => Vec::new(),
            (Some(column), _) => vec![column],
            (None, "place") => self.columns(PLACE),
            (None, "laryngeal") => self.columns(LARYNGEAL),
            (None, _) => {
                // If the table has only one of `tense` and `atr`, that column serves for both.
                let feature = known_as(name);
                let other = match feature {
                    Some(Tense) => Some(AdvancedTongueRoot),
                    Some(AdvancedTongueRoot) => Some(Tense),
                    _ => None,
                };
                let columns =
                    [feature, other].into_iter().flat_map(|own| self.columns(own.as_slice()));
                columns.take(1).collect()
            }
        };
        (!columns.is_empty()).then_some(columns)
    }

    /// Each segment's value in `column`. A feature that is never `-` is privative, so its `0` becomes `-`.
    pub fn column(&self, column: usize) -> Vec<Value> {
        let is_privative = self.rows.iter().all(|row| row[column] != Some(false));
        self.rows.iter().map(|row| row[column].or(is_privative.then_some(false))).collect()
    }

    /// The default class for `Agree` on these columns, as (column, value, whether it is a tier): obstruents
    /// for laryngeal features, the vowel tier for vowel features, and consonants for place.
    pub(crate) fn domain(&self, columns: &[usize]) -> Option<(usize, bool, bool)> {
        let are_all = |group| columns.iter().all(|column| self.columns(group).contains(column));
        let (feature, value, is_tier) = match [LARYNGEAL, VOCALIC, PLACE].map(are_all) {
            [true, ..] => (Sonorant, false, false),
            [_, true, _] => (Syllabic, true, true),
            [.., true] => (Syllabic, false, false),
            _ => return None,
        };
        Some((*self.columns(&[feature]).first()?, value, is_tier))
    }

    /// Whether a change of the feature `head` may change `dependent` too, from `old` to `new`.
    fn follows(&self, dependent: usize, head: usize, [old, new]: [Value; 2]) -> bool {
        if self.is_built_in {
            let mut lists = DEPENDENTS.iter().filter(|(own, _)| *own == NAMES[head].0);
            let is_listed = lists.any(|(_, list)| list.contains(&NAMES[dependent].0));
            return is_listed || old.is_none() || new.is_none();
        }
        // In a user's table, `dependent` must be specified under only one value of `head`, as `anterior` is
        // only in [+coronal], and must change to or from 0.
        let mut heads =
            self.rows.iter().filter(|row| row[dependent].is_some()).map(|row| row[head]);
        heads.next().is_some_and(|first| heads.all(|other| other == first))
            && (old.is_none() || new.is_none())
    }

    /// The rows that segment `segment` can become when given the (column, value) pairs `values`. Of its other
    /// features, only dependents of the changed ones may differ, and as few as possible.
    ///
    /// With the built-in features, two vowels that have no other partner in backness or rounding may also
    /// differ in `low`, as Turkish `e` and `a` do.
    pub fn changed(&self, segment: usize, values: &[(usize, Value)]) -> Vec<usize> {
        let exact = self.nearest(segment, values, None);
        let feature = |column: usize| self.is_built_in.then(|| NAMES[column].0);
        let is_colour = |&(column, _): &_| matches!(feature(column), Some(Front | Back | Round));
        let is_vowel = |row: usize| self.rows[row][self.columns(&[Syllabic])[0]] == Some(true);
        if !exact.is_empty() || !values.iter().any(is_colour) || !is_vowel(segment) {
            return exact;
        }
        let undone = Vec::from_iter(values.iter().map(|own| (own.0, self.rows[segment][own.0])));
        let mut partners = self.nearest(segment, values, Some(Low));
        partners.retain(|&other| self.nearest(other, &undone, None).is_empty());
        partners
    }

    /// The rows with `values` that are nearest row `segment`. Only dependent features and `free` may differ.
    fn nearest(
        &self,
        segment: usize,
        values: &[(usize, Value)],
        free: Option<Feature>,
    ) -> Vec<usize> {
        let is = |column: usize, feature| self.is_built_in && Some(NAMES[column].0) == feature;
        let columns: Vec<Vec<Value>> =
            values.iter().map(|&(column, _)| self.column(column)).collect();
        let unmet = |other: usize| {
            let wanted = values.iter().zip(&columns);
            wanted
                .filter(move |((_, value), column)| column[other] != *value)
                .map(|((head, _), _)| *head)
        };
        if unmet(segment).next().is_none() {
            return vec![segment];
        }
        let marks =
            |segment: usize| self.is_built_in.then(|| unfeatured_marks(&self.segments[segment]));
        let distance = |other: usize| {
            let pairs = self.rows[segment].iter().zip(&self.rows[other]).enumerate();
            let mut differing = pairs.filter(|(column, (old, new))| {
                // The built-in `atr` differs only where `tense` does.
                old != new
                    && values.iter().all(|own| own.0 != *column)
                    && !is(*column, Some(AdvancedTongueRoot))
            });
            let count = differing.clone().count();
            let follow = differing.all(|(column, (&old, &new))| {
                is(column, free)
                    || unmet(segment).any(|head| self.follows(column, head, [old, new]))
            });
            (follow && marks(other) == marks(segment)).then_some((count, other))
        };
        let fitting = (0..self.rows.len()).filter(|&other| unmet(other).next().is_none());
        let near: Vec<(usize, usize)> = fitting.filter_map(distance).collect();
        let least = near.iter().map(|&(count, _)| count).min();
        near.into_iter()
            .filter(|&(count, _)| Some(count) == least)
            .map(|(_, other)| other)
            .collect()
    }
}

/// The symbol for a feature value: `+`, `-`, or `0` if unspecified.
pub fn sign(value: Value) -> &'static str {
    value.map_or("0", |is| if is { "+" } else { "-" })
}
