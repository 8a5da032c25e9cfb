//! Builds the Vulkan driver in `tests/driver`, which watches and disturbs the program.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Returns the driver's manifest, for `VK_ICD_FILENAMES`. It lies in a folder of this process's own within `temporary`.
pub fn build(temporary: &Path) -> PathBuf {
    let folder = temporary.join(format!("spy-{}", std::process::id()));
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2024",
        "--crate-type=cdylib",
        "-Dwarnings",
        "-Cstrip=symbols",
        // The loader closes a driver with each instance, which would reset what the spy has counted.
        "-Clink-arg=-Wl,-z,nodelete",
        "tests/driver/spy.rs",
        "--out-dir",
    ]);
    assert!(rustc.arg(&folder).status().unwrap().success());
    let driver = serde_json::json!({ "library_path": folder.join("libspy.so"), "api_version": "1.3.0" });
    let manifest = serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver });
    std::fs::write(folder.join("spy.json"), manifest.to_string()).unwrap();
    folder.join("spy.json")
}
