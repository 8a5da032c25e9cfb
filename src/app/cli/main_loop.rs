//! On macOS, GStreamer's devices deliver nothing unless the main thread runs the system's event loop.
//!
//! A window runs that loop anyway. Commands without one need it started for them.

use grimoire_media::decode::MediaSource;
use grimoire_media::gstreamer::beside_main_loop;

use crate::build::Scene;

/// Starting the loop takes a desktop session, which a render farm lacks, so it is done only for devices.
fn needs_main_loop(scene: &Scene) -> bool {
    scene.all_media().into_iter().any(|(_, media)| match media.source {
        MediaSource::Webcam | MediaSource::Microphone | MediaSource::Pipeline(_) => true,
        MediaSource::Video(_)
        | MediaSource::Sequence(_)
        | MediaSource::Audio(_)
        | MediaSource::Placeholder { .. } => false,
    })
}

/// Runs `work`, which plays these scenes. It must be called on the main thread.
pub fn with_devices<'a, T: Send>(
    scenes: impl IntoIterator<Item = &'a Scene>,
    work: impl FnOnce() -> T + Send,
) -> T {
    if scenes.into_iter().any(needs_main_loop) { beside_main_loop(work) } else { work() }
}

#[cfg(test)]
mod tests {
    use crate::{LoadOptions, Scene};

    fn needs_main_loop(resource: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.glsl");
        let shader = "void mainImage(out vec4 c, vec2 p) { c = texture(s, p); }";
        std::fs::write(&path, format!("/*\n[a]\n{resource}\n[[pass]]\ns = 'a'\n*/\n{shader}")).unwrap();
        let options = LoadOptions {
            awaits_media: true,
            allow: crate::Permission::ALL.into(),
            ..LoadOptions::default()
        };
        super::needs_main_loop(&Scene::load(path, &options).unwrap())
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
