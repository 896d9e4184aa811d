//! One call of a command: its options are set and checked, and then it is run.

use super::{Client, Command, Kind, Parameter, Reply, Value};
use rankle_data::disk::{self, Guard};
use rankle_data::{Error, Result};
use std::path::{Path, PathBuf};

/// A command, and the options that it has been given.
pub struct Call<'a> {
    command: &'a Command,
    parameters: Vec<Parameter>,
    /// The options set so far, in order, as (index in `parameters`, value).
    given: Vec<(usize, Value)>,
}

impl<'a> Call<'a> {
    pub(super) fn new(command: &'a Command) -> Self {
        Self { command, parameters: command.parameters(), given: Vec::new() }
    }

    /// The command's arguments and options.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Gives the option `name` a value. It fails only on an unknown name or a wrong type; running the
    /// call checks the rest.
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let unknown = || Error::usage(format!("{} has no <option:{name}>", self.command.name), "");
        let index = self.parameters.iter().position(|it| it.name == name).ok_or_else(unknown)?;
        let parameter = &self.parameters[index];
        self.given.retain(|&(other, _)| other != index);
        if parameter.is_list && parameter.may_be_bare && value == Value::Flag(false) {
            return Ok(());
        }
        match parameter.convert(value)? {
            Value::Flag(false) => {}
            Value::List(items) if items.is_empty() && !parameter.may_be_bare => {}
            value => self.given.push((index, value)),
        }
        Ok(())
    }

    /// Runs the command. The files that it makes are in the reply.
    pub fn run(self, client: &Client<'_>) -> Result<Reply> {
        self.check()?;
        let named = |(index, value): (usize, Value)| (self.parameters[index].name.clone(), value);
        let reply =
            (self.command.run)(Value::Map(self.given.into_iter().map(named).collect()), client)?;
        client.watcher.check().map(|()| reply)
    }

    /// Runs the command, and writes its files. It fails before any work is done if one of them could
    /// not be written, has a misleading name, or would overwrite an input.
    pub fn run_and_write(self, client: &Client<'_>) -> Result<Reply> {
        self.check()?;
        let outputs = self.paths(|it| it.kind == Kind::Output && !it.is_folder());
        let folders = self.paths(Parameter::is_folder);
        // `learn` and `tagger train` may go on from a model and replace it.
        let models = self.paths(|it| it.name == "model");
        let updated = self.paths(|it| it.related("replaces").count() > 0).pop();
        let updated =
            updated.filter(|output| models.iter().any(|model| disk::is_same_file(model, output)));
        let inputs =
            self.paths(|it| it.kind == Kind::Input && !(it.name == "model" && updated.is_some()));
        Guard { inputs, outputs, updated }.run(|| {
            for (parameter, path) in self.files() {
                parameter.product().map_or(Ok(()), |product| disk::check_name(path, product))?;
            }
            let reply = self.run(client)?;
            folders.iter().try_for_each(|folder| disk::make_folder(folder))?;
            reply.files.iter().try_for_each(|file| disk::replace(&file.path, &file.bytes))?;
            Ok(reply)
        })
    }

    /// Whether any option names a file to write.
    pub fn has_outputs(&self) -> bool {
        self.files().any(|(parameter, _)| parameter.kind == Kind::Output)
    }

    /// Each path that was given, beside its parameter.
    fn files(&self) -> impl Iterator<Item = (&Parameter, &Path)> {
        self.given.iter().flat_map(|(index, value)| {
            value.items().iter().filter_map(|item| match item {
                Value::File(file) => Some((&self.parameters[*index], file.path()?)),
                _ => None,
            })
        })
    }

    fn paths(&self, is_wanted: impl Fn(&Parameter) -> bool) -> Vec<PathBuf> {
        self.files()
            .filter(|(parameter, _)| is_wanted(parameter))
            .map(|(_, path)| path.into())
            .collect()
    }

    /// Fails on a value that is out of range, on options that conflict, and on one that is missing.
    fn check(&self) -> Result<()> {
        let has =
            |name: &str| self.given.iter().any(|&(index, _)| self.parameters[index].name == name);
        let spelt = |name: &str| match self.parameters.iter().find(|it| it.name == name) {
            Some(parameter) if parameter.is_positional => format!("the argument `{name}`"),
            _ => format!("<option:{name}>"),
        };
        for (index, value) in &self.given {
            let parameter = &self.parameters[*index];
            let name = spelt(&parameter.name);
            parameter.check(value)?;
            if let Some(other) = parameter.related("conflicts").find(|other| has(other)) {
                let cause = format!("{name} cannot be used with {}", spelt(other));
                return Err(Error::usage(cause, "leave out one of them"));
            }
            if let Some(other) = parameter.related("requires").find(|other| !has(other)) {
                return Err(Error::usage(
                    format!("{name} needs {}", spelt(other)),
                    "give both, or neither",
                ));
            }
        }
        for parameter in self.parameters.iter().filter(|it| !has(&it.name)) {
            let cause = match parameter.related("needed").next() {
                Some(other) if !has(other) => {
                    format!("{} or {} is required", spelt(&parameter.name), spelt(other))
                }
                _ if parameter.is_required => format!("{} is required", spelt(&parameter.name)),
                _ => continue,
            };
            return Err(Error::usage(cause, ""));
        }
        Ok(())
    }
}
