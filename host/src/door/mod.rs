//! The one door to the commands, which the command line, Python and a web page all use.
//!
//! A front end looks a [`Command`] up in [`COMMANDS`](crate::commands::COMMANDS), learns its
//! [`Parameter`]s, sets their [`Value`]s in a [`Call`], and gets a [`Reply`]. Inputs may be in memory,
//! outputs come back as bytes, and the front end's [`Watch`](crate::Watch) supplies the clock and can
//! cancel. So nothing here needs an operating system, unless an input is a path.
//!
//! ```
//! use rankle_host::door::{Client, Value};
//! use rankle_host::{Input, commands};
//!
//! let tableaux = "input,output,frequency,NoCoda,Max\npat,pat,0,1,0\npat,pa,1,0,1";
//! let mut call = commands::find("rank").unwrap().call();
//! call.set("file", Value::File(Input::in_memory("codas.csv", tableaux)))?;
//! call.set("output", Value::Text("hasse.svg".into()))?;
//! let reply = call.run(&Client::new(&|_, _| ()))?;
//! assert_eq!(reply.field("strata").unwrap(), r#"[["NoCoda"],["Max"]]"#);
//! assert!(reply.files[0].bytes.ends_with(b"</svg>\n"));
//! # Ok::<(), rankle_host::Error>(())
//! ```

mod call;
mod fields;
mod parameter;
mod reply;
mod value;

pub use call::Call;
pub use parameter::{Kind, Parameter};
pub(crate) use reply::Outcome;
pub use reply::Reply;
pub use value::Value;

use rankle_data::message::Spelling;
use rankle_data::{Error, Result, Watcher};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;

/// What a command needs from its caller, which is the command line, Python or a web page.
#[derive(Clone, Copy)]
pub struct Client<'a> {
    /// Receives progress reports, and may cancel the command.
    pub watcher: Watcher<'a>,
    /// Formats an option's name for messages, in the caller's syntax: see [`keyword`].
    pub spelling: Spelling,
    /// Whether the result goes to a program, a terminal or a pipe.
    pub reader: Reader,
}

/// Where a command's result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// A program, which may want any of its fields.
    Program,
    /// A person at a terminal, who sees only what is drawn.
    Terminal,
    /// A pipe or a file, which gets what is drawn. Tableaux are written there as a table.
    Pipe,
}

impl<'a> Client<'a> {
    /// A client for a calling program. Messages show options as keyword arguments.
    pub fn new(watcher: Watcher<'a>) -> Self {
        Self { watcher, spelling: keyword, reader: Reader::Program }
    }
}

/// Formats an option as a Python keyword argument: `("n-best", Some("3"))` gives `n_best=3`.
pub fn keyword(name: &str, value: Option<&str>) -> String {
    let name = name.replace('-', "_");
    match value {
        None => format!("`{name}`"),
        Some(number) if number.parse::<f64>().is_ok() => format!("`{name}={number}`"),
        Some(word) => format!("`{name}=\"{word}\"`"),
    }
}

/// All the options of one command, typed. Its fields are the command's [`Parameter`]s.
pub(crate) trait Request: DeserializeOwned + JsonSchema {
    fn run(self, client: &Client<'_>) -> Result<Reply>;
}

/// One of rankle's commands.
#[derive(Clone, Copy)]
pub struct Command {
    /// Its name, such as `learn` or `tagger train`.
    pub name: &'static str,
    /// What it does, in a line without a full stop.
    pub summary: &'static str,
    schema: fn() -> Schema,
    run: fn(Value, &Client<'_>) -> Result<Reply>,
}

impl Command {
    pub(crate) const fn new<R: Request>(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            schema: || {
                let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
                R::json_schema(&mut settings.into_generator())
            },
            run: |options, client| {
                let request =
                    R::deserialize(options).map_err(|error| Error::usage(error.to_string(), ""));
                request?.run(client)
            },
        }
    }

    /// Its arguments and options, in the order of its help.
    pub fn parameters(&self) -> Vec<Parameter> {
        Parameter::all_of(&(self.schema)())
    }

    /// Starts a call of this command, with no option set yet.
    pub fn call(&self) -> Call<'_> {
        Call::new(self)
    }
}
