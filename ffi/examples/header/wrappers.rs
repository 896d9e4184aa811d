//! What the Swift, Kotlin and JavaScript wrappers need of the header: its enums and, for
//! WebAssembly, where each field of a struct lies.

use heck::{ToLowerCamelCase, ToShoutySnakeCase};

/// The structs that the JavaScript wrapper reads, writes or makes room for.
const STRUCTS: &str = "attempt carried example grammar info names pack recipe rules sentence \
                       setting sound summary tagger verdict word_score";

/// The lines of a declaration between its braces, without comments.
fn members<'a>(header: &'a str, kind: &str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let head = [" {", "\n"]
        .iter()
        .find_map(|end| header.split_once(&format!("{kind} rankle_{name}{end}")));
    let lines = head.unwrap_or_else(|| panic!("the header has no rankle_{name}")).1.lines();
    let lines = lines.map(str::trim).take_while(|line| !line.starts_with('}'));
    lines.filter(|line| !line.starts_with("//")).filter_map(|line| line.strip_suffix([',', ';']))
}

/// The names of an enum's values, which must count up from `first`, as a list in `case`.
fn values(header: &str, name: &str, first: u32, case: fn(&str) -> String) -> Vec<String> {
    let prefix = format!("RANKLE_{}_", name.to_uppercase());
    let value = |(line, number): (&str, u32)| {
        let name =
            line.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(&format!(" = {number}")));
        case(name.unwrap_or_else(|| panic!("`{line}` should have the value {number}")))
    };
    members(header, "enum", name).zip(first..).map(value).collect()
}

/// Items with commas between them, five to a line.
fn lines(items: &[String], before: &str, after: &str) -> String {
    items.chunks(5).map(|items| format!("{before}{}{after}\n", items.join(", "))).collect()
}

/// A struct's size, and the offset and type of each field, with pointers of 32 bits.
fn layout(header: &str, name: &str) -> String {
    let (mut fields, mut end, mut alignment) = (Vec::new(), 0usize, 1);
    for member in members(header, "struct", name) {
        let (declared, count) = member.split_once('[').unwrap_or((member, "1]"));
        let count: usize = count.trim_end_matches(']').parse().expect("an array has a length");
        let (c_type, field) = declared.split_at(declared.rfind([' ', '*']).expect("a type") + 1);
        let (kind, size) = match c_type.trim() {
            pointer if pointer.ends_with('*') => ("Uint32", 4),
            "uint32_t" | "size_t" | "rankle_position" => ("Uint32", 4),
            "char" => ("Uint8", 1),
            "uint16_t" => ("Uint16", 2),
            "uint64_t" => ("BigUint64", 8),
            "float" => ("Float32", 4),
            "double" => ("Float64", 8),
            other => panic!("the size of `{other}` is not known"),
        };
        let offset = end.next_multiple_of(size);
        fields.push(format!("{}: [{offset}, \"{kind}\"]", field.to_lower_camel_case()));
        (end, alignment) = (offset + count * size, alignment.max(size));
    }
    let (bytes, fields) = (end.next_multiple_of(alignment), lines(&fields, "    ", ","));
    let name = name.to_lower_camel_case();
    format!("  {name}: {{ bytes: {bytes}, fields: {{\n{fields}  }} }},\n")
}

/// Each file, from the project's root, with its text.
pub fn files(header: &str) -> [(&'static str, String); 3] {
    const NOTICE: &str = "// Written from rankle.h by: cargo run -p rankle-ffi --example header";
    const CODE: &str = "The values of `rankle_error` in `rankle.h`, which describes each.";
    const OUTCOME: &str =
        "How a learner fared on an example. A contradiction is a mistake that no ranking can mend.";
    let both = |case| (values(header, "error", 1, case), values(header, "outcome", 0, case));

    let (mut codes, outcomes) = both(str::to_lower_camel_case);
    codes[0] += " = 1";
    let swift = format!(
        "{NOTICE}\n\nextension RankleError {{\n    /// {CODE}\n    public enum Code: UInt32, Sendable {{\n{}    }}\n}}\n\n\
         /// {OUTCOME}\npublic enum Outcome: UInt32, Sendable {{\n{}}}\n",
        lines(&codes, "        case ", ""),
        lines(&outcomes, "    case ", ""),
    );

    let (codes, outcomes) = both(str::to_shouty_snake_case);
    let kotlin = format!(
        "{NOTICE}\npackage rankle\n\n\
         /** Why a call failed. A call that fails changes nothing. [subject] is the name or word at fault, if one was. */\n\
         public class RankleException internal constructor(\n    \
         public val code: Code, public val subject: String?, message: String = messageOf(code, subject),\n\
         ) : RuntimeException(message) {{\n    /** {CODE} */\n    public enum class Code {{\n{}    }}\n}}\n\n\
         /** {OUTCOME} */\npublic enum class Outcome {{\n{}}}\n",
        lines(&codes, "        ", ","),
        lines(&outcomes, "    ", ","),
    );

    let (codes, outcomes) = both(|name| format!("\"{}\"", name.to_lower_camel_case()));
    let constant = |name: &str| {
        let rest = header.split_once(&format!("#define RANKLE_{name} ")).expect("a constant").1;
        format!("export const {name} = {};\n", rest.lines().next().expect("a value"))
    };
    let javascript = format!(
        "{NOTICE}\n\n/** {CODE} */\nexport const CODES = /** @type {{const}} */ ([\n{}]);\n\n\
         /** {OUTCOME} */\nexport const OUTCOMES = /** @type {{const}} */ ([\n{}]);\n\n\
         {}\n\
         /** The size of each struct in WebAssembly, and the offset and type of each field. */\n\
         export const STRUCTS = /** @type {{const}} */ ({{\n{}}});\n",
        lines(&codes, "  ", ","),
        lines(&outcomes, "  ", ","),
        ["AMPLE_SCRATCH", "MESSAGE_BYTES", "MOST_FRAMES"].map(constant).concat(),
        STRUCTS.split(' ').map(|name| layout(header, name)).collect::<String>(),
    );
    [
        ("bindings/swift/Sources/Rankle/Generated.swift", swift),
        ("bindings/android/src/main/kotlin/rankle/Generated.kt", kotlin),
        ("bindings/web/generated.js", javascript),
    ]
}
