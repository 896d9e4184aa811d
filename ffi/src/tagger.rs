//! Chains and taggers.
