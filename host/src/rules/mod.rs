//! Rules files, and the tableaux that they generate.
