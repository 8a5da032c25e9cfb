//! Bonzomatic's spectra, pictures and knobs, its `config.json`, and the images of its fork.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, resolve_path};
use grimoire_glsl::{Declared, Survey};
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Magnitudes, Media, Placeholder, SoundLayout};
use grimoire_media::texels::Precision;

use super::pictures::{generated, picture_or_clip};
use super::sounds::Listening;
use super::{Expander, Hosted, bind, internal, shader_of};
use crate::scene::dialect::standard;
use crate::scene::json::{Document, Node};
use crate::scene::{
    Buffer, Code, Compute, Dispatch, Filter, Parameter, Pass, ResourceKind, Sampler, Sampling, Wrap,
};

const CONFIG_FILE: &str = "config.json";
const BANDS: u32 = 1024;
const SAMPLING: Sampling = Sampling { wrap: Wrap::Repeat, filter: Filter::Linear };
const AS_LOADED: PictureOptions = PictureOptions { flip_v: false, is_srgb: true, ..PictureOptions::UPRIGHT };
/// The front images of one frame are the back ones of the next.
const IMAGES: [&str; 2] = ["computeTex", "computeTexBack"];
const IMAGES_IN_A_SET: usize = 3;

struct Config {
    /// By the name of the sampler.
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
    /// `None` unless the name is that of a spectrum.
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

/// The program comes with the first three kinds. Any other is some party's logo.
fn placeholder_for(sampler: &str) -> Placeholder {
    match sampler {
        "texNoise" => Placeholder::Clouds,
        "texChecker" => Placeholder::Checkers,
        _ if sampler.starts_with("texTex") => Placeholder::Picture,
        _ => Placeholder::Card { number: 0 },
    }
}

impl Expander<'_> {
    /// Returns the passes that go before it.
    pub(super) fn bonzomatic(&mut self, pass: &mut Pass, survey: &Survey) -> Vec<Hosted> {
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
                self.listen(
                    pass,
                    Listening {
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
                // It stands for a MIDI controller.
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

    fn config(&mut self, pass: &Pass) -> Option<Config> {
        let folder = self.folder_of(shader_of(pass))?;
        let file = self.sources.read(&folder.join(CONFIG_FILE)).ok()?;
        let text = &self.sources[file].text;
        let document = Document::new(file, text, 0..text.len());
        let root = document
            .root()
            .map_err(|error| error.into_warning().note("so its pictures and settings are not used"));
        let root = self.diagnostics.keep_error(root)?;
        let mut config = Config::default();
        for (name, path) in root.get("textures").and_then(Node::members).unwrap_or_default() {
            let Some(written) = path.read::<String>() else { continue };
            config.pictures.insert(
                name,
                Asset { path: resolve_path(&folder, &written), span: Some(path.span()), placeholder: None },
            );
        }
        let setting = |key| Some(root.get("rendering")?.get(key)?.number()? as f32);
        config.smoothing = setting("fftSmoothFactor").map_or(config.smoothing, |share| share.clamp(0.0, 1.0));
        let follows_peaks = setting("fftPeakNormalization").is_some_and(|flag| flag != 0.0);
        config.gain = setting("fftAmplification").or(config.gain).filter(|_| !follows_peaks);
        Some(config)
    }

    fn picture(&mut self, pass: &mut Pass, uniform: &Declared, config: &Config) {
        let Declared { name, span, .. } = uniform;
        let kind = match (pass.sampler(name), config.pictures.get(name)) {
            // One that is given from outside is loaded as the program's own are.
            (Some(&Sampler { span: None, resource: Some(given), .. }), _) => {
                match &self.resources[given].kind {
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
                    grimoire_diagnostics::code::TODO,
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
            return self.await_picture(pass, name, Some(*span), placeholder, SAMPLING);
        };
        let resource = self.add(name, pass, Some(*span), kind);
        bind(pass, Sampler::new(name, resource, SAMPLING));
    }

    /// Binds a front and a back image. Returns the pass that moves the one to the other, and clears it.
    fn pair_of_images(&mut self, pass: &mut Pass, index: usize) -> Hosted {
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
        let code = Code::file(self.sources.add_host("swap", include_str!("swap.comp")));
        let swap = Pass {
            compute: Some(Compute { code, dispatch: Dispatch::Covering(front), span: None }),
            samplers: vec![
                internal("front", front, Sampling::UNBOUND),
                internal("back", back, Sampling::UNBOUND),
            ]
            .into(),
            ..self.new_pass("swap", pass.span)
        };
        (swap, standard().clone())
    }
}
