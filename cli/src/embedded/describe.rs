//! The parser's own table of commands and options, as data.

use crate::Rankle;
use clap::{Arg, ArgAction, Command, CommandFactory};
use serde::Serialize;
use std::any::TypeId;
use std::path::PathBuf;

/// A command, or a group of them.
#[derive(Serialize)]
pub struct Described {
    /// Its name.
    pub name: String,
    /// What it does.
    pub help: String,
    /// Its arguments and options.
    pub parameters: Vec<Parameter>,
    /// The commands in it, if it is a group.
    pub commands: Vec<Described>,
}

/// An argument or an option.
#[derive(Serialize)]
pub struct Parameter {
    /// Its name, without dashes before it.
    pub name: String,
    /// What it does.
    pub help: String,
    /// What one value of it is.
    pub kind: Kind,
    /// The words that it may be, if they are few.
    pub choices: Vec<String>,
    /// Whether it goes by its place, and not by its name.
    pub is_positional: bool,
    /// Whether it must be given.
    pub is_required: bool,
    /// Whether it takes any number of values.
    pub is_list: bool,
    /// Whether it may be given without a value.
    pub may_be_bare: bool,
}

/// What one value of a [`Parameter`] is.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// None: it is given or not.
    Flag,
    /// 0 or 1.
    Switch,
    /// A file to read.
    Input,
    /// A file to write.
    Output,
    /// A whole number.
    Integer,
    /// Any number.
    Real,
    /// A learner's setting: a number, or a word such as `auto`.
    Setting,
    /// `NAME=VALUE`.
    Pair,
    /// Rows of numbers, as `A:B:C,D:E:F`.
    Rows,
    /// Anything else.
    Text,
}

/// Every command.
pub fn describe() -> Vec<Described> {
    let mut parser = Rankle::command().disable_help_subcommand(true);
    parser.build();
    described(&parser).commands
}

fn described(command: &Command) -> Described {
    let is_own = |argument: &&Arg| !["help", "json"].contains(&argument.get_id().as_str());
    Described {
        name: command.get_name().to_owned(),
        help: command.get_about().map(ToString::to_string).unwrap_or_default(),
        parameters: command.get_arguments().filter(is_own).map(parameter).collect(),
        commands: command.get_subcommands().map(described).collect(),
    }
}

fn parameter(argument: &Arg) -> Parameter {
    let choices = argument.get_possible_values();
    Parameter {
        name: argument.get_long().unwrap_or(argument.get_id().as_str()).to_owned(),
        help: argument.get_help().map(ToString::to_string).unwrap_or_default(),
        kind: kind(argument),
        choices: choices.iter().map(|choice| choice.get_name().to_owned()).collect(),
        is_positional: argument.is_positional(),
        is_required: argument.is_required_set(),
        is_list: matches!(argument.get_action(), ArgAction::Append),
        may_be_bare: argument.get_num_args().is_some_and(|count| count.min_values() == 0),
    }
}

fn kind(argument: &Arg) -> Kind {
    let is = |types: &[TypeId]| types.iter().any(|&id| argument.get_value_parser().type_id() == id);
    let integers = [
        TypeId::of::<u8>(),
        TypeId::of::<u16>(),
        TypeId::of::<u32>(),
        TypeId::of::<u64>(),
        TypeId::of::<usize>(),
    ];
    let shape = argument.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
    match shape {
        _ if !argument.get_action().takes_values() => Kind::Flag,
        _ if crate::guard::OUTPUTS.contains(&argument.get_id().as_str()) => Kind::Output,
        _ if is(&[TypeId::of::<PathBuf>()]) => Kind::Input,
        _ if is(&integers) => Kind::Integer,
        _ if is(&[TypeId::of::<f32>(), TypeId::of::<f64>()]) => Kind::Real,
        "0|1" => Kind::Switch,
        "N" if is(&[TypeId::of::<rankle_host::online::Setting>()]) => Kind::Setting,
        _ if shape.contains('=') => Kind::Pair,
        _ if shape.contains(':') => Kind::Rows,
        _ => Kind::Text,
    }
}
