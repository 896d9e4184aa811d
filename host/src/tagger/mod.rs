//! Labelling sequences, from files in the format of CRFsuite.
