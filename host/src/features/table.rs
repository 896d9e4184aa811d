//! The features of a language's segments: the built-in ones, or a table of the user's.

use super::Feature::{self, *};
use super::{Features, unfeatured_marks};
use crate::files::{self, Grid, Row, canonical, quoted};
use crate::{Error, Result};
use rankle::generate::Rules;
use std::path::Path;

/// `+`, `-`, or `None` for `0`.
pub type Value = Option<bool>;

/// The built-in features, each by its name and then by the others that it goes by.
const NAMES: [(Feature, &str); 31] = [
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
    (Voice, "voice voiced voi vce"),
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
    (Tense, "tense atr"),
    (Reduced, "reduced"),
    (Long, "long"),
    (Fronting, "fronting"),
    (Backing, "backing"),
    (Velaric, "velaric click"),
];

const PLACE: &[Feature] = &[Labial, Coronal, Anterior, Distributed, Dorsal, High, Low, Front, Back];
const LARYNGEAL: &[Feature] = &[Voice, SpreadGlottis, ConstrictedGlottis];
const VOCALIC: &[Feature] = &[High, Low, Front, Back, Central, Round, Tense];

/// The built-in features that a change to another may take with it, since they are partly defined by it.
const DEPENDENTS: [(Feature, &[Feature]); 15] = [
    (Back, &[Front, Central, Reduced]),
    (Front, &[Back, Central, Reduced]),
    (High, &[Low, Reduced]),
    (Low, &[High, Reduced]),
    (Tense, &[Reduced]),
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
    /// The features.
    pub features: Vec<String>,
    /// The segments.
    pub segments: Vec<String>,
    /// For each segment, its value of each feature.
    pub rows: Vec<Vec<Value>>,
    /// Whether the values come from the segments' letters and diacritics.
    pub is_built_in: bool,
}

/// A name without its capitals and separators.
fn key(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.', ' '], "")
}

/// The built-in feature that goes by `name`.
fn known_as(name: &str) -> Option<Feature> {
    let name = key(name);
    NAMES.iter().find(|(_, names)| names.split(' ').any(|own| key(own) == name)).map(|own| own.0)
}

impl Table {
    /// The most features in a table.
    pub const MOST_FEATURES: usize = 200;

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
        })
    }

    /// Reads a table with a header of features, and then a segment and its values on each row.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_bytes(path)?).map_err(|error| error.in_file(path))
    }

    /// The same from the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let grid = Grid::parse(bytes)?;
        let is_values = |row: &Row<'_>| {
            let values = row.filled().filter(|cell| value(cell.text()).is_some());
            values.count() * 2 >= row.filled().count().max(2)
        };
        let mend = "put the features on the first row, and below it a segment and its +, - or 0 for \
                    each, with tabs between";
        let first = grid.rows().find(is_values);
        let first =
            first.ok_or_else(|| Error::input("no row has a segment and its values", mend))?;
        // Above the header there may be a title.
        let header = grid.rows().take_while(|row| row.line() < first.line());
        let header = header.reduce(|best, row| {
            let is_full = best.filled().count() + 1 >= first.filled().count().max(3);
            if is_full { best } else { row }
        });
        let header =
            header.ok_or_else(|| first.first().error("the features have no names", mend))?;
        let rows = grid.below(header);
        let (count, widest) =
            (rows.clone().count(), rows.clone().map(Row::width).max().unwrap_or(0));
        let width = widest.min(2 * Self::MOST_FEATURES);
        let values = |index: usize| {
            rows.clone().filter(|row| value(row.cell(index).text()).is_some()).count()
        };
        let has_names = |&index: &usize| 2 * values(index) < count && !first.cell(index).is_blank();
        let names = (0..width)
            .find(has_names)
            .ok_or_else(|| first.first().error("no column has the segments", mend))?;
        // R, for one, writes no cell above the segments.
        let shift = usize::from(header.first().index() == names && header.width() + 1 == widest);

        // A column without any value has notes.
        let columns: Vec<usize> =
            (shift..width).filter(|&index| index != names && values(index) > 0).collect();
        let mut table = Self::default();
        for &index in &columns {
            let cell = header.cell(index - shift);
            if cell.is_blank() {
                let stray = rows.clone().map(|row| row.cell(index)).find(|cell| !cell.is_blank());
                return Err(stray
                    .unwrap_or(cell)
                    .error("this cell is under no feature", "look for a separator too many"));
            }
            table.add_feature(cell.text()).map_err(|error| cell.error(error.cause, error.mend))?;
        }
        // Some programs list the edge of the word, which needs no features here.
        for row in rows.filter(|row| !matches!(row.cell(names).text(), "#" | "<#" | "#>")) {
            table.add_row(row, names, &columns)?;
        }
        if table.features.is_empty() || table.segments.is_empty() {
            return Err(header.first().error("the table has no features or no segments", mend));
        }
        Ok(table)
    }

    /// Adds a feature that is 0 in any segments so far. What the notation needs becomes `_`.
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

    fn add_row(&mut self, row: Row<'_>, names: usize, columns: &[usize]) -> Result<()> {
        let cell = row.cell(names);
        cell.check()?;
        let segment = canonical(cell.text()).into_owned();
        if segment.is_empty()
            || segment.contains(|c: char| c.is_whitespace() || c.is_control() || c == ',')
        {
            let cause = format!("{} cannot name a segment", quoted(&segment));
            return Err(cell.error(cause, "write one segment, without spaces or commas"));
        } else if self.segments.contains(&segment) {
            return Err(
                cell.error(format!("{} is listed twice", quoted(&segment)), "keep one of them")
            );
        } else if self.segments.len() == Rules::MOST_LISTED {
            let cause = format!("there are more than {} segments", Rules::MOST_LISTED);
            return Err(cell.error(cause, "list only those that the words use"));
        }
        let values = self.features.iter().zip(columns).map(|(feature, &index)| {
            let cell = row.cell(index);
            cell.check()?;
            value(cell.text()).ok_or_else(|| {
                let found = if cell.is_blank() { "no value".into() } else { quoted(cell.text()) };
                cell.error(
                    format!("{} has {found} for `{feature}`", quoted(&segment)),
                    "write +, - or 0",
                )
            })
        });
        self.rows.push(values.collect::<Result<_>>()?);
        self.segments.push(segment);
        Ok(())
    }

    /// The table as [`Table::parse`] reads it.
    pub fn text(&self) -> String {
        let line = |(segment, row): (&String, &Vec<Value>)| {
            let values: Vec<&str> = row.iter().map(|&value| sign(value)).collect();
            format!("{segment}\t{}\n", values.join("\t"))
        };
        let lines: String = self.segments.iter().zip(&self.rows).map(line).collect();
        format!("\t{}\n{lines}", self.features.join("\t"))
    }

    /// The columns of those of these built-in features that the table has, by any of their names.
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
            (None, _) => self.columns(known_as(name).as_slice()).into_iter().take(1).collect(),
        };
        (!columns.is_empty()).then_some(columns)
    }

    /// The values of a feature in each segment. One that is never `-` is privative: its `0` is `-`.
    pub fn column(&self, column: usize) -> Vec<Value> {
        let is_privative = self.rows.iter().all(|row| row[column] != Some(false));
        self.rows.iter().map(|row| row[column].or(is_privative.then_some(false))).collect()
    }

    /// Where textbooks mean segments to agree in these features: among those that have a value of
    /// another feature, and whether that is on their tier.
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
        // As `anterior` has a value only in coronals.
        let mut heads =
            self.rows.iter().filter(|row| row[dependent].is_some()).map(|row| row[head]);
        heads.next().is_some_and(|first| heads.all(|other| other == first))
            && (old.is_none() || new.is_none())
    }

    /// The segments that are `segment` with these values of these features. They differ from it in
    /// nothing else or, failing that, in the fewest features that depend on those that changed.
    pub fn changed(&self, segment: usize, values: &[(usize, Value)]) -> Vec<usize> {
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
                old != new && values.iter().all(|own| own.0 != *column)
            });
            let count = differing.clone().count();
            let follow = differing.all(|(column, (&old, &new))| {
                unmet(segment).any(|head| self.follows(column, head, [old, new]))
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

/// How a value is written.
pub fn sign(value: Value) -> &'static str {
    value.map_or("0", |is| if is { "+" } else { "-" })
}

fn value(text: &str) -> Option<Value> {
    match text {
        "+" => Some(Some(true)),
        "-" | "−" | "–" => Some(Some(false)),
        "0" => Some(None),
        _ => None,
    }
}
