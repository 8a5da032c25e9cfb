use std::time::{Duration, Instant};

use super::*;
use crate::LoadOptions;
use crate::scene::{MidiKind, MidiMode};

/// A scene with the one control `a`, and a controller on channel 1.
struct Rig {
    knobs: Knobs,
    values: Values,
    positions: KnobPositions,
    now: Instant,
}

impl Rig {
    fn new(table: &str) -> Self {
        let text = format!(
            "/*\na = {{ {table} }}\n[[snapshot]]\nname = 'high'\nvalues = {{ a = 0.75 }}\n[[pass]]\n*/\n\
             void mainImage(out vec4 c, vec2 p) {{ c = vec4(length(vec2(a))); }}"
        );
        let options = LoadOptions { unsaved: vec![("a.glsl".into(), text)], ..LoadOptions::default() };
        let mut knobs = Knobs::default();
        let values = knobs.follow(&Scene::load("a.glsl", &options).unwrap(), &Values::new());
        Self { knobs, values, positions: KnobPositions::default(), now: Instant::now() }
    }

    fn learning(table: &str) -> Self {
        let mut rig = Self::new(table);
        rig.knobs.learn_target = Some(LearnTarget::Control("a".into(), Vec::new()));
        rig
    }

    /// Sends controllers' numbers and values, a millisecond apart. Returns the first component after each.
    fn send(&mut self, messages: &[(u8, u16)]) -> Vec<f64> {
        self.now += Duration::from_secs(1);
        let send = |&(number, value): &(u8, u16)| {
            self.now += Duration::from_millis(1);
            let movement =
                self.positions.update(Midi::new(MidiKind::Controller, number, Some(1)), value, self.now);
            self.knobs.apply_midi(&movement, &mut self.values);
            (self.values["a"][0] * 1e4).round() / 1e4
        };
        messages.iter().map(send).collect()
    }

    fn turn(&mut self, values: &[u16]) -> Vec<f64> {
        self.send(&Vec::from_iter(values.iter().map(|&value| (7, value))))
    }

    fn bindings(&self) -> Vec<(u8, MidiMode)> {
        self.knobs.controls[0].remote.midi.iter().map(|midi| (midi.number, midi.mode)).collect()
    }
}

const IN_CLICKS: &str = "uniform = 50.0, min = 0, max = 127";

#[test]
fn an_endless_knob_moves_a_value_by_clicks_and_stops_at_its_ends() {
    for (relative, clicks) in
        [("true", [1, 3, 127, 126]), ("true", [65, 67, 63, 62]), ("'sign-bit'", [1, 3, 65, 66])]
    {
        let mut rig = Rig::new(&format!("{IN_CLICKS}, midi = {{ cc = 7, relative = {relative} }}"));
        assert_eq!(rig.turn(&clicks), [51.0, 54.0, 53.0, 51.0]);
        assert_eq!(rig.turn(&[clicks[1]; 99])[98], 127.0);
        assert_eq!(rig.turn(&[clicks[2]]), [126.0]);
    }
}

#[test]
fn learning_tells_the_kinds_of_knob_apart_and_a_click_throws_no_value() {
    for (turns, mode, values) in [
        (&[1, 1, 1, 127][..], MidiMode::Relative, &[50.0, 52.0, 53.0, 52.0][..]),
        (&[63, 63, 65], MidiMode::Relative, &[50.0, 48.0, 49.0]),
        (&[1, 1, 65, 65], MidiMode::SignBit, &[50.0, 52.0, 51.0, 50.0]),
        (&[127, 127], MidiMode::Relative, &[127.0, 48.0]),
        (&[1, 2, 3, 2], MidiMode::Absolute, &[50.0, 2.0, 3.0, 2.0]),
        (&[63, 64, 65, 65], MidiMode::Absolute, &[50.0, 64.0, 65.0, 65.0]),
        (&[127, 0, 127], MidiMode::Absolute, &[127.0, 0.0, 127.0]),
    ] {
        let mut rig = Rig::learning(IN_CLICKS);
        assert_eq!((&rig.turn(turns)[..], rig.bindings()), (values, vec![(7, mode)]));
    }
}

#[test]
fn both_halves_of_a_14_bit_knob_are_learnt_as_one() {
    for start in
        [&[(7, 64), (39, 1)][..], &[(39, 127), (7, 64), (39, 1)], &[(7, 0), (39, 9), (7, 64), (39, 1)]]
    {
        let mut rig = Rig::learning("uniform = [0.0, 0.0], min = 0, max = 16383");
        rig.send(start);
        assert_eq!(rig.send(&[(39, 2), (7, 65), (39, 5)]), [8194.0, 8320.0, 8325.0]);
        rig.send(&[(8, 127), (40, 127)]);
        assert_eq!(rig.bindings(), [(7, MidiMode::Fine), (8, MidiMode::Fine)]);
        assert_eq!(rig.values["a"], [8325.0, 16383.0]);
        assert!(rig.knobs.learn_target.is_none());
    }
}

#[test]
fn a_knob_picks_up_a_value_that_a_snapshot_has_moved() {
    const TABLE: &str = "uniform = 0.5, min = 0, max = 1.27, midi = { cc = 7 }";
    let mut touched = Rig::new(TABLE);
    assert_eq!(touched.turn(&[10]), [0.1]);
    for mut rig in [touched, Rig::new(TABLE)] {
        rig.knobs.recall(0, &mut rig.values);
        assert_eq!(rig.turn(&[11, 0, 60, 80, 81, 5]), [0.75, 0.75, 0.75, 0.8, 0.81, 0.05]);
    }
}

#[test]
fn a_scaled_fader_goes_from_min_to_max_in_each_component() {
    let mut rig = Rig::new(
        "uniform = [0.0, 0.0], min = [2, -1], max = [4, 1], osc = { address = '/xy', scaled = true }",
    );
    for (sent, value) in [(&[0.5][..], [3.0, 0.0]), (&[0.0, 9.0, 1.0], [2.0, 1.0])] {
        assert!(rig.knobs.apply_osc("/xy", sent, &mut rig.values));
        assert_eq!(rig.values["a"], value);
    }
}
