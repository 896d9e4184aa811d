//! Any bytes as a file of the coach's: attempts, a lexicon, tokens or frames. What is read is then used.

#![no_main]

use rankle_host::coach::{Frames, Lexicon, Recordings, Table, Tokens};
use rankle_host::commands::coach::{assess, train};
use std::io::Cursor;
use std::sync::LazyLock;

fn trained(tables: Vec<Table>, lexicon: Lexicon) -> Option<Vec<u8>> {
    let options = train::Options { most: Some(20), lexicon, ..Default::default() };
    let trained = train::train(tables, &mut Recordings::default(), &options, &|_, _| ());
    Some(trained.ok()?.pack.content)
}

static ACCENT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    trained(Vec::new(), Lexicon::parse(b"thin TH IH1 N\nsea S IY1").unwrap()).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_, _) = (Tokens::parse(bytes), Frames::parse(bytes, 3));
    let _ = Recordings::default().add("frames.npz".as_ref(), Cursor::new(bytes.to_vec()));
    if let Ok(table) = Table::parse(bytes, &Default::default()) {
        let own = trained(vec![table.clone()], Lexicon::default());
        for pack in own.iter().chain([&*ACCENT]) {
            let (recordings, options) =
                (&mut Recordings::default(), assess::Options { teach: true });
            let _ = assess::assess(pack, table.clone(), recordings, options, &|_, _| ());
        }
    } else if let Ok(lexicon) = Lexicon::parse(bytes) {
        trained(Vec::new(), lexicon);
    }
});
