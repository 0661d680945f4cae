#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| aigrette::testing::fuzzing::run("svg", bytes));
