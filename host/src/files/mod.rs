//! Reading and writing the files of linguists.
