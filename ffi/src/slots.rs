//! Two slots in flash, so that a power cut leaves the old snapshot or the new one.
