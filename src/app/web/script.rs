//! Joins the player's modules into the one script of a page, with no tool of JavaScript's.
//!
//! The modules lose their imports, their `export` keywords, their indentation and the comments that have lines of their own.
//! So no two modules may declare the same name, no import may rename anything, and no text may span lines.

/// The parts of the player that only some scenes need.
#[derive(Clone, Copy)]
pub struct Parts {
    pub models: bool,
    pub clips: bool,
    pub sound: bool,
}

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("player/", $name, ".js"))),*] };
}

/// Each module comes after those whose constants it reads as it loads.
const CORE: &[&str] = modules![
    "numbers",
    "blobs",
    "values",
    "renderer",
    "capture",
    "timeline",
    "resolution",
    "player",
    "playback/sizes",
    "playback/keyframes",
    "playback/time",
    "playback/inputs",
    "playback/history",
    "playback/cursor",
    "playback/semantics",
    "playback/feeds",
    "playback/playback",
    "gpu/device",
    "gpu/image",
    "gpu/target",
    "gpu/data",
    "gpu/sines",
    "gpu/pipeline",
    "gpu/pass",
    "gpu/changes",
    "gpu/runner",
    "page/elements",
    "page/address",
    "page/drawer",
    "page/events",
    "page/bar",
];
const MODELS: &[&str] = modules!["models/matrices", "models/animation", "models/cameras", "models/posing"];
const CLIPS: &[&str] = modules!["playback/clips"];
const SOUND: &[&str] = modules![
    "sound/sounds",
    "sound/fourier",
    "sound/analysers",
    "sound/texture",
    "sound/follower",
    "sound/speaker"
];
const CLIPS_OR_SOUND: &[&str] = modules!["playback/cut", "page/devices"];
const MAIN: &[&str] = modules!["main"];

/// A text of JavaScript, CSS or WGSL without what only a reader needs.
fn stripped(text: &str) -> String {
    let mut kept = String::new();
    let mut lines = text.lines().map(str::trim);
    while let Some(line) = lines.next() {
        let is_open_comment = line.starts_with("/*") && !line.contains("*/");
        if is_open_comment {
            lines.find(|line| line.ends_with("*/"));
        } else if line.starts_with("import ") && !line.ends_with(';') {
            lines.find(|line| line.ends_with(';'));
        } else {
            let is_comment = line.starts_with("//") || line.starts_with("/*") && line.ends_with("*/");
            if !(line.is_empty() || is_comment || line.starts_with("import ")) {
                kept += line.strip_prefix("export ").unwrap_or(line);
                kept += "\n";
            }
        }
    }
    kept
}

pub fn player(Parts { models, clips, sound }: Parts) -> String {
    let groups = [
        (true, CORE),
        (models, MODELS),
        (clips, CLIPS),
        (sound, SOUND),
        (clips || sound, CLIPS_OR_SOUND),
        (true, MAIN),
    ];
    groups
        .into_iter()
        .filter(|(is_needed, _)| *is_needed)
        .flat_map(|(_, group)| group)
        .map(|text| stripped(text))
        .collect()
}

pub fn boot() -> String {
    modules!["blobs", "boot"].map(stripped).concat()
}

pub fn style() -> String {
    stripped(include_str!("player/page/page.css"))
}

pub fn blits() -> String {
    stripped(crate::render::gpu::BLITS) + &stripped(include_str!("player/gpu/blits.wgsl"))
}

pub fn poser() -> String {
    stripped(include_str!("player/models/pose.wgsl"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::web::blobs::Blob;

    const ALL: Parts = Parts { models: true, clips: true, sound: true };

    #[test]
    fn the_whole_player_takes_less_than_40_kb_when_compressed() {
        let whole =
            [boot(), player(ALL), style(), blits(), poser(), include_str!("player/page/page.html").into()]
                .concat();
        let bytes = Blob::compressed(whole.as_bytes()).bytes.len();
        assert!(bytes < 40_000, "{bytes}");
    }

    #[test]
    fn every_module_is_in_a_script() {
        let script = boot() + &player(ALL);
        for file in
            walkdir::WalkDir::new("src/app/web/player").into_iter().map(|entry| entry.unwrap().into_path())
        {
            if file.extension().is_some_and(|extension| extension == "js") {
                assert!(
                    script.contains(&stripped(&std::fs::read_to_string(&file).unwrap())),
                    "{}",
                    file.display()
                );
            }
        }
    }
}
