//! What a command says, as HTML for a notebook.

/// A notebook saves its output in the `.ipynb` file, so the HTML is cut off at this length.
const MOST_BYTES: usize = 100_000;
/// A notebook shows at most this many rows of a table.
pub const MOST_ROWS: usize = 200;

/// Appends the HTML that `make` returns, unless `page` has reached [`MOST_BYTES`].
pub fn add(page: &mut String, make: impl FnOnce() -> String) {
    if page.len() < MOST_BYTES {
        *page += &make();
        if page.len() >= MOST_BYTES {
            *page += "<p>…and more, which <code>print</code> shows.</p>";
        }
    }
}

/// An HTML element that contains `text`, escaped.
pub fn element(tag: &str, style: &str, text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(MOST_BYTES)];
    // Each `$` gets its own element, so that MathJax does not typeset `$…$` as mathematics.
    let escaped = shown.replace('&', "&amp;").replace('<', "&lt;").replace('$', "<span>$</span>");
    let style = if style.is_empty() { String::new() } else { format!(" style=\"{style}\"") };
    format!("<{tag}{style}>{escaped}</{tag}>")
}
