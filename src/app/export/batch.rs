//! Batches: a folder of input pictures, each of which gives one output picture of the same name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::code::UNREADABLE_FILE;
use grimoire_diagnostics::{Diagnostic, describe_io, extension_of};
use grimoire_media::code::{MISSING_CONTENT, OUTPUT_IS_INPUT};
use grimoire_media::decode::is_named_as_picture;
use grimoire_media::encode::PictureFormat;

use super::{Job, OutputKind, code};

pub struct BatchItem {
    pub input: PathBuf,
    pub job: Job,
}

/// Formats that cannot be read count as pictures too, so that each such file gets an error and none is
/// silently skipped.
fn is_picture(path: &Path) -> bool {
    // macOS leaves a hidden `._` file beside each picture on other systems' disks.
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    path.is_file() && !is_hidden && is_named_as_picture(path)
}

fn batch_item(input: PathBuf, job: &Job, stated: Option<PictureFormat>) -> BatchItem {
    let own = PictureFormat::of_extension(&extension_of(&input));
    let kept = own.filter(|own| !job.keeps_alpha || OutputKind::Picture(*own).takes_alpha());
    let format = stated.or(kept).unwrap_or(PictureFormat::Png);
    let mut path = job.path.join(input.file_name().unwrap_or_default());
    if own.map(PictureFormat::extension) != Some(format.extension()) {
        path.set_extension(format.extension());
    }
    BatchItem {
        input,
        job: Job { path, kind: OutputKind::Picture(format), shard: None, is_in_batch: true, ..job.clone() },
    }
}

/// The items in the job's shard, in the order of their names. Each output keeps its input's format, unless a
/// format is `stated`.
pub fn batch_items(
    folder: &Path,
    job: &Job,
    stated: Option<PictureFormat>,
) -> Result<Vec<BatchItem>, Diagnostic> {
    let refuse =
        |code, cause: &str| Diagnostic::error(code, format!("cannot filter `{}`: {cause}", folder.display()));
    if job.path.canonicalize().is_ok_and(|out| folder.canonicalize().is_ok_and(|input| input == out)) {
        return Err(
            refuse(OUTPUT_IS_INPUT, "the results would replace its pictures").note("write to another folder")
        );
    }
    let entries = folder.read_dir().map_err(|error| refuse(UNREADABLE_FILE, &describe_io(&error)))?;
    // Most Macs and Windows machines treat names that differ only in case as the same name.
    let mut by_output = BTreeMap::<String, BatchItem>::new();
    for input in entries.flatten().map(|entry| entry.path()).filter(|path| is_picture(path)) {
        let new = batch_item(input, job, stated);
        let key = new.job.path.to_string_lossy().to_lowercase();
        if let Some(old) = by_output.get(&key) {
            let [one, other, output] = [&old.input, &new.input, &new.job.path].map(|path| path.display());
            return Err(refuse(
                code::OUTPUT_NAME_CLASH,
                &format!("`{one}` and `{other}` would both give `{output}`"),
            ));
        }
        by_output.insert(key, new);
    }
    if by_output.is_empty() {
        return Err(refuse(MISSING_CONTENT, "it holds no pictures"));
    }
    let all = 0..by_output.len() as u64;
    let own = job.shard.map_or(all.clone(), |shard| shard.of(&all));
    Ok(by_output.into_values().take(own.end as usize).skip(own.start as usize).collect())
}
