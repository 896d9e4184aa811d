//! Induced constraints as a rules file.

use rankle_data::features::{Table, sign};
use rankle_data::rules::string;

/// A rules file with the segments of `table`, its features unless they are built in, and `constraints`.
pub fn rules_text(table: &Table, constraints: &[impl AsRef<str>]) -> String {
    let mut text = format!("segments = {}\n\nconstraints = [\n", string(&table.segments.join(" ")));
    text.extend(constraints.iter().map(|name| format!("    {},\n", string(name.as_ref()))));
    text += if table.is_built_in { "]\n" } else { "]\n\n[features]\n" };
    for (column, feature) in table.features.iter().enumerate().filter(|_| !table.is_built_in) {
        for value in [Some(true), Some(false)] {
            let having =
                table.segments.iter().zip(&table.rows).filter(|(_, row)| row[column] == value);
            let having: Vec<&str> = having.map(|(segment, _)| segment.as_str()).collect();
            if !having.is_empty() {
                text += &format!(
                    "{} = {}\n",
                    string(&(sign(value).to_owned() + feature)),
                    string(&having.join(" "))
                );
            }
        }
    }
    text
}
