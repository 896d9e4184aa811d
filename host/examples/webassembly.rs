//! The commands as a WebAssembly module, with no files and no threads. Build it for `wasm32-wasip1`,
//! or for `wasm32-unknown-unknown` with wasm-bindgen, through which some dependencies read the clock.
//!
//! JavaScript writes `{"command": "rank", "options": {…}}` to [`buffer`], calls [`run`], and reads the
//! answer from the same buffer. A file is `{"name": "codas.csv", "bytes": […]}`.
//! `tests/system/host.mjs` does that.

#![cfg(target_arch = "wasm32")]

use rankle_host::door::{Client, Value};
use rankle_host::{Error, Input, Result, Watch, commands};
use serde_json::{Value as Json, json};
use std::cell::RefCell;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn seconds() -> f64;
    safe fn is_cancelled() -> u32;
}

struct Page;

impl Watch for Page {
    fn report(&self, _: u64, _: Option<u64>) {}

    fn is_cancelled(&self) -> bool {
        is_cancelled() != 0
    }

    fn now(&self) -> f64 {
        seconds()
    }
}

thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());

/// Resizes the buffer to `len` bytes, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(len: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|bytes| {
        bytes.resize(len, 0);
        bytes.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its answer, and gives the answer's length.
#[unsafe(no_mangle)]
pub extern "C" fn run() -> usize {
    let request = serde_json::from_slice(&BUFFER.take()).unwrap_or_default();
    let answer = answer(&request).unwrap_or_else(|error| json!({ "error": error.to_string() }));
    BUFFER.set(answer.to_string().into_bytes());
    BUFFER.with_borrow(Vec::len)
}

fn answer(request: &Json) -> Result<Json> {
    let command = request["command"].as_str().and_then(commands::find);
    let mut call = command.ok_or_else(|| Error::usage("there is no such command", ""))?.call();
    for (name, option) in request["options"].as_object().into_iter().flatten() {
        call.set(name, value(option))?;
    }
    let reply = call.run(&Client::new(&Page))?;
    let files = reply.files.iter().map(|file| json!({ "name": file.path, "bytes": file.bytes }));
    let result: Json = serde_json::from_slice(&reply.json()).unwrap_or_default();
    Ok(json!({ "result": result, "files": Vec::from_iter(files) }))
}

fn value(option: &Json) -> Value {
    match option {
        Json::Bool(flag) => Value::Flag(*flag),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(value).collect()),
        Json::Object(_) => {
            let bytes: Vec<u8> =
                serde_json::from_value(option["bytes"].clone()).unwrap_or_default();
            Value::File(Input::in_memory(option["name"].as_str().unwrap_or_default(), bytes))
        }
        other => other.to_string().as_str().into(),
    }
}
