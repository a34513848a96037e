//! Grammar → word.
