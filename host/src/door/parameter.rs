//! A command's arguments and options, read from the JSON Schema of its request.
//!
//! A field's type gives its [`Kind`], and its doc comment is its help. `#[schemars(extend(…))]` says the
//! rest, under these keys:
//!
//! | key | meaning |
//! |---|---|
//! | `positional` | it goes by its place, and not by its name |
//! | `needed` | it must be given: `true`, or the name of an option that can stand in for it |
//! | `conflicts`, `requires` | the options that may not be given with it, or must be, between spaces |
//! | `value` | its placeholder in the help, such as `V,V,...` |
//! | `heading` | the heading in the help of this option and those after it |
//! | `product` | what an output holds, so that a misleading name can be refused; or `folder` |
//! | `replaces` | `model`, for an output that may overwrite that input |
//! | `bare` | it may be given without a value |
//! | `hyphens` | its value may start with a hyphen |
//! | `format` | `names` or `ranking`, for text that a program may also give as lists |

use super::Value;
use rankle::learn::Choice;
use rankle_data::disk::Product;
use rankle_data::text::quoted;
use rankle_data::{Error, Result};
use schemars::Schema;
use serde::Serialize;
use serde_json::Value as Json;

/// The type of a [`Parameter`]'s value, or of each item if it takes a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// True or false. On a command line, it is given or not.
    Flag,
    /// A learner's setting that is 0 or 1.
    Switch,
    /// A file to read.
    Input,
    /// A file to write.
    Output,
    /// A whole number.
    Integer,
    /// Any number.
    Real,
    /// A number for each constraint: a list in file order, or a map from the names.
    Values,
    /// A learner's setting: a number, or a word such as `auto`.
    Setting,
    /// `NAME=VALUE`.
    Pair,
    /// A learning schedule: rows of (examples, plasticity, noise), or the text `N:P:SD,N:P:SD`.
    Rows,
    /// Constraints: a list, or `A,B`.
    Names,
    /// Strata: a list of lists, or `A >> B, C`.
    Ranking,
    /// Text with no special syntax.
    Text,
}

/// An argument or an option.
#[derive(Clone, Debug, Serialize)]
pub struct Parameter {
    /// Its name, with hyphens between its words.
    pub name: String,
    /// What it does, without a full stop. Show it through [`spell`](crate::message::spell).
    pub help: String,
    /// A longer help text. Only a learner's settings have one.
    pub long_help: Option<String>,
    /// The heading under which the help lists it.
    pub heading: Option<String>,
    /// The placeholder for its value in the help, such as `FILE`.
    pub placeholder: String,
    /// The type of its value, or of each item if it takes a list.
    pub kind: Kind,
    /// The allowed values, or empty if any is allowed. For `NAME=VALUE`, they restrict `VALUE`.
    pub choices: Vec<String>,
    /// Whether it is a positional argument.
    pub is_positional: bool,
    /// Whether it must be given.
    pub is_required: bool,
    /// Whether it takes any number of values.
    pub is_list: bool,
    /// Whether it may be given without a value.
    pub may_be_bare: bool,
    /// Whether its value may start with a hyphen.
    pub allows_hyphens: bool,
    #[serde(skip)]
    schema: Json,
}

impl Parameter {
    /// A parameter for each property of `schema`.
    pub(super) fn all_of(schema: &Schema) -> Vec<Self> {
        let properties = schema.get("properties").and_then(Json::as_object);
        let mut heading = None;
        let parameter = |(name, schema): (&String, &Json)| {
            heading = schema["heading"].as_str().map(str::to_owned).or(heading.take());
            Self {
                heading: heading.clone().filter(|name| name != "Options"),
                ..Self::new(name, schema)
            }
        };
        properties.into_iter().flatten().map(parameter).collect()
    }

    fn new(name: &str, schema: &Json) -> Self {
        let item = schema.get("items").unwrap_or(schema);
        // An optional field has the types `[T, "null"]`.
        let of_type = item["type"].as_str().or(item["type"][0].as_str());
        let (kind, placeholder) =
            match (of_type, item["format"].as_str().or(schema["format"].as_str())) {
                (_, Some("input")) => (Kind::Input, "FILE"),
                (_, Some("output")) => (Kind::Output, "FILE"),
                (_, Some("switch")) => (Kind::Switch, "0|1"),
                (_, Some("setting")) => (Kind::Setting, "N"),
                (_, Some("rows")) => (Kind::Rows, "N:P:SD,..."),
                (_, Some("values")) => (Kind::Values, "V,V,..."),
                (_, Some("names")) => (Kind::Names, "NAME,..."),
                (_, Some("ranking")) => (Kind::Ranking, "RANKING"),
                (Some("array"), _) => (Kind::Pair, "NAME=VALUE"),
                (Some("boolean"), _) => (Kind::Flag, ""),
                (Some("integer"), _) => (Kind::Integer, "N"),
                (Some("number"), _) => (Kind::Real, "X"),
                _ => (Kind::Text, "NAME"),
            };
        let choices = item["enum"].as_array().or(item["prefixItems"][1]["enum"].as_array());
        let help = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        Self {
            name: name.to_owned(),
            help: help.trim_end_matches('.').to_owned(),
            long_help: schema["details"].as_str().map(str::to_owned),
            heading: None,
            placeholder: schema["value"].as_str().unwrap_or(placeholder).to_owned(),
            kind,
            choices: choices
                .into_iter()
                .flatten()
                .filter_map(Json::as_str)
                .map(str::to_owned)
                .collect(),
            is_positional: schema["positional"] == true,
            is_required: schema["needed"] == true,
            is_list: schema.get("items").is_some(),
            may_be_bare: schema["bare"] == true || kind == Kind::Switch,
            allows_hyphens: schema["hyphens"] == true,
            schema: schema.clone(),
        }
    }

    /// The option names under `key` in this parameter's schema, such as those under `conflicts`.
    pub(super) fn related(&self, key: &str) -> impl Iterator<Item = &str> {
        self.schema[key].as_str().unwrap_or_default().split_whitespace()
    }

    /// The kind of file that this output writes, if that is fixed and not chosen by the extension.
    pub(super) fn product(&self) -> Option<Product> {
        Product::named(self.schema["product"].as_str()?)
    }

    /// Whether it is an output that names a folder.
    pub(super) fn is_folder(&self) -> bool {
        self.schema["product"] == "folder"
    }

    /// Coerces `value` to this parameter's type, such as `"3"` to `Count(3)`, or fails with a type error.
    pub(super) fn convert(&self, value: Value) -> Result<Value> {
        let items = match value {
            _ if !self.is_list => return self.convert_item(value),
            Value::Flag(true) if self.may_be_bare => Vec::new(),
            Value::Map(pairs) if self.kind == Kind::Pair => pairs
                .iter()
                .map(|(name, value)| Value::List(vec![name.as_str().into(), value.clone()]))
                .collect(),
            Value::List(items) => items,
            one => vec![one],
        };
        items
            .into_iter()
            .map(|item| self.convert_item(item))
            .collect::<Result<_>>()
            .map(Value::List)
    }

    fn convert_item(&self, value: Value) -> Result<Value> {
        use Value::{Count, File, Flag, List, Map, Number, Text};
        let number = value.number();
        let numbers =
            |items: &[Value]| items.iter().map(|it| it.number().map(Number)).collect::<Option<_>>();
        let split = |text: &str, at| Vec::from_iter(text.split(at).map(Value::from));
        let converted = match (self.kind, &value) {
            (Kind::Flag, Flag(_)) | (Kind::Input, File(_)) | (Kind::Integer, Count(_)) => {
                Some(value.clone())
            }
            (Kind::Flag, Count(_) | Number(_)) => {
                number.filter(|&it| it == 0.0 || it == 1.0).map(|it| Flag(it == 1.0))
            }
            (Kind::Switch, &Flag(flag)) => Some(Number(flag.into())),
            (Kind::Input | Kind::Output, Text(path)) => Some(File(path.into())),
            (Kind::Output, File(file)) => file.path().map(|_| value.clone()),
            (Kind::Integer, Text(text)) if let Ok(count) = text.trim().parse() => {
                Some(Count(count))
            }
            // A negative number stays a `Number`, for `check` to refuse.
            (Kind::Integer, _) => number
                .filter(|&it| it.fract() == 0.0 && it < u64::MAX as f64)
                .map(|it| if it < 0.0 { Number(it) } else { Count(it as u64) }),
            (Kind::Real, _) => number.map(Number),
            (Kind::Setting | Kind::Switch, Text(_)) => Some(number.map_or(value.clone(), Number)),
            (Kind::Setting | Kind::Switch, _) => number.map(Number),
            (Kind::Values, Map(pairs)) => pairs
                .iter()
                .map(|(name, it)| Some((name.clone(), Number(it.number()?))))
                .collect::<Option<_>>()
                .map(Map),
            (Kind::Values, _) => numbers(value.items()).map(List),
            (Kind::Pair, Text(text)) => {
                // In `HEADING=ROLE`, split at the last `=`, since the heading may contain one.
                let halves = if self.choices.is_empty() {
                    text.split_once('=')
                } else {
                    text.rsplit_once('=')
                };
                Some(
                    halves
                        .map_or(List(vec![value.clone()]), |(name, other)| self.pair(name, other)),
                )
            }
            (Kind::Pair, List(pair)) if let [name, other] = &pair[..] => {
                Some(self.pair(&name.to_string(), &other.to_string()))
            }
            (Kind::Rows, Text(text)) => {
                let row = |row| numbers(&split(row, ':')).map_or(List(vec![row.into()]), List);
                Some(List(text.split(',').map(row).collect()))
            }
            (Kind::Rows, List(rows)) => rows
                .iter()
                .map(|row| numbers(row.items()).map(List))
                .collect::<Option<_>>()
                .map(List),
            (Kind::Names, List(_)) => Some(Text(value.to_string())),
            (Kind::Ranking, List(strata)) => {
                Some(Text(Vec::from_iter(strata.iter().map(Value::to_string)).join(" >> ")))
            }
            (Kind::Text, Text(text)) if !self.choices.is_empty() => Some(Text(text.to_lowercase())),
            (Kind::Text | Kind::Names | Kind::Ranking, Text(_) | Count(_) | Number(_)) => {
                Some(Text(value.to_string()))
            }
            _ => None,
        };
        converted.ok_or_else(|| self.wrong_type(&quoted(&value.to_string())))
    }

    fn pair(&self, name: &str, value: &str) -> Value {
        let halves = match self.choices.is_empty() {
            true => [name.to_owned(), value.to_owned()],
            false => [name.trim().to_owned(), value.trim().to_lowercase()],
        };
        Value::List(halves.map(Value::Text).into())
    }

    /// The error for a value of the wrong type. `given` is the value or its type's name, for the message.
    pub fn wrong_type(&self, given: &str) -> Error {
        let expected = match self.kind {
            Kind::Flag | Kind::Switch => "True or False",
            Kind::Input => "a path, bytes or a table",
            Kind::Output => "a path",
            Kind::Integer if self.is_list => "whole numbers",
            Kind::Integer => "a whole number",
            Kind::Real if self.is_list => "numbers",
            Kind::Real | Kind::Setting => "a number",
            Kind::Values => "a number for each constraint",
            Kind::Pair => "a mapping",
            Kind::Rows => "rows of numbers",
            Kind::Names | Kind::Ranking | Kind::Text => "a string",
        };
        Error::usage(format!("<option:{}> takes {expected}, and got {given}", self.name), "")
    }

    /// Fails if a converted `value` is out of range, or is none of the choices.
    pub(super) fn check(&self, value: &Value) -> Result<()> {
        let items = match value {
            Value::Map(pairs) => &Vec::from_iter(pairs.iter().map(|(_, value)| value.clone())),
            _ => value.items(),
        };
        let Some((item, advice)) = items.iter().find_map(|item| Some((item, self.advice(item)?)))
        else {
            return Ok(());
        };
        let shown = Vec::from_iter(item.items().iter().map(Value::to_string));
        let shown = quoted(&shown.join(if self.kind == Kind::Pair { "=" } else { ":" }));
        Err(Error::usage(format!("invalid value {shown} for <option:{}>: {advice}", self.name), ""))
    }

    /// Advice for the error message if `item` is invalid, or `None` if it is valid.
    fn advice(&self, item: &Value) -> Option<String> {
        let is_choice =
            |word: &Value| self.choices.is_empty() || self.choices.contains(&word.to_string());
        let choices = || format!("one of {}", self.choices.join(", "));
        match (self.kind, item.items()) {
            (Kind::Text, _) => (!is_choice(item)).then(|| format!("give {}", choices())),
            (Kind::Pair, [_, other]) => {
                (!is_choice(other)).then(|| format!("write a heading, =, and {}", choices()))
            }
            (Kind::Pair, _) => Some(format!("write it as {}", self.placeholder)),
            (Kind::Rows, [Value::Number(count), _, _]) if f64::from(*count as u32) == *count => {
                None
            }
            (Kind::Rows, _) => Some("write count:plasticity:noise, as in 22000:2:10".into()),
            (Kind::Integer | Kind::Real | Kind::Values, _) => self.range_advice(item.number()?),
            _ => None,
        }
    }

    fn range_advice(&self, number: f64) -> Option<String> {
        let item = self.schema.get("items").unwrap_or(&self.schema);
        let bound = |key: &str| self.schema[key].as_f64().or(item[key].as_f64());
        let most = bound("maximum").or((item["format"] == "uint32").then_some(u32::MAX.into()));
        // The core crate computes in `f32`, so a number that overflows `f32` counts as infinite.
        let is_finite = (number as f32).is_finite();
        Some(match (bound("exclusiveMinimum"), bound("minimum"), most) {
            (Some(floor), ..) if number <= floor || !is_finite => {
                format!("give a number above {floor}")
            }
            (_, Some(least), _) if number < least => {
                format!("give a number that is {least} or more")
            }
            (.., Some(most)) if number > most => format!("give a number that is {most} or less"),
            _ if !is_finite => "give a finite number, such as 0.5".into(),
            _ => return None,
        })
    }
}
