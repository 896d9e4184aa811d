//! Diagrams in the language of Graphviz.

use super::hasse::{Dominance, FAINT_BELOW};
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
            _ = writeln!(text, "  n{node} [label=\"{}\"];", escaped(name));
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

/// `name` as a DOT label that Graphviz prints literally.
fn escaped(name: &str) -> String {
    let line =
        |line| xml_safe(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    name.lines().map(line).collect::<Vec<_>>().join(r"\n")
}
