//! What a phonologist asks of a set of tableaux.
