//! Finding the adapters, and choosing one.

use std::fmt;

use grimoire_diagnostics::Diagnostic;
use serde::Serialize;
use wgpu::{Adapter, Backends, DeviceType, Dx12Compiler, Instance, InstanceDescriptor, InstanceFlags};

use super::quirks;
use crate::render::code;

const DX12_COMPILER_VARIABLE: &str = "WGPU_DX12_COMPILER";
/// Parts of the names of drivers that draw on the CPU, and may not say so.
const SOFTWARE_NAMES: [&str; 5] =
    ["llvmpipe", "softpipe", "swiftshader", "basic render driver", "software rasterizer"];

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Vulkan, on Linux and Windows.
    Vulkan,
    /// Metal, on macOS.
    Metal,
    /// Direct3D 12, on Windows.
    Dx12,
    /// OpenGL or OpenGL ES.
    Gl,
}

/// Which adapter to draw with. The default is the fastest that there is.
#[derive(Clone, Debug, Default)]
pub struct AdapterChoice {
    /// Only this API's adapters come into question.
    pub backend: Option<Backend>,
    /// A part of the adapter's name, or its number in the list of those that come into question.
    pub adapter: Option<String>,
}

/// Makes the description of an instance, which a window ties to its display.
pub type Describe<'a> = &'a dyn Fn() -> InstanceDescriptor;

pub struct Candidate {
    /// Its place in the list for the chosen API, or for all of them.
    pub number: usize,
    pub instance: Instance,
    pub adapter: Adapter,
}

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Discrete,
    Integrated,
    Virtual,
    OtherGpu,
    Cpu,
}

impl Kind {
    fn of(adapter: &Adapter) -> Self {
        let info = adapter.get_info();
        let name = info.name.to_lowercase();
        match info.device_type {
            _ if SOFTWARE_NAMES.iter().any(|part| name.contains(part)) => Self::Cpu,
            DeviceType::DiscreteGpu => Self::Discrete,
            DeviceType::IntegratedGpu => Self::Integrated,
            DeviceType::VirtualGpu => Self::Virtual,
            DeviceType::Other => Self::OtherGpu,
            DeviceType::Cpu => Self::Cpu,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Virtual => "virtual GPU",
            Self::OtherGpu => "GPU",
            Self::Cpu => "CPU",
        }
    }
}

/// The shader compiler that the environment asks for. An error is a warning that it cannot be had.
pub fn dx12_compiler() -> Result<Dx12Compiler, Diagnostic> {
    let Ok(name) = std::env::var(DX12_COMPILER_VARIABLE) else { return Ok(Dx12Compiler::Auto) };
    let ignored = Diagnostic::warning(
        code::BAD_ENVIRONMENT,
        format!("{DX12_COMPILER_VARIABLE} is `{name}`, which is ignored"),
    );
    match name.parse() {
        // wgpu would panic.
        Ok(Dx12Compiler::StaticDxc) if !cfg!(feature = "static-dxc") => {
            Err(ignored.note("this grimoire was built without the `static-dxc` feature"))
        }
        Ok(compiler) => Ok(compiler),
        Err(_) => Err(ignored.note("it can be `fxc`, `dxc`, `staticdxc` or `auto`")),
    }
}

fn enumerate(backends: Backends, describe: Describe) -> Vec<(Instance, Adapter)> {
    let mut descriptor =
        InstanceDescriptor { backends, flags: InstanceFlags::empty().with_env(), ..describe() };
    descriptor.backend_options.dx12.shader_compiler = dx12_compiler().unwrap_or(Dx12Compiler::Auto);
    let instance = Instance::new(descriptor);
    let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(Kind::of);
    adapters.into_iter().map(|adapter| (instance.clone(), adapter)).collect()
}

impl AdapterChoice {
    /// Best first: any hardware comes before any software, and OpenGL is last among each.
    pub(in crate::render::gpu) fn candidates<'a>(
        &'a self,
        describe: Describe<'a>,
    ) -> impl Iterator<Item = Candidate> + 'a {
        let backends = match self.backend {
            None => Backends::PRIMARY,
            Some(Backend::Vulkan) => Backends::VULKAN,
            Some(Backend::Metal) => Backends::METAL,
            Some(Backend::Dx12) => Backends::DX12,
            Some(Backend::Gl) => Backends::GL,
        };
        let is_software = |(_, adapter): &(Instance, Adapter)| Kind::of(adapter) == Kind::Cpu;
        let (mut rest, hardware): (Vec<_>, Vec<_>) =
            enumerate(backends, describe).into_iter().partition(is_software);
        // OpenGL is slow to start, so it is only asked once the other hardware is used up.
        let rest = std::iter::once_with(move || {
            if self.backend.is_none() {
                rest.extend(enumerate(Backends::GL, describe));
                rest.sort_by_key(is_software);
            }
            rest
        });
        let all = hardware.into_iter().chain(rest.flatten()).enumerate();
        all.map(|(number, (instance, adapter))| Candidate { number, instance, adapter })
            .filter(|candidate| self.accepts(candidate))
    }

    /// The adapters that come into question.
    pub(crate) fn list(&self) -> Vec<Listed> {
        let listed = |candidate: Candidate| Listed {
            number: candidate.number,
            identity: Identity::of(&candidate.adapter),
        };
        self.candidates(&InstanceDescriptor::new_without_display_handle).map(listed).collect()
    }

    fn accepts(&self, candidate: &Candidate) -> bool {
        self.adapter.as_ref().is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(wanted) if wanted < 64 => wanted == candidate.number,
            _ => candidate.adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    }

    pub(crate) fn none_found(&self) -> Diagnostic {
        let others: Vec<_> = Self::default().list().iter().map(Listed::to_string).collect();
        let backend = self
            .backend
            .map_or(String::new(), |backend| format!(" for {}", format!("{backend:?}").to_lowercase()));
        let name = self.adapter.as_ref().map_or(String::new(), |name| format!(" that matches `{name}`"));
        let needs_dxc = matches!(dx12_compiler(), Ok(Dx12Compiler::DynamicDxc { .. }))
            && self.backend.map_or(cfg!(windows), |backend| backend == Backend::Dx12);
        let about_dxc = format!("{DX12_COMPILER_VARIABLE} asks for DXC, so dx12 needs `dxcompiler.dll`");
        let advice = if others.is_empty() {
            "install a graphics driver; with no GPU, Mesa's lavapipe (`mesa-vulkan-drivers`) draws on the CPU"
                .into()
        } else {
            format!("this machine has:\n{}", others.join("\n"))
        };
        Diagnostic::error(code::NO_ADAPTER, format!("there is no graphics adapter{backend}{name}"))
            .hint(needs_dxc.then_some(about_dxc))
            .note(advice)
    }
}

/// What tells an adapter and its driver from others.
#[derive(Serialize)]
pub struct Identity {
    backend: String,
    name: String,
    kind: &'static str,
    driver: String,
    /// The remedies that are in force on it.
    pub quirks: Vec<&'static str>,
}

impl Identity {
    pub fn of(adapter: &Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            backend: info.backend.to_string(),
            kind: Kind::of(adapter).name(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            quirks: quirks::of(&info).unwrap_or_default().into_iter().map(quirks::Quirk::name).collect(),
            name: info.name,
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}  {}, {}", self.backend, self.name, self.kind)?;
        // Metal names no driver.
        if self.driver.is_empty() { Ok(()) } else { write!(out, ", {}", self.driver) }
    }
}

/// An entry of `grimoire adapters`.
#[derive(Serialize)]
pub struct Listed {
    pub number: usize,
    #[serde(flatten)]
    pub identity: Identity,
}

impl fmt::Display for Listed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}  {}", self.number, self.identity)
    }
}
