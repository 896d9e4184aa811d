//! The `rankle` command.

fn main() {}
