//! Any bytes as an `.lsys` file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| undula_fuzz::grammar(bytes));
