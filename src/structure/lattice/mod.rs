//! Lattices: the outputs are the paths of an acyclic graph.
