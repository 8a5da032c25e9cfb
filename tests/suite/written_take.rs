//! Takes that no window recorded: those of made-up shows, and those that a stranger could write.

use std::io::Write;

use flate2::write::GzEncoder;
use grimoire::Clock;
use serde_json::{Value, json};

/// Of one scene, at 60 frames a second.
pub struct WrittenTake {
    pub header: Value,
    events: Vec<Value>,
    /// The seconds by which the window drew a frame of this number late.
    pub lateness: fn(u64) -> f64,
}

impl WrittenTake {
    /// `home` is the scene's folder, from the take's.
    pub fn new(home: &str, scene: &str) -> Self {
        let header = json!({
            "home": home, "scenes": [scene], "transition": null, "rate": 60.0, "multisamples": 1,
            "glsl_version": null, "dialect": null, "include_folders": [], "media_folders": [],
            "defines": [], "values": [], "is_untrusted": false,
        });
        Self { header, events: Vec::new(), lateness: |_| 0.0 }
    }

    /// Each text has its path from home.
    pub fn load(mut self, texts: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        for (path, text) in texts {
            self.events.push(json!({ "text": { "scene": 0, "path": path.into(), "text": text.into() } }));
        }
        self.events
            .push(json!({ "load": { "scene": 0, "given": [], "lengths": {}, "may_be_heard": false } }));
        self
    }

    pub fn play(mut self, frames: std::ops::Range<u64>, size: [u32; 2]) -> Self {
        for number in frames {
            let frame = Clock::default().frame(number);
            let drawing =
                json!({ "scene": 0, "moment": if number == 0 { "first" } else { "next" }, "frame": frame });
            self.events.push(json!({ "shot": {
                "clock": frame.time + (self.lateness)(number), "size": size, "shown": 0, "mixed": null,
                "is_playing": true, "runs_idle_passes": false, "drawings": [drawing],
            } }));
        }
        self
    }

    /// Sets a control in the last frame, and so in all later ones.
    pub fn set(mut self, name: &str, value: f64) -> Self {
        self.events.last_mut().unwrap()["shot"]["drawings"][0]["values"] = json!({ name: [value] });
        self
    }

    /// Adds a second scene, which `fade` goes to.
    pub fn load_second(mut self, path: &str, text: &str) -> Self {
        self.header["scenes"].as_array_mut().unwrap().push(path.into());
        self.events.push(json!({ "text": { "scene": 1, "path": path, "text": text } }));
        self.events
            .push(json!({ "load": { "scene": 1, "given": [], "lengths": {}, "may_be_heard": false } }));
        self
    }

    /// Loads the built-in fade, or a transition with this path and text.
    pub fn load_transition(mut self, own: Option<(&str, &str)>) -> Self {
        if let Some((path, text)) = own {
            self.header["transition"] = path.into();
            self.events.push(json!({ "text": { "scene": 2, "path": path, "text": text } }));
        }
        self.events
            .push(json!({ "load": { "scene": 2, "given": [], "lengths": {}, "may_be_heard": false } }));
        self
    }

    /// One frame of the way from the first scene to the second.
    pub fn fade(mut self, number: u64, progress: f64, size: [u32; 2]) -> Self {
        let frame = Clock::default().frame(number);
        let mut drawings = [0, 1, 2].map(|scene| json!({ "scene": scene, "moment": "next", "frame": frame }));
        drawings[2]["values"] = json!({ "progress": [progress] });
        self.events.push(json!({ "shot": {
            "clock": frame.time, "size": size, "shown": 2, "mixed": [0, 1],
            "is_playing": true, "runs_idle_passes": false, "drawings": drawings,
        } }));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let keys = self.header.to_string();
        let line = format!("{{\"grimoire\":\"take\",\"format_version\":1,{}\n", &keys[1..]);
        let mut stream = GzEncoder::new(line.into_bytes(), flate2::Compression::default());
        for event in self.events.iter().map(Value::to_string) {
            stream
                .write_all(&[b"J", &(event.len() as u32).to_le_bytes()[..], event.as_bytes()].concat())
                .unwrap();
        }
        stream.finish().unwrap()
    }
}
