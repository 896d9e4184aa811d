//! A learner's settings as options: one for each setting that some learner declares, and `set`.

use super::Algorithm;
use crate::online::{Declared, Setting, Settings};
use rankle::learn::Range;
use rankle::learn::ranking::Stage;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, json};
use std::sync::LazyLock;

/// For each setting, every learner that declares it, with the declaration. The GLA's `samples` is left
/// out because `learn` has another option of that name; `set` still reaches it.
static DECLARATIONS: LazyLock<Vec<Vec<(Algorithm, Declared)>>> = LazyLock::new(|| {
    let mut settings: Vec<Vec<(_, Declared)>> = Vec::new();
    for learner in Algorithm::all() {
        for declared in learner.declared().into_iter().filter(|one| one.name != "samples") {
            match settings.iter_mut().find(|others| others[0].1.name == declared.name) {
                Some(others) => others.push((learner, declared)),
                None => settings.push(vec![(learner, declared)]),
            }
        }
    }
    settings
});

/// The schema of the option for one setting.
fn property(declarations: &[(Algorithm, Declared)]) -> serde_json::Value {
    let Declared { help, range, .. } = declarations[0].1;
    let line = |alike: &[(Algorithm, Declared)]| {
        let Declared { help, range, default, .. } = &alike[0].1;
        let learners: Vec<&str> = alike.iter().map(|(learner, _)| learner.name()).collect();
        let range = if let Range::Words(_) = range { String::new() } else { format!(" ({range})") };
        format!("{}: {help}{range} [default: {default}]", learners.join(", "))
    };
    let lines: Vec<String> = declarations.chunk_by(|a, b| a.1 == b.1).map(line).collect();
    let mut schema =
        json!({ "description": help, "details": lines.join("\n"), "heading": "Settings" });
    match range {
        Range::Reals { .. } | Range::Counts { .. } => schema["format"] = json!("setting"),
        Range::Switch => schema["format"] = json!("switch"),
        Range::Words(_) => {
            let lists = declarations.iter().map(|(_, declared)| match declared.range {
                Range::Words(words) => words,
                _ => &[],
            });
            schema["enum"] = json!(lists.max_by_key(|words| words.len()));
        }
        Range::Stages => {
            schema["format"] = json!("rows");
            schema["conflicts"] = json!("plasticity noise");
        }
    }
    schema
}

impl JsonSchema for Settings {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Settings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schema_of(|_| true)
    }
}

/// The schema of the settings of just the learners that can train a tagger.
pub fn linear_settings(_: &mut SchemaGenerator) -> Schema {
    schema_of(Algorithm::is_linear)
}

/// An option for each setting of the learners that are `wanted`, and `set`.
fn schema_of(wanted: fn(Algorithm) -> bool) -> Schema {
    let mut properties = Map::new();
    for all in DECLARATIONS.iter() {
        let own = Vec::from_iter(all.iter().filter(|(learner, _)| wanted(*learner)).cloned());
        properties.extend(own.first().map(|(_, first)| (first.name.into(), property(&own))));
    }
    let set = json!({ "description": "Any setting, by its name", "type": "array", "items": { "type": "array" } });
    properties.insert("set".into(), set);
    json_schema!({ "type": "object", "properties": properties })
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

/// Reads the learner's settings from a map of a command's options, and ignores the other keys.
impl<'de> Visitor<'de> for Settings {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("settings")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged)]
        enum Given {
            Number(f64),
            Word(String),
            Stages(Vec<[f64; 3]>),
        }
        let stage = |[data, plasticity, noise]: [f64; 3]| Stage {
            data: data as u32,
            plasticity: plasticity as f32,
            noise: noise as f32,
        };
        let mut by_name = Vec::<(String, String)>::new();
        while let Some(name) = map.next_key::<String>()? {
            if name == "set" {
                by_name = map.next_value()?;
            } else if DECLARATIONS.iter().any(|all| all[0].1.name == name) {
                let setting = match map.next_value()? {
                    Given::Number(number) => Setting::Number(number),
                    Given::Word(word) => Setting::Word(word),
                    Given::Stages(rows) => Setting::Stages(rows.into_iter().map(stage).collect()),
                };
                self.set(&name, setting);
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        by_name.iter().for_each(|(name, value)| self.set(name, Setting::parse(value)));
        Ok(self)
    }
}
