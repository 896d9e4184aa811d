//! The learners made for hidden structure.
