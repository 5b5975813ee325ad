#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| citewell_fuzz::read("a.doc", bytes));
