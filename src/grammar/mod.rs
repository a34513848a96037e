//! Text → grammar.
