//! The natural classes of a table of features.

use rankle_data::features::{Table, sign};
use std::collections::BTreeSet;

/// The limit on the number of natural classes. Those with the fewest features are kept.
const MOST_CLASSES: usize = 1500;
/// A class's complement is added as a class too, if the class has at most this many features.
const COMPLEMENTED: usize = 2;

/// The index of the class of all segments and the edge, which pads a short constraint.
pub(super) const UNUSED: usize = 0;
/// The index of the class that holds only the word boundary, `#`.
pub(super) const EDGE: usize = 1;
/// The index of the class of all segments, without the word boundary.
pub(super) const ANY: usize = 2;

/// The segments that share some values of features.
#[derive(Clone, Debug, Default)]
pub(super) struct Class {
    pub members: Vec<u16>,
    /// The shortest list of features that defines the class, each with whether its value is `+`.
    pub features: Vec<(usize, bool)>,
    /// Whether `members` are the segments that do not match `features`.
    pub is_complement: bool,
}

impl Class {
    /// Its number of features, plus one if it is a complement.
    pub fn size(&self) -> usize {
        self.features.len() + usize::from(self.is_complement)
    }

    /// The class as a rules file writes it, such as `[+voice]`, `[^+voice]` or `#`.
    pub fn name(&self, table: &Table) -> String {
        let value =
            |&(feature, is): &(usize, bool)| sign(Some(is)).to_owned() + &table.features[feature];
        let values: Vec<String> = self.features.iter().map(value).collect();
        match self.members[..] {
            [0] => "#".into(),
            _ => format!("[{}{}]", if self.is_complement { "^" } else { "" }, values.join(" ")),
        }
    }
}

/// [`UNUSED`], [`EDGE`] and [`ANY`], then the natural classes by breadth-first search over
/// features, then their complements. Segments are numbered from 1.
pub(super) fn natural(table: &Table) -> Vec<Class> {
    let last = table.rows.len() as u16;
    let plain = |members| Class { members: Vec::from_iter(members), ..Class::default() };
    let mut classes = vec![plain(0..=last), plain(0..=0), plain(1..=last)];
    let mut seen = BTreeSet::from([Vec::new(), classes[ANY].members.clone()]);
    let mut parent = ANY;
    while let Some(wider) = classes.get(parent).filter(|_| classes.len() < MOST_CLASSES).cloned() {
        for (feature, value) in (0..table.features.len()).flat_map(|at| [(at, true), (at, false)]) {
            let mut members = wider.members.clone();
            members.retain(|&segment| table.rows[usize::from(segment) - 1][feature] == Some(value));
            if classes.len() < MOST_CLASSES && seen.insert(members.clone()) {
                let features = [wider.features.as_slice(), &[(feature, value)]].concat();
                classes.push(Class { members, features, is_complement: false });
            }
        }
        parent += 1;
    }
    for class in ANY + 1..classes.len() {
        let class = classes[class].clone();
        let members: Vec<u16> = (1..=last).filter(|own| !class.members.contains(own)).collect();
        if class.features.len() <= COMPLEMENTED && seen.insert(members.clone()) {
            classes.push(Class { members, is_complement: true, ..class });
        }
    }
    classes
}
