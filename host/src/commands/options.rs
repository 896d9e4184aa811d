//! Options that several commands share.

use rankle::learn::Choice;
use rankle_data::choice::one_of;
use rankle_data::{Dataset, Error, Input, Result, files, notation};
use rankle_learn::analysis::ranking::Faithful;
use rankle_learn::likelihood::mixed::Grouping;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;

/// A ranking value or a weight for each constraint.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Values {
    /// In the order of the file's constraints.
    InOrder(Vec<f64>),
    /// By the constraints' names.
    ByName(BTreeMap<String, f64>),
}

impl Values {
    /// The values in the order of the constraints of `dataset`.
    pub(super) fn in_order(&self, dataset: &Dataset) -> Result<Vec<f64>> {
        let by_name = match self {
            Self::InOrder(values) => return Ok(values.clone()),
            Self::ByName(by_name) => by_name,
        };
        let (names, mut values) = (dataset.names(), vec![None; dataset.constraints.len()]);
        let refuse = |fault: String| {
            let mend = format!("give one for each of {}", names.join(", "));
            Error::usage(format!("<option:values> {fault}"), mend)
        };
        for (name, &value) in by_name {
            let index = notation::find(name, dataset)
                .ok_or_else(|| refuse(format!("has `{name}`, which is no constraint")))?;
            if values[index].replace(value).is_some() {
                return Err(refuse(format!("has {} twice", names[index])));
            }
        }
        let given = |(value, name): (Option<f64>, &&str)| {
            value.ok_or_else(|| refuse(format!("has no value for {name}")))
        };
        values.into_iter().zip(&names).map(given).collect()
    }
}

impl JsonSchema for Values {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Values".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["array", "object"], "format": "values" })
    }
}

/// Reads the a-priori rankings in `file`, as constraint indices `[higher, lower]`.
pub(super) fn a_priori(file: Option<&Input>, dataset: &Dataset) -> Result<Vec<[u32; 2]>> {
    file.map_or(Ok(Vec::new()), |file| files::read_a_priori(file, dataset))
}

/// The faithfulness constraints, from the names in `list` or else from the table `kinds`.
pub(super) fn faithful(
    list: Option<&str>,
    kinds: Option<&Input>,
    dataset: &Dataset,
) -> Result<Option<Faithful>> {
    Ok(match (list, kinds) {
        (Some(list), _) => Some(Faithful::Listed(notation::constraints(list, dataset)?)),
        (None, Some(file)) => Some(Faithful::Kinds(files::read_kinds(file, dataset)?)),
        (None, None) => None,
    })
}

/// Deserialises the option `random`, in which `none` names no grouping.
pub(super) fn groupings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Vec<Grouping>>, D::Error> {
    let names = Vec::<String>::deserialize(deserializer)?;
    Ok(Some(names.iter().filter_map(|name| Grouping::named(name)).collect()))
}

pub(super) fn groupings_schema(_: &mut SchemaGenerator) -> Schema {
    let names = Grouping::NAMES.iter().map(|&(name, _)| name).chain(["none"]);
    json_schema!({ "type": "array", "items": one_of(names.collect()) })
}
