//! The inverse kinematics solvers, side by side.

fn main() {}
