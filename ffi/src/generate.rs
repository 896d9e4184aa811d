//! Words and rules: generating candidates, and coaching.
