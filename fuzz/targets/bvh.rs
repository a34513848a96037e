//! Any bytes as a BVH clip.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| undula_fuzz::recording("fuzz.bvh", bytes));
