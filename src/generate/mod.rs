//! GEN: the candidates of an input, as a lattice.
