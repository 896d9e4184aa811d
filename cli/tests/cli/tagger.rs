//! The command: tagger.
