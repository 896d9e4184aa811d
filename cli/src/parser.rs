//! The parser of the command line, made from the host's table of commands and their parameters.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use rankle_host::Result;
use rankle_host::commands::COMMANDS;
use rankle_host::door::{Call, Command as Described, Kind, Parameter, Value};
use rankle_host::message::spell;
use std::path::PathBuf;

const ABOUT: &str = "Optimality Theory, and learning of ranked and weighted constraints: from a \
                     linguist's file to a fitted grammar, and from there to a device";

/// The name and summary of each command that has subcommands.
const GROUPS: [(&str, &str); 2] = [
    ("coach", "Learn an accent from attempts at sentences, and judge each sound of new ones"),
    ("tagger", "Label sequences, from files in CRFsuite's format or in columns"),
];

/// Of the options that stand under a heading, `-h` shows only these. `--help` shows them all.
const USUAL: &[&str] = &["learner", "theory", "data", "sigma2", "without", "output", "input"];
/// How many of a command's examples `-h` shows.
const FEW_EXAMPLES: usize = 2;

/// An option as it is typed on the command line.
pub fn flag(name: &str, value: Option<&str>) -> String {
    value.map_or_else(|| format!("--{name}"), |value| format!("--{name} {value}"))
}

/// Builds the clap parser. To start quickly, it adds a command's arguments only if `is_wanted` accepts the
/// last word of the command's name, such as `train`.
pub fn parser(is_wanted: &dyn Fn(&str) -> bool) -> Command {
    let json = Arg::new("json").long("json").global(true).action(ArgAction::SetTrue);
    let mut root = group("rankle", ABOUT)
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(100)
        .arg(json.help("Print one JSON object instead of tables").display_order(1000));
    for described @ Described { name, summary, .. } in COMMANDS {
        let (group_name, word) = name.split_once(' ').unwrap_or(("", name));
        let mut command = Command::new(word).about(*summary);
        if is_wanted(word) {
            let few = examples(name)
                .lines()
                .skip_while(|&line| line != "Examples:")
                .take(1 + FEW_EXAMPLES);
            command = command
                .after_help(Vec::from_iter(few).join("\n"))
                .after_long_help(examples(name))
                .args(described.parameters().iter().map(|parameter| argument(name, parameter)));
        }
        root = match GROUPS.iter().find(|&&(name, _)| name == group_name) {
            None => root.subcommand(command),
            Some(&(name, about)) => match root.find_subcommand(name) {
                Some(_) => root.mut_subcommand(name, |group| group.subcommand(command)),
                None => root.subcommand(group(name, about).subcommand(command)),
            },
        };
    }
    let shell = Arg::new("shell").value_name("SHELL").required(true).help("The shell");
    let completions = Command::new("completions")
        .about("Print the script that lets a shell complete rankle's commands and options")
        .after_help(examples("completions"))
        .arg(shell.value_parser(value_parser!(clap_complete::Shell)));
    root.subcommand(completions)
}

fn group(name: &'static str, about: &'static str) -> Command {
    let command = Command::new(name).about(about).after_help(examples(name));
    command.subcommand_required(true).arg_required_else_help(true)
}

/// The end of a command's help: its section of `examples.txt`.
fn examples(command: &str) -> &'static str {
    let mut sections =
        include_str!("examples.txt").split("## ").filter_map(|it| it.split_once('\n'));
    sections.find(|&(name, _)| name == command).map_or("", |(_, text)| text.trim_end())
}

fn argument(command: &str, parameter: &Parameter) -> Arg {
    let Parameter { name, kind, choices, placeholder, .. } = parameter;
    let mut argument =
        Arg::new(name).help(spell(&parameter.help, flag)).required(parameter.is_required);
    if let Some(details) = &parameter.long_help {
        argument = argument.long_help(details);
    }
    if !parameter.is_positional {
        argument = parameter
            .heading
            .iter()
            .fold(argument.long(name), |it, heading| it.help_heading(heading.clone()))
            .hide_short_help(parameter.heading.is_some() && !USUAL.contains(&name.as_str()));
    }
    // The list of all learners would take a fifth of `-h`.
    if name == "learner" {
        let all = format!(
            "{}\n\n[possible values: {}]",
            spell(&parameter.help, flag),
            choices.join(", ")
        );
        argument = argument.hide_possible_values(true).long_help(all);
    }
    argument = match (command, name.as_str()) {
        (_, "output") => argument.short('o'),
        ("tagger train" | "tagger tag", "model") => argument.short('m'),
        ("tagger tag", "quiet") => argument.short('q'),
        ("tagger tag", "n-best") => argument.visible_alias("k"),
        (_, "frames") => argument.num_args(1..),
        _ if parameter.is_positional && parameter.is_list => argument.num_args(1..),
        _ => argument,
    };
    if *kind == Kind::Flag {
        return argument.action(ArgAction::SetTrue);
    }
    let is_number = matches!(kind, Kind::Integer | Kind::Real | Kind::Setting);
    let has_commas = *kind == Kind::Values
        || parameter.is_list && (is_number || *kind == Kind::Text && placeholder.contains(','));
    argument = argument
        .value_name(placeholder)
        .action(if parameter.is_list || has_commas { ArgAction::Append } else { ArgAction::Set })
        .value_delimiter(has_commas.then_some(','))
        .allow_negative_numbers(is_number)
        .allow_hyphen_values(parameter.allows_hyphens || *kind == Kind::Values);
    if parameter.may_be_bare {
        argument = argument.num_args(0..=1).require_equals(true);
    }
    match kind {
        Kind::Input | Kind::Output => argument.value_parser(value_parser!(PathBuf)),
        Kind::Text if !choices.is_empty() => {
            argument.value_parser(PossibleValuesParser::new(choices)).ignore_case(true)
        }
        _ => argument,
    }
}

/// The call of `command` with the options in `matches`.
pub fn call(command: &'static Described, matches: &ArgMatches) -> Result<Call<'static>> {
    let mut call = command.call();
    for name in matches.ids().map(clap::Id::as_str) {
        let Some(parameter) = call.parameters().iter().find(|it| it.name == name) else { continue };
        let value = |word: &std::ffi::OsStr| match parameter.kind {
            Kind::Input | Kind::Output => Value::File(word.into()),
            _ => Value::Text(word.to_string_lossy().into()),
        };
        let mut values = Vec::from_iter(matches.get_raw(name).into_iter().flatten().map(value));
        let value = match parameter.kind {
            Kind::Flag => Value::Flag(matches.get_flag(name)),
            _ if parameter.is_list || parameter.kind == Kind::Values => Value::List(values),
            _ => values.pop().unwrap_or(Value::Flag(true)),
        };
        call.set(name, value)?;
    }
    Ok(call)
}
