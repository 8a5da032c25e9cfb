//! Marks the code that `inspect --out` writes, so that a later run replaces only its own unedited files.

use std::path::Path;

use grimoire_glsl::Language;
use xxhash_rust::xxh3::xxh3_64;

const SPIRV_MAGIC: u32 = 0x0723_0203;
/// naga's generator number in the header of a SPIR-V module.
const NAGA: u32 = 28;

fn last_line(code: &[u8]) -> String {
    format!("// Written by `grimoire inspect`. Checksum {:016x}\n", xxh3_64(code))
}

/// Appends a line with a checksum to source text. SPIR-V is left alone, since its header already names its generator.
pub fn signed(mut code: Vec<u8>, language: Language) -> Vec<u8> {
    if language != Language::SpirV {
        code.push(b'\n');
        code.extend(last_line(&code).bytes());
    }
    code
}

pub fn is_unedited(file: &Path) -> bool {
    let Ok(bytes) = std::fs::read(file) else { return false };
    if let [magic, _version, generator, ..] = bytes.as_chunks().0
        && u32::from_ne_bytes(*magic) == SPIRV_MAGIC
    {
        return u32::from_ne_bytes(*generator) == NAGA;
    }
    let (code, end) = bytes.split_at(bytes.len().saturating_sub(last_line(&[]).len()));
    end == last_line(code).as_bytes()
}
