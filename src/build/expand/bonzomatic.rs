//! Expands a Bonzomatic shader: its spectrum textures, pictures, MIDI knobs and `config.json`, and the storage images
//! of Bonzomatic's compute fork.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, resolve_path};
use grimoire_glsl::low_level::{DeclaredUniform, Survey};
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Magnitudes, Media, Placeholder, SoundLayout};
use grimoire_media::texels::Precision;

use super::pictures::{generated, picture_or_clip};
use super::sounds::SoundInput;
use super::{DialectPass, Expander, bind, internal, shader_of};
use crate::build::code;
use crate::scene::dialect::standard;
use crate::scene::json::{JsonDocument, JsonNode};
use crate::scene::{
    Buffer, Compute, DispatchSize, DrawPass, Filter, Parameter, Pass, PassWork, ResourceKind, Sampler,
    Sampling, StageCode, Wrap,
};

const CONFIG_FILE: &str = "config.json";
const BANDS: u32 = 1024;
const SAMPLING: Sampling = Sampling { wrap: Wrap::Repeat, filter: Filter::Linear };
const AS_LOADED: PictureOptions = PictureOptions { flip_v: false, is_srgb: true, ..PictureOptions::UPRIGHT };
/// The front and back sets of storage images. One frame's front images are the next frame's back images.
const IMAGES: [&str; 2] = ["computeTex", "computeTexBack"];
const IMAGES_IN_A_SET: usize = 3;

struct Config {
    /// The picture files, by sampler name.
    pictures: HashMap<String, Asset>,
    gain: Option<f32>,
    smoothing: f32,
}

impl Default for Config {
    fn default() -> Self {
        Self { pictures: HashMap::new(), gain: Some(1.0), smoothing: 0.9 }
    }
}

impl Config {
    /// How a spectrum sampler's values are computed. `None` if the name is not a spectrum's.
    fn magnitudes(&self, sampler: &str) -> Option<Magnitudes> {
        let (smoothing, sums) = match sampler {
            "texFFT" => (0.0, false),
            "texFFTSmoothed" => (self.smoothing, false),
            "texFFTIntegrated" => (0.6, true),
            _ => return None,
        };
        Some(Magnitudes { gain: self.gain, smoothing, sums })
    }
}

/// Bonzomatic ships with the first three kinds of texture. Any other name is usually a demoparty's logo.
fn placeholder_for(sampler: &str) -> Placeholder {
    match sampler {
        "texNoise" => Placeholder::Clouds,
        "texChecker" => Placeholder::Checkers,
        _ if sampler.starts_with("texTex") => Placeholder::Picture,
        _ => Placeholder::Card { number: 0 },
    }
}

impl Expander<'_> {
    /// Binds what the shader uses. Returns the passes that must run before the shader's own pass.
    pub(super) fn bonzomatic(&mut self, pass: &mut DrawPass, survey: &Survey) -> Vec<DialectPass> {
        let config = self.config(pass).unwrap_or_default();
        let runtime = self.dialect.runtime();
        let last_frame: Vec<_> = runtime.last_frame.iter().flat_map(|rule| rule.samplers.concat()).collect();
        for uniform in &survey.uniforms {
            let name = &uniform.name;
            if !self.in_use.contains(name) || last_frame.contains(name) || runtime.uniforms.contains_key(name)
            {
                continue;
            }
            if let Some(magnitudes) = config.magnitudes(name) {
                let layout = SoundLayout::Magnitudes(magnitudes);
                self.bind_sound(
                    pass,
                    SoundInput {
                        sampler: name,
                        span: Some(uniform.span),
                        layout,
                        bands: BANDS,
                        sampling: SAMPLING,
                    },
                );
            } else if uniform.is_sampler() {
                self.picture(pass, uniform, &config);
            } else if uniform.ty == "float" {
                // In Bonzomatic, a further float uniform is a MIDI controller.
                let knob = Parameter {
                    min: Some(vec![0.0]),
                    max: Some(vec![1.0]),
                    ..Parameter::new(name, None, vec![0.0])
                };
                pass.parameters.push(knob);
            }
        }
        let is_bound = pass.sampler(&format!("{}[0]", IMAGES[0])).is_some();
        if is_bound || IMAGES.iter().all(|name| !self.in_use.contains(*name)) {
            return Vec::new();
        }
        (0..IMAGES_IN_A_SET).map(|index| self.pair_of_images(pass, index)).collect()
    }

    fn config(&mut self, pass: &DrawPass) -> Option<Config> {
        let folder = self.shader_folder(shader_of(pass))?;
        let file = self.sources.read(&folder.join(CONFIG_FILE)).ok()?;
        let text = &self.sources[file].text;
        let document = JsonDocument::new(file, text, 0..text.len());
        let root = document
            .root()
            .map_err(|error| error.into_warning().note("so its pictures and settings are not used"));
        let root = self.diagnostics.keep_error(root)?;
        let mut config = Config::default();
        for (name, path) in root.get("textures").and_then(JsonNode::members).unwrap_or_default() {
            let Some(written) = path.read::<String>() else { continue };
            config.pictures.insert(
                name,
                Asset { path: resolve_path(&folder, &written), span: Some(path.span()), placeholder: None },
            );
        }
        let setting = |key| Some(root.get("rendering")?.get(key)?.number()? as f32);
        config.smoothing = setting("fftSmoothFactor").map_or(config.smoothing, |share| share.clamp(0.0, 1.0));
        let follows_peaks = setting("fftPeakNormalization").is_some_and(|flag| flag != 0.0);
        config.gain = if follows_peaks { None } else { setting("fftAmplification").or(config.gain) };
        Some(config)
    }

    fn picture(&mut self, pass: &mut DrawPass, uniform: &DeclaredUniform, config: &Config) {
        let DeclaredUniform { name, span, .. } = uniform;
        let kind = match (pass.sampler(name), config.pictures.get(name)) {
            // Load an input file the way that Bonzomatic loads its own textures.
            (Some(&Sampler { span: None, resource: Some(input), .. }), _) => {
                match &self.resources[input].kind {
                    &ResourceKind::Picture(ref file, PictureOptions { colorspace, .. }) => {
                        Some(ResourceKind::Picture(file.clone(), PictureOptions { colorspace, ..AS_LOADED }))
                    }
                    ResourceKind::Media(media) => {
                        Some(ResourceKind::Media(Media { flip_v: false, is_muted: true, ..media.clone() }))
                    }
                    _ => return,
                }
            }
            (Some(_), _) => return,
            (None, Some(file)) if self.can_read(&file.path) => Some(
                picture_or_clip(file.clone(), AS_LOADED)
                    .unwrap_or(ResourceKind::Picture(file.clone(), AS_LOADED)),
            ),
            (None, Some(file)) => {
                let warning = Diagnostic::warning(
                    code::MISSING_PICTURE,
                    format!("`{}` is missing", file.path.display()),
                )
                .at(file.span);
                self.diagnostics.push(warning.hint(self.where_to_find("", &file.path)));
                None
            }
            (None, None) => None,
        };
        let Some(kind) = kind else {
            let placeholder = ResourceKind::Picture(generated(placeholder_for(name), Some(*span)), AS_LOADED);
            return self.bind_placeholder(pass, name, Some(*span), placeholder, SAMPLING);
        };
        let resource = self.add(name, pass, Some(*span), kind);
        bind(pass, Sampler::new(name, resource, SAMPLING));
    }

    /// Binds a front and a back image. Returns the pass that copies the front image to the back and clears the front.
    fn pair_of_images(&mut self, pass: &mut DrawPass, index: usize) -> DialectPass {
        let Buffer { width, height, scale, .. } = self.buffer_like_target(pass, Precision::F32);
        let [front, back] = IMAGES.map(|set| {
            let name = format!("{set}[{index}]");
            let image = self.add(
                &name,
                pass,
                pass.span,
                ResourceKind::Buffer(Buffer { width, height, scale, ..Buffer::of_integers() }),
            );
            pass.samplers.push(internal(&name, image, Sampling::UNBOUND));
            image
        });
        let code = StageCode::file(self.sources.add_host("swap", include_str!("swap.comp")));
        let compute = Compute { code, dispatch: DispatchSize::Covering(front), span: None };
        let swap = Pass {
            samplers: vec![
                internal("front", front, Sampling::UNBOUND),
                internal("back", back, Sampling::UNBOUND),
            ]
            .into(),
            ..self.new_pass("swap", pass.span, PassWork::Compute(compute))
        };
        (swap, standard().clone())
    }
}
