//! The value of an option, as a front end gives it.

use rankle_data::Input;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use std::fmt;

/// The value of an option. [`Call::set`](super::Call::set) converts it to the option's type, so text
/// will do for a number, and one item for a list.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A whole number, 0 or more.
    Count(u64),
    /// Any number.
    Number(f64),
    /// Text.
    Text(String),
    /// A path, or a file in memory.
    File(Input),
    /// Several values.
    List(Vec<Value>),
    /// Values by name.
    Map(Vec<(String, Value)>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Value {
    /// The items of a list, or else the value alone.
    pub(super) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The value as a number. Text is parsed, so `"2.5"` gives 2.5.
    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(*count as f64),
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }
}

/// Formats the value as on a command line: `1,2` for a list, `A=1,B=2` for a map.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => u8::from(*flag).fmt(formatter),
            Self::Count(count) => count.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
            Self::File(file) => file.name().display().fmt(formatter),
            Self::List(items) => {
                Vec::from_iter(items.iter().map(Self::to_string)).join(",").fmt(formatter)
            }
            Self::Map(entries) => {
                let pairs = entries.iter().map(|(name, value)| format!("{name}={value}"));
                Vec::from_iter(pairs).join(",").fmt(formatter)
            }
        }
    }
}

impl<'de> Deserializer<'de> for Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Flag(flag) => visitor.visit_bool(flag),
            Self::Count(count) => visitor.visit_u64(count),
            Self::Number(number) => visitor.visit_f64(number),
            Self::Text(text) => visitor.visit_string(text),
            Self::File(file) => {
                let name = file.name().as_os_str().as_encoded_bytes().to_vec();
                match file.content() {
                    Some(bytes) => SeqDeserializer::new([&name[..], bytes].into_iter())
                        .deserialize_any(visitor),
                    None => visitor.visit_byte_buf(name),
                }
            }
            Self::List(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Self::Map(entries) => {
                MapDeserializer::new(entries.into_iter()).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
