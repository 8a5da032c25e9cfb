//! One pass's two stages: put together, compiled and linked. Passes that are alike share the result.

mod cache;
mod feeds;

use std::sync::Arc;

pub use cache::Cache;

pub use feeds::{Feed, Feeds, Wiring};

use crate::dialect::{Dialect, Host, HostKind};
use crate::glsl::{self, DefaultMain, Given, GivenType, IncludePaths, Linked, Setup, Unit, Version};
use crate::interface::{Stage, Topology};
use crate::scene::{Buffer, Code, Draw, Pass, ResourceKind, Scene};
use crate::source::{Diagnostic, Diagnostics, Sources, Span, did_you_mean, list_of};

/// What a model's vertex buffer holds, in order.
pub const MODEL_ATTRIBUTES: &[&str] = &["position", "normal"];

/// What the user can say about every pass from outside the scene.
pub struct Overrides<'a> {
    pub version: Option<Version>,
    pub dialect: Option<&'a str>,
    pub defines: &'a [(String, String)],
    pub values: &'a [(String, Vec<f64>)],
    pub keeps_alpha: bool,
}

pub struct Program {
    pub linked: Arc<Linked>,
    pub feeds: Feeds,
    pub dialect: String,
}

pub struct Compiler<'a> {
    scene: &'a Scene,
    overrides: &'a Overrides<'a>,
    include_paths: IncludePaths,
    cache: &'a mut Cache,
}

impl<'a> Compiler<'a> {
    pub fn new(
        scene: &'a Scene,
        overrides: &'a Overrides,
        include_paths: IncludePaths,
        cache: &'a mut Cache,
    ) -> Self {
        Self { scene, overrides, include_paths, cache }
    }

    pub fn compile(
        &mut self,
        pass: &Pass,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Program> {
        let code = pass.fragment.as_ref()?;
        let dialect = self.dialect(pass, code, sources).map_err(|error| diagnostics.push(*error)).ok()?;
        let vertex = self.unit(pass, Stage::Vertex, pass.vertex.as_ref(), dialect, sources);
        let fragment = self.unit(pass, Stage::Fragment, Some(code), dialect, sources);
        let (linked, mut found) =
            self.cache.link([vertex, fragment], self.setup(pass), &self.include_paths, sources);
        let wiring = Wiring { scene: self.scene, pass, dialect, values: self.overrides.values };
        let program = linked.map(|linked| Program {
            feeds: wiring.feeds(&linked, &mut found),
            linked,
            dialect: dialect.name.clone(),
        });
        let context = (self.scene.passes.len() > 1).then(|| format!("in {}", pass.label));
        diagnostics.extend(found.into_iter().map(|diagnostic| diagnostic.hint(context.clone())));
        program
    }

    fn dialect(
        &self,
        pass: &Pass,
        code: &Code,
        sources: &mut Sources,
    ) -> Result<&'static Dialect, Box<Diagnostic>> {
        let stated = pass.dialect.as_ref().map(|(name, span)| (name.as_str(), *span));
        if let Some((name, span)) = stated.or(self.overrides.dialect.map(|name| (name, None))) {
            return Dialect::named(name).ok_or_else(|| unknown_dialect(name, span).into());
        }
        if pass.is_embedded {
            return Ok(Dialect::standard());
        }
        let unit = self.unit(pass, Stage::Fragment, Some(code), Dialect::standard(), sources);
        let (files, has_main) = glsl::survey(&unit, &self.include_paths, sources);
        if has_main && pass.vertex.is_some() {
            return Ok(Dialect::standard());
        }
        Ok(Dialect::detect(&files.iter().map(|&file| &*sources[file].text).collect::<Vec<_>>(), has_main))
    }

    fn target(&self, pass: &Pass) -> Option<&'a Buffer> {
        match &self.scene.resources[pass.target?].kind {
            ResourceKind::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    fn setup(&self, pass: &Pass) -> Setup {
        let (topology, attributes) = match pass.draw {
            Draw::Vertices { topology, .. } => (topology, &[][..]),
            Draw::Model { .. } => (Topology::Triangles, MODEL_ATTRIBUTES),
        };
        let target = self.target(pass);
        let colour_targets = target.map_or(1, |buffer| buffer.attachments.len() as u32);
        let has_depth = pass.depth.is_some() && target.is_none_or(|buffer| buffer.depth.is_some());
        Setup { topology, attributes, colour_targets, has_depth }
    }

    fn unit(
        &self,
        pass: &Pass,
        stage: Stage,
        code: Option<&Code>,
        dialect: &Dialect,
        sources: &mut Sources,
    ) -> Unit {
        let kind = match self.target(pass) {
            _ if stage == Stage::Vertex => HostKind::Vertex,
            _ if pass.is_sound => HostKind::Sound,
            Some(buffer) if buffer.is_cube => HostKind::Cube,
            // A host may make the screen opaque, which would defeat blending.
            None if pass.blend.is_none() && !self.overrides.keeps_alpha => HostKind::Screen,
            _ => HostKind::Buffer,
        };
        let mut add_host = |(number, host): (usize, &Host)| DefaultMain {
            file: sources.add_host(&format!("{} {kind:?} host {number}", dialect.name), &host.main),
            calls: host.calls.clone().zip(host.declaration.clone()),
        };
        let mut default_mains: Vec<_> = dialect.host(kind).forms().enumerate().map(&mut add_host).collect();
        let prelude = sources.add_host(&format!("{} prelude", dialect.name), &dialect.prelude);
        let version = self.overrides.version.unwrap_or(dialect.runtime.version);
        let Some(code) = code else {
            let (defines, given) = Default::default();
            return Unit {
                stage,
                version,
                defines,
                given,
                prelude,
                files: vec![default_mains[0].file],
                default_mains: Vec::new(),
            };
        };
        // A vertex shader that the scene names and that has no `main` is a mistake, not a wish for the default.
        if stage == Stage::Vertex && code.selectors.is_empty() {
            default_mains.clear();
        }
        // Detection saw the text with the standard macro defined, so a detected dialect keeps it.
        let standard_macro = pass.dialect.is_none().then_some("GRIMOIRE");
        let selectors = code
            .selectors
            .iter()
            .map(String::as_str)
            .chain(standard_macro)
            .map(|name| (name.to_owned(), "1".to_owned()));
        let defines = selectors.chain(pass.defines.iter().chain(self.overrides.defines).cloned()).collect();
        let files = pass.common.iter().copied().chain([code.file]).collect();
        Unit { stage, version, defines, given: self.given(pass), prelude, files, default_mains }
    }

    /// What the scene declares for a pass: its uniforms, and each sampler with its size and time.
    fn given(&self, pass: &Pass) -> Vec<Given> {
        let mut given = Vec::new();
        for sampler in &pass.samplers {
            given.extend(feeds::COMPANIONS.map(|(suffix, width, _)| Given {
                name: format!("{}{suffix}", sampler.name),
                ty: GivenType::Floats(width),
            }));
        }
        given.extend(self.scene.resources.iter().filter_map(|resource| {
            let ty = match &resource.kind {
                ResourceKind::Uniform(uniform) if uniform.is_bool => GivenType::Bool,
                ResourceKind::Uniform(uniform) => GivenType::Floats(uniform.value.len() as u8),
                ResourceKind::Faulty => GivenType::Unknown,
                _ => return None,
            };
            Some(Given { name: resource.name.clone(), ty })
        }));
        given.extend(pass.samplers.iter().map(|sampler| {
            let dimension = sampler.resource.and_then(|index| self.scene.resources[index].kind.dimension());
            Given { name: sampler.name.clone(), ty: dimension.map_or(GivenType::Unknown, GivenType::Sampler) }
        }));
        given
    }
}

fn unknown_dialect(name: &str, span: Option<Span>) -> Diagnostic {
    let hint = did_you_mean(name, Dialect::names())
        .unwrap_or_else(|| format!("there are {}", list_of(Dialect::names(), "and")));
    Diagnostic::error(format!("there is no dialect named `{name}`")).at(span).note(hint)
}
