//! Maps winit's keys to JavaScript key codes, which the keyboard texture is indexed by.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, KeyLocation, NamedKey, PhysicalKey};

const LETTERS: [KeyCode; 26] = {
    use KeyCode::*;
    [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO, KeyP, KeyQ,
        KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ]
};

/// Runs of physical keys with consecutive codes, each with the code of its first key.
const PLACES: [(u8, &[KeyCode]); 6] = {
    use KeyCode::*;
    [
        (48, &[Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]),
        (65, &LETTERS),
        (96, &[Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9]),
        (106, &[NumpadMultiply, NumpadAdd, NumpadComma, NumpadSubtract, NumpadDecimal, NumpadDivide]),
        (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
        (219, &[BracketLeft, Backslash, BracketRight, Quote]),
    ]
};

const NAMES: [(u8, &[NamedKey]); 9] = {
    use NamedKey::*;
    [
        (8, &[Backspace, Tab]),
        (12, &[Clear, Enter]),
        (16, &[Shift, Control, Alt, Pause, CapsLock]),
        (27, &[Escape]),
        (32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]),
        (44, &[PrintScreen, Insert, Delete]),
        (91, &[Super, Meta, ContextMenu]),
        (112, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]),
        (144, &[NumLock, ScrollLock]),
    ]
};

fn find<T: PartialEq>(runs: &[(u8, &[T])], wanted: T) -> Option<u8> {
    runs.iter().find_map(|(first, keys)| Some(first + keys.iter().position(|key| *key == wanted)? as u8))
}

/// As in browsers, a letter's code follows the keyboard layout, and other keys' codes follow their physical position.
pub fn browser_code(event: &KeyEvent) -> Option<u8> {
    let by_logical_key = match &event.logical_key {
        Key::Named(name) => find(&NAMES, *name),
        Key::Character(text) if event.location != KeyLocation::Numpad => {
            text.bytes().next().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase())
        }
        _ => None,
    };
    let PhysicalKey::Code(place) = event.physical_key else { return by_logical_key };
    by_logical_key.or_else(|| find(&PLACES, place))
}
