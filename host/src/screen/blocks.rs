//! What a command says, as data for a page to lay out.

use serde::Serialize;

/// One part of what a command says. It serialises as `{"kind": "heading", "content": …}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "lowercase")]
pub enum Block {
    /// A heading.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// Text whose spaces and lines matter.
    Verbatim(String),
    /// The space between two paragraphs.
    Gap,
    /// A table.
    Table {
        /// The rows of its header.
        head: Vec<Vec<String>>,
        /// Its other rows.
        body: Vec<Vec<String>>,
        /// For each column, `left`, `center` or `right`.
        aligns: Vec<&'static str>,
    },
}

/// Appends `block`. A line of text goes on with the paragraph before it, since a terminal's lines are wrapped by hand.
pub(super) fn add(blocks: &mut Vec<Block>, block: Block) {
    match (blocks.last_mut(), block) {
        (Some(Block::Text(paragraph)), Block::Text(line)) if !paragraph.ends_with('.') => {
            paragraph.extend([" ", &line]);
        }
        (_, block) => blocks.push(block),
    }
}
