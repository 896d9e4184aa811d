//! An option whose value is the name of a [`Choice`].
//!
//! Mark such a field `#[serde(deserialize_with = "by_name")]` and `#[schemars(with = "NameOf<C>")]`.

use rankle::learn::Choice;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Error};
use std::borrow::Cow;

/// Wraps the enum `C` so that it deserialises from a variant's name. Its JSON schema lists the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameOf<C>(pub C);

impl<'de, C: Choice> Deserialize<'de> for NameOf<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        C::named(&name).map(Self).ok_or_else(|| Error::custom(format!("`{name}` is unknown")))
    }
}

impl<C: Choice> JsonSchema for NameOf<C> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<C>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        one_of(C::NAMES.iter().map(|&(name, _)| name).collect())
    }
}

/// The schema of a string that is one of `names`.
pub fn one_of(names: Vec<&str>) -> Schema {
    json_schema!({ "type": "string", "enum": names })
}

/// Deserialises an optional `C` from its name.
pub fn by_name<'de, D: Deserializer<'de>, C: Choice>(
    deserializer: D,
) -> Result<Option<C>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|NameOf(choice)| choice))
}
