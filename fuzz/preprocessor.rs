#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = grimoire::properties::preprocessor(text);
});
