//! Capped reads, writes that are whole or not at all, and the search for included files.
