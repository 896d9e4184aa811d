//! The command `typology`.
