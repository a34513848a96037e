//! Word → rig.
