//! Inverse kinematics solvers.
