//! Versions of the language.

use std::str::FromStr;

use serde::Deserialize;

/// A GLSL version, which parses from `es2`, `es3`, or a desktop number from `330` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Version {
    /// The number that follows `#version`, such as 300.
    pub number: u32,
}

const ES: [u32; 4] = [100, 300, 310, 320];
const DESKTOP: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

impl Version {
    /// The version with this `#version` number, if GLSL has one.
    pub fn from_number(number: u32) -> Option<Self> {
        (ES.contains(&number) || DESKTOP.contains(&number)).then_some(Self { number })
    }

    /// The text that parses as this version.
    pub fn option_value(self) -> String {
        match self.number {
            100 => "es2".into(),
            300 => "es3".into(),
            number => number.to_string(),
        }
    }

    /// Whether this is a version of GLSL ES.
    pub fn is_es(self) -> bool {
        ES.contains(&self.number)
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version = match text.to_lowercase().as_str() {
            "es2" => Self::from_number(100),
            "es3" => Self::from_number(300),
            other => other.parse().ok().filter(|&number| number >= 330).and_then(Self::from_number),
        };
        version.ok_or_else(|| "expected 330, 400, 410, 420, 430, 440, 450, 460, es2 or es3".into())
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
