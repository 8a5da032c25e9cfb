//! Dialect presets: what a host puts around a shader, and what its uniforms mean. All of it is data.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::glsl::Version;

/// In the order of detection. The first is also the default.
static BUNDLED: LazyLock<[Dialect; 2]> = LazyLock::new(|| {
    [include_str!("../shaders/dialects/grimoire.toml"), include_str!("../shaders/dialects/shadertoy.toml")]
        .map(|text| toml::from_str(text).expect("the bundled presets are valid"))
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    pub name: String,
    pub prelude: String,
    detect: Detection,
    #[serde(rename = "grimoire")]
    pub runtime: Runtime,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Detection {
    source_contains: Vec<String>,
}

/// What it takes to run a dialect's shaders, beyond checking them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runtime {
    pub version: Version,
    /// Detection passes over a source that has a `main` after preprocessing.
    #[serde(default)]
    only_without_main: bool,
    pub uniforms: BTreeMap<String, Meaning>,
    #[serde(default)]
    pub sampler_uniforms: BTreeMap<String, SamplerUniform>,
    /// Structs with the fields `sampler`, `size`, `time` and `loaded`, and the sampler that each describes.
    #[serde(default)]
    pub sampler_structs: BTreeMap<String, String>,
    hosts: BTreeMap<HostKind, Host>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meaning {
    Time,
    TimeDelta,
    Frame,
    FrameRate,
    SampleRate,
    VertexCount,
    CubeFace,
    /// The number of the first sample of the block of sound being drawn.
    SampleOffset,
    /// Width, height and 1.
    TargetSize,
    TargetSizeAndAspect,
    ScreenSizeAndAspect,
    /// The pointer while held, then the place of the press, negated after release.
    MousePress,
    /// The same, except that w is positive only in the frame of the press.
    MouseClick,
    /// Year, month, day and seconds.
    Date,
    #[serde(rename = "date-from-month-0")]
    DateFromMonth0,
}

/// A uniform with one element for each of some samplers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SamplerUniform {
    pub meaning: SamplerMeaning,
    pub of: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SamplerMeaning {
    /// Width, height and depth; zero for a cubemap made from files.
    Size,
    /// Width, height, and the aspect ratio or a volume's depth.
    SizeAndAspect,
    Time,
    IsBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostKind {
    Vertex,
    Screen,
    Buffer,
    Cube,
    Sound,
}

/// The `main` of a stage that has none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub main: String,
    /// The user's function that it calls, and how messages show that function.
    pub calls: Option<String>,
    pub declaration: Option<String>,
    /// For a user's function that has another number of parameters.
    otherwise: Option<Box<Host>>,
}

impl Host {
    pub fn forms(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |host| host.otherwise.as_deref())
    }
}

impl Dialect {
    pub fn standard() -> &'static Self {
        &BUNDLED[0]
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        BUNDLED.iter().map(|dialect| dialect.name.as_str())
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        BUNDLED.iter().find(|dialect| dialect.name.eq_ignore_ascii_case(name))
    }

    pub fn detect(texts: &[&str], has_main: bool) -> &'static Self {
        let applies = |dialect: &&Self| {
            let is_named = |clue: &String| texts.iter().any(|text| text.contains(clue));
            !(has_main && dialect.runtime.only_without_main)
                && dialect.detect.source_contains.iter().any(is_named)
        };
        BUNDLED.iter().find(applies).unwrap_or(Self::standard())
    }

    /// A screen is treated like a buffer unless the dialect says otherwise, and the standard dialect fills any gap.
    pub fn host(&self, kind: HostKind) -> &Host {
        let kinds = [kind, if kind == HostKind::Screen { HostKind::Buffer } else { kind }];
        let mut hosts = [self, Self::standard()]
            .into_iter()
            .flat_map(|dialect| kinds.map(|kind| dialect.runtime.hosts.get(&kind)));
        hosts.find_map(|host| host).expect("the standard dialect has every host")
    }
}
