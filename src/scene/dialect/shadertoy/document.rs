//! The JSON that Shadertoy's API, its export button and browser plug-ins save.

use grimoire_diagnostics::{Diagnostic, FileId, Span};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::scene::code;

#[derive(Deserialize)]
pub struct SavedShader {
    #[serde(default)]
    pub info: Info,
    #[serde(rename = "renderpass")]
    pub passes: Vec<SavedPass>,
}

#[derive(Default, Deserialize)]
pub struct Info {
    pub id: Option<String>,
    pub name: Option<String>,
    pub username: Option<String>,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct SavedPass {
    #[serde(rename = "type")]
    pub kind: String,
    pub code: String,
    #[serde(default)]
    pub inputs: Vec<SavedInput>,
    #[serde(default)]
    pub outputs: Vec<SavedOutput>,
}

#[derive(Deserialize)]
pub struct SavedOutput {
    pub id: Value,
}

/// The API says `ctype` and `src` where the site says `type` and `filepath`. Some exporters write both.
#[derive(Deserialize)]
pub struct SavedInput {
    #[serde(default)]
    pub id: Value,
    pub channel: u32,
    ctype: Option<String>,
    #[serde(rename = "type")]
    site_type: Option<String>,
    src: Option<String>,
    filepath: Option<String>,
    #[serde(default)]
    pub sampler: SavedSampler,
}

impl SavedInput {
    pub fn kind(&self) -> &str {
        self.ctype.as_deref().or(self.site_type.as_deref()).unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.src.as_deref().or(self.filepath.as_deref()).unwrap_or_default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SavedSampler {
    pub filter: String,
    pub wrap: String,
    vflip: Value,
}

impl SavedSampler {
    pub fn flips(&self) -> bool {
        self.vflip == "true" || self.vflip == true
    }
}

/// The objects that wrap shaders. `renderpass` is present if the object is itself a shader.
#[derive(Deserialize)]
struct Wrapper {
    #[serde(rename = "Shader")]
    shader: Option<SavedShader>,
    shaders: Option<Vec<Wrapped>>,
    #[serde(rename = "Error")]
    error: Option<String>,
    renderpass: Option<IgnoredAny>,
}

/// An item of a list, which is a shader or a whole reply of the API.
#[derive(Deserialize)]
struct Wrapped {
    #[serde(rename = "Shader")]
    shader: Option<SavedShader>,
    #[serde(default)]
    info: Info,
    renderpass: Option<Vec<SavedPass>>,
}

fn unwrap_all(items: Vec<Wrapped>) -> Vec<SavedShader> {
    let unwrap =
        |item: Wrapped| item.shader.or(item.renderpass.map(|passes| SavedShader { info: item.info, passes }));
    items.into_iter().filter_map(unwrap).collect()
}

/// Parses every shader in a file. The list is never empty.
pub fn parse(file: FileId, text: &str) -> Result<Vec<SavedShader>, Diagnostic> {
    let invalid = |error| crate::scene::json::explain(&error, file, text, "a Shadertoy export");
    let refusal =
        |message: String| Diagnostic::error(code::INVALID_EXPORT, message).at(Span::new(file, 0..0));
    let shaders = if text.trim_start().starts_with('[') {
        unwrap_all(serde_json::from_str(text).map_err(invalid)?)
    } else {
        match serde_json::from_str(text).map_err(invalid)? {
            Wrapper { shader: Some(shader), .. } => vec![shader],
            Wrapper { shaders: Some(items), .. } => unwrap_all(items),
            Wrapper { renderpass: Some(_), .. } => vec![serde_json::from_str(text).map_err(invalid)?],
            Wrapper { error: Some(error), .. } => {
                return Err(refusal(format!("Shadertoy saved an error, not a shader: {error:?}")));
            }
            Wrapper { .. } => Vec::new(),
        }
    };
    if shaders.is_empty() { Err(refusal("this JSON holds no Shadertoy shader".into())) } else { Ok(shaders) }
}
