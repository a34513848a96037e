//! A model that grows from its axiom.
