//! `rankle rank --min-error`.
