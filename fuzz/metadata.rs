#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| grimoire::properties::metadata(text));
