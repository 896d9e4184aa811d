//! Any bytes as the cells of a workbook. They are zipped here, since a mutated zip fails its checksum.

#![no_main]

use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const PARTS: [(&str, &str); 4] = [
    (
        "_rels/.rels",
        r#"<Relationships><Relationship Id="r" Target="xl/workbook.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#,
    ),
    ("xl/workbook.xml", r#"<workbook><sheets><sheet name="s" r:id="r"/></sheets></workbook>"#),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="r" Target="worksheets/s.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>"#,
    ),
    (
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
    ),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The fuzzer would seldom find XML tags by chance, so single bytes stand for them.
    let spelt = bytes.iter().flat_map(|byte| match byte {
        b'\n' => br#"</v></c></row><row><c t="str"><v>"#,
        b'\t' => br#"</v></c><c t="str"><v>"#.as_slice(),
        b'#' => b"</v></c><c><v>",
        b'@' => br#"</v></c><c s="1"><v>"#,
        b'$' => br#"</v></c><c t="s"><v>"#,
        b'(' => br#"</v></c><c r=""#,
        b')' => br#""><v>"#,
        _ => std::slice::from_ref(byte),
    });
    let mut sheet = br#"<worksheet><sheetData><row><c t="str"><v>"#.to_vec();
    sheet.extend(spelt.chain(b"</v></c></row></sheetData></worksheet>"));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let parts = PARTS.map(|(name, text)| (name, text.as_bytes()));
    for (name, content) in parts.into_iter().chain([("xl/worksheets/s.xml", sheet.as_slice())]) {
        archive.start_file(name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    let _ = rankle_host::files::parse(archive.finish().unwrap().get_ref(), None);
});
