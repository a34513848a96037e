//! Any bytes as a CSV recording.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| undula_fuzz::recording("fuzz.csv", bytes));
