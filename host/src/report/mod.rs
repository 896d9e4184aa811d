//! One self-contained page about a grammar and its data.
