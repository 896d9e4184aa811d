//! Diagrams in the language of Graphviz.

use super::hasse::{Dominance, FAINT_BELOW};
use super::names::{self, Face};
use super::{Graph, xml_safe};
use std::fmt::Write;

impl Graph {
    /// The diagram as DOT, which has no limit on its size.
    pub fn dot(&self) -> String {
        let mut text = String::from("digraph {\n  node [shape=box, style=rounded];\n");
        if !self.has_arrows {
            text += "  edge [arrowhead=none];\n";
        }
        for (node, name) in self.names.iter().enumerate() {
            let label = if self.has_arrows {
                format!("\"{}\"", escaped(name))
            } else {
                format!("<{}>", typeset(name))
            };
            _ = writeln!(text, "  n{node} [label={label}];");
        }
        for (index, line) in self.lines.iter().enumerate() {
            let Dominance { above, below, probability, is_violated } = line;
            if let [higher] = above[..] {
                let style = match is_violated {
                    true => " [style=dashed, color=firebrick]",
                    false if *probability < FAINT_BELOW => " [color=gray]",
                    false => "",
                };
                _ = writeln!(text, "  n{higher} -> n{below}{style};");
                continue;
            }
            _ = writeln!(text, "  or{index} [label=\"or\", shape=circle, style=dashed];");
            for higher in above {
                _ = writeln!(text, "  n{higher} -> or{index} [style=dashed];");
            }
            _ = writeln!(text, "  or{index} -> n{below} [style=dashed];");
        }
        text + "}\n"
    }
}

/// A constraint's name in Graphviz's HTML. That has no small capitals, so they are capitals in a smaller size.
fn typeset(name: &str) -> String {
    let piece = |(piece, face): (std::borrow::Cow<'_, str>, Face)| {
        let piece = quick_xml::escape::partial_escape(xml_safe(&piece)).replace('\\', "&#92;&#92;");
        let small = |letters: &[u8]| match String::from_utf8_lossy(letters) {
            letters if letters.contains(char::is_lowercase) => {
                format!(r#"<font point-size="11">{}</font>"#, letters.to_uppercase())
            }
            capitals => capitals.into(),
        };
        match face {
            Face::Plain => piece,
            Face::Subscript => format!("<sub>{piece}</sub>"),
            Face::SmallCapitals => piece
                .as_bytes()
                .chunk_by(|a, b| a.is_ascii_lowercase() == b.is_ascii_lowercase())
                .map(small)
                .collect(),
        }
    };
    names::pieces(name, true).map(piece).collect()
}

/// `name` as a DOT label that Graphviz prints literally.
fn escaped(name: &str) -> String {
    let line =
        |line| xml_safe(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    name.lines().map(line).collect::<Vec<_>>().join(r"\n")
}
