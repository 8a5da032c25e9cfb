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
