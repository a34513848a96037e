//! Any bytes as an Lparser file and as a Fractint file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| undula_fuzz::legacy(bytes));
