//! Runs the system's event loop for commands that have no window.
//!
//! On macOS, GStreamer's capture devices deliver nothing unless the main thread runs that loop. A window runs it
//! anyway.

use grimoire_media::decode::MediaSource;
use grimoire_media::gstreamer::beside_main_loop;

use crate::build::Scene;

/// Starting the loop needs a desktop session, which a render farm lacks, so only scenes that can reach a device get it.
fn needs_main_loop(scene: &Scene) -> bool {
    scene.all_media().into_iter().any(|(_, media)| match media.source {
        MediaSource::Webcam | MediaSource::Microphone | MediaSource::Pipeline(_) => true,
        MediaSource::Video(_)
        | MediaSource::Sequence(_)
        | MediaSource::Audio(_)
        | MediaSource::Placeholder { .. } => false,
    })
}

/// Runs `work`, which plays `scenes`, with the event loop if they need it. Call this on the main thread.
pub fn with_devices<'a, T: Send>(
    scenes: impl IntoIterator<Item = &'a Scene>,
    work: impl FnOnce() -> T + Send,
) -> T {
    if scenes.into_iter().any(needs_main_loop) { beside_main_loop(work) } else { work() }
}

#[cfg(test)]
mod tests {
    use crate::build::{BuildOptions, LoadOptions, Scene};

    fn needs_main_loop(resource: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.glsl");
        let shader = "void mainImage(out vec4 c, vec2 p) { c = texture(s, p); }";
        std::fs::write(&path, format!("/*\n[a]\n{resource}\n[[pass]]\ns = 'a'\n*/\n{shader}")).unwrap();
        let load = LoadOptions { allow: crate::Permission::ALL.into(), ..LoadOptions::default() };
        let options = BuildOptions { awaits_media: true, ..load.into() };
        super::needs_main_loop(&Scene::build(&path, &options).unwrap())
    }

    #[test]
    fn only_scenes_that_can_reach_a_device_get_a_main_loop() {
        for resource in
            ["webcam = true", "microphone = true", "pipeline = 'videotestsrc ! appsink name=appsink'"]
        {
            assert!(needs_main_loop(resource), "{resource}");
        }
        for resource in ["video = 'a.mp4'", "audio = 'a.wav'", "keyboard = true"] {
            assert!(!needs_main_loop(resource), "{resource}");
        }
    }
}
