//! Running a command, and answering with the parts of its reply that the page wants.

use crate::marks::Marks;
use crate::progress::Progress;
use crate::{broken, command, mention, print};
use rankle_host::commands::eval::Evaluated;
use rankle_host::door::{Client, Reader, Value};
use rankle_host::screen::{Block, Markup};
use rankle_host::{Note, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};
use std::fs;

/// A command line, and what to answer with beside its notes and files.
#[derive(Deserialize)]
pub struct Run {
    command: String,
    options: Map<String, Json>,
    #[serde(default)]
    wants: Wants,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wants {
    /// These fields of the result's JSON.
    fields: Vec<String>,
    /// The whole of the result's JSON, in a file of this name.
    json: Option<String>,
    /// What the command would draw in a terminal.
    blocks: bool,
    /// Of `eval`: every cell of its tableaux.
    marks: bool,
    /// Of `eval`: why a candidate loses, given the indices of its tableau and of itself.
    reason: Option<(usize, usize)>,
}

#[derive(Serialize)]
struct Answer<'a> {
    notes: &'a [Note],
    fields: std::collections::BTreeMap<&'a str, Box<RawValue>>,
    blocks: Vec<Block>,
    marks: Option<Marks<'a>>,
    reason: Option<String>,
}

impl Run {
    pub fn answer(&self) -> Result<()> {
        let (mut call, wants) = (command(&self.command)?.call(), &self.wants);
        self.options.iter().try_for_each(|(name, option)| call.set(name, value(option)))?;
        let mut reply = call.run(&Client {
            watcher: &Progress::default(),
            spelling: mention,
            reader: Reader::Program,
        })?;

        // The page offers the files itself, so take them out before the reply can say that it wrote them.
        for file in std::mem::take(&mut reply.files) {
            fs::write(file.path.file_name().unwrap_or_default(), file.bytes).map_err(broken)?;
        }
        wants.json.iter().try_for_each(|name| fs::write(name, reply.json()).map_err(broken))?;
        let fields = wants
            .fields
            .iter()
            .filter_map(|name| Some((&**name, RawValue::from_string(reply.field(name)?).ok()?)));
        let evaluated = reply.result::<Evaluated>();
        print(&Answer {
            notes: &reply.notes,
            fields: fields.collect(),
            blocks: if wants.blocks { reply.draw(Markup::Blocks).blocks } else { Vec::new() },
            marks: evaluated.filter(|_| wants.marks).map(Marks::of),
            reason: evaluated
                .zip(wants.reason)
                .and_then(|(own, (tableau, candidate))| own.tableaux.reason(tableau, candidate)),
        })?;
        // The program is about to end, and freeing a large result piece by piece takes time.
        std::mem::forget(reply);
        Ok(())
    }
}

fn value(option: &Json) -> Value {
    match option {
        Json::Bool(flag) => Value::Flag(*flag),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(value).collect()),
        number => number.to_string().as_str().into(),
    }
}
