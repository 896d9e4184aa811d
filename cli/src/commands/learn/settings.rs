//! An option for each setting that a learner declares.

use crate::arguments::rename;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use rankle::learn::Range;
use rankle::learn::ranking::Stage;
use rankle_host::commands::learn::Algorithm;
use rankle_host::online::{self, Declared, Setting};

/// The settings that were given. The learner checks their ranges.
#[derive(Clone)]
pub struct Settings(pub online::Settings);

/// Each setting, as each learner declares it. `--samples` means something else, so the GLA's setting
/// of that name is left to `--set`.
fn declarations() -> Vec<Vec<(&'static str, Declared)>> {
    let mut settings: Vec<Vec<(_, Declared)>> = Vec::new();
    for learner in Algorithm::all() {
        for declared in learner.declared().into_iter().filter(|one| one.name != "samples") {
            match settings.iter_mut().find(|others| others[0].1.name == declared.name) {
                Some(others) => others.push((learner.name(), declared)),
                None => settings.push(vec![(learner.name(), declared)]),
            }
        }
    }
    settings
}

fn option(declarations: &[(&str, Declared)]) -> Arg {
    let Declared { name, help, range, .. } = declarations[0].1;
    let line = |alike: &[(&str, Declared)]| {
        let Declared { help, range, default, .. } = &alike[0].1;
        let learners: Vec<&str> = alike.iter().map(|&(learner, _)| learner).collect();
        let range = if let Range::Words(_) = range { String::new() } else { format!(" ({range})") };
        format!("{}: {help}{range} [default: {default}]", learners.join(", "))
    };
    let lines: Vec<String> = declarations.chunk_by(|a, b| a.1 == b.1).map(line).collect();
    let option = Arg::new(name).long(name).help(help).long_help(lines.join("\n"));
    let any = |text: &str| Ok::<_, String>(Setting::parse(text));
    match range {
        Range::Reals { .. } | Range::Counts { .. } => {
            option.value_name("N").allow_negative_numbers(true).value_parser(any)
        }
        Range::Switch => option
            .value_name("0|1")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("1")
            .value_parser(any),
        Range::Words(_) => {
            let lists = declarations.iter().map(|(_, declared)| match declared.range {
                Range::Words(words) => words,
                _ => &[],
            });
            let widest = lists.max_by_key(|words| words.len()).expect("there is one");
            option
                .value_name("NAME")
                .value_parser(PossibleValuesParser::new(widest).map(Setting::Word))
        }
        Range::Stages => option
            .value_name("N:P:SD,...")
            .value_parser(stages)
            .conflicts_with_all(["plasticity", "noise"]),
    }
}

fn stages(text: &str) -> Result<Setting, String> {
    let stage = |text: &str| match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
        [data, plasticity, noise] => Some(Stage {
            data: data.parse().ok()?,
            plasticity: plasticity.parse().ok()?,
            noise: noise.parse().ok()?,
        }),
        _ => None,
    };
    let stages = text.split(',').map(|text| {
        stage(text).ok_or(format!("`{text}` is not count:plasticity:noise, as in 22000:2:10"))
    });
    stages.collect::<Result<_, _>>().map(Setting::Stages)
}

impl clap::Args for Settings {
    fn augment_args(command: Command) -> Command {
        let set = Arg::new("set").long("set").value_name("NAME=VALUE").value_parser(rename);
        command
            .next_help_heading("Settings")
            .args(declarations().iter().map(|declarations| option(declarations)))
            .arg(set.action(ArgAction::Append).help("Any setting, by its name"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Settings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = online::Settings::default();
        for name in matches.ids().map(clap::Id::as_str) {
            if let Ok(Some(setting)) = matches.try_get_one::<Setting>(name) {
                settings.set(name, setting.clone());
            }
        }
        for (name, value) in matches.get_many::<(String, String)>("set").into_iter().flatten() {
            settings.set(name, Setting::parse(value));
        }
        Ok(Self(settings))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
