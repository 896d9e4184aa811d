//! Chains: a label for each position of a sequence.
