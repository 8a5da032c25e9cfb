//! Exports a scene as one web page that plays it live, on WebGPU.
//!
//! Start with [`export_page`]. Whatever can be decided beforehand is decided here, so that the player knows no dialect:
//!
//! - `piece` is the data that the player reads, whose format `player/piece.d.ts` declares. It is made from the `plan`, with
//!   its `targets`, `nodes`, `uniforms`, `sizes` and `resources`.
//! - `packer` collects the media as `blobs`, which `pictures`, `clips` and `sounds` encode. `jpeg_file` strips a JPEG.
//! - `refusals` says what a page cannot or may not hold, and `limits` what some devices will refuse.
//! - `html` writes the page, with its `credits`, its `still`, and the `script` that it makes of the files in `player`.
//!
//! The player mirrors `crate::render`: `player/playback` needs no GPU, and `player/gpu` runs the nodes. Start reading it at
//! `player/main.js`.

mod blobs;
mod clips;
mod credits;
mod html;
mod jpeg_file;
mod limits;
mod nodes;
mod packer;
mod pictures;
mod piece;
mod plan;
mod refusals;
mod resources;
mod script;
mod sizes;
mod sounds;
mod still;
mod targets;
mod uniforms;

use std::io::Write;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::files::write_whole;
use indicatif::DecimalBytes;

use super::export::{Context, Job, code, prepare_output};
use crate::Result;
use crate::build::Scene;
use credits::Credits;
use packer::Packer;

pub use packer::PackedItem;
pub use refusals::{needs_of_page, without_devices};
pub use still::fitted_size;

/// Many hosts and mail servers refuse a larger file, and a phone takes long to load it.
const LARGE_PAGE_BYTES: usize = 25_000_000;

/// Writes the page, and returns what it holds. The scene must have been loaded [`without_devices`].
pub fn export_page(job: &Job, scene: &Scene, context: Context) -> Result<Vec<PackedItem>> {
    prepare_output(job, scene.input_files())?;
    let Context { observer, options, .. } = context;
    let still = still::draw(job, scene, context)?;

    let mut packer = Packer::new(job, observer);
    let piece =
        piece::describe(scene, job, options, &still, &mut packer).map_err(|error| scene.report([error]))?;
    let credits = Credits::of(scene, &job.path);
    let page = html::page(&credits, &piece, &packer.blobs, &still.address, job.keeps_alpha);
    write_whole(&job.path, |file| file.write_all(page.as_bytes()))?;

    let Packer { mut items, mut warnings, .. } = packer;
    warnings.extend(limits::warnings(scene.plan()));
    items.push(PackedItem {
        what: format!("frame {}, as the still", still.frame - job.warm_up()),
        bytes: still.address.len(),
    });
    let rest = page.len() - items.iter().map(|item| item.bytes).sum::<usize>();
    items.push(PackedItem {
        what: format!("the shaders, the player, and the credit: {}", credits.own_line),
        bytes: rest,
    });
    if page.len() > LARGE_PAGE_BYTES {
        let [size, limit] = [page.len(), LARGE_PAGE_BYTES].map(|bytes| DecimalBytes(bytes as u64));
        let message = format!("the page takes {size}, and many hosts refuse a file of more than {limit}");
        let advice =
            "a lower `--quality` makes it smaller, as do smaller pictures, and a clip's `start` and `end`";
        warnings.push(Diagnostic::warning(code::LARGE_PAGE, message).note(advice));
    }
    (observer.tell)(&scene.report(warnings));
    Ok(items)
}
