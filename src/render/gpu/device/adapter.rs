//! Finds the graphics adapters, and chooses one.

use std::fmt;

use grimoire_diagnostics::Diagnostic;
use serde::Serialize;
use wgpu::{Adapter, Backends, DeviceType, Dx12Compiler, Instance, InstanceDescriptor, InstanceFlags};

use super::quirks;
use crate::render::code;

const DX12_COMPILER_VARIABLE: &str = "WGPU_DX12_COMPILER";
/// Substrings of the names of drivers that draw on the CPU, and may not report that as their device type.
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

/// Which adapter to draw with. The default is the fastest adapter available, through Vulkan if it also has DX12.
#[derive(Clone, Debug, Default)]
pub struct AdapterChoice {
    /// Considers only the adapters of this API.
    pub backend: Option<Backend>,
    /// A part of the adapter's name, or its index in the list of adapters that `backend` leaves.
    pub adapter: Option<String>,
}

/// Makes the descriptor of a wgpu instance. For a window, the descriptor names the window's display.
pub type DescribeInstance<'a> = &'a dyn Fn() -> InstanceDescriptor;

pub struct AdapterCandidate {
    /// The adapter's index in the list for the chosen API, or for all APIs if none is chosen.
    pub number: usize,
    pub instance: Instance,
    pub adapter: Adapter,
}

/// Ordered from the most preferred kind to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AdapterKind {
    Discrete,
    Integrated,
    Virtual,
    OtherGpu,
    Cpu,
}

impl AdapterKind {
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

pub fn is_software(adapter: &Adapter) -> bool {
    AdapterKind::of(adapter) == AdapterKind::Cpu
}

/// The Direct3D shader compiler that the environment asks for. `Err` holds a warning that it is unavailable.
pub fn dx12_compiler() -> Result<Dx12Compiler, Diagnostic> {
    let Ok(name) = std::env::var(DX12_COMPILER_VARIABLE) else { return Ok(Dx12Compiler::Auto) };
    let ignored = Diagnostic::warning(
        code::BAD_ENVIRONMENT,
        format!("{DX12_COMPILER_VARIABLE} is `{name}`, which is ignored"),
    );
    match name.parse() {
        // wgpu would panic if it were asked for a compiler that is not linked in.
        Ok(Dx12Compiler::StaticDxc) if !cfg!(feature = "static-dxc") => {
            Err(ignored.note("this grimoire was built without the `static-dxc` feature"))
        }
        Ok(compiler) => Ok(compiler),
        Err(_) => Err(ignored.note("it can be `fxc`, `dxc`, `staticdxc` or `auto`")),
    }
}

/// Lower ranks come first. On Windows, a GPU has both Vulkan and DX12. Vulkan comes first, since it runs the same code as
/// on Linux, and since DX12's usual compiler, FXC, is slow and refuses some shaders.
fn rank(kind: AdapterKind, backend: wgpu::Backend) -> (AdapterKind, bool) {
    (kind, backend == wgpu::Backend::Dx12)
}

fn enumerate(backends: Backends, describe: DescribeInstance) -> Vec<(Instance, Adapter)> {
    let mut descriptor =
        InstanceDescriptor { backends, flags: InstanceFlags::empty().with_env(), ..describe() };
    descriptor.backend_options.dx12.shader_compiler = dx12_compiler().unwrap_or(Dx12Compiler::Auto);
    let instance = Instance::new(descriptor);
    let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| rank(AdapterKind::of(adapter), adapter.get_info().backend));
    adapters.into_iter().map(|adapter| (instance.clone(), adapter)).collect()
}

impl AdapterChoice {
    /// The matching adapters, best first: hardware comes before software, and OpenGL is last in each group.
    pub(in crate::render::gpu) fn candidates<'a>(
        &'a self,
        describe: DescribeInstance<'a>,
    ) -> impl Iterator<Item = AdapterCandidate> + 'a {
        let backends = match self.backend {
            None => Backends::PRIMARY,
            Some(Backend::Vulkan) => Backends::VULKAN,
            Some(Backend::Metal) => Backends::METAL,
            Some(Backend::Dx12) => Backends::DX12,
            Some(Backend::Gl) => Backends::GL,
        };
        let is_software = |(_, adapter): &(Instance, Adapter)| is_software(adapter);
        let (mut rest, hardware): (Vec<_>, Vec<_>) =
            enumerate(backends, describe).into_iter().partition(is_software);
        // OpenGL is slow to start, so its adapters are listed only once the other hardware adapters are used
        // up.
        let rest = std::iter::once_with(move || {
            if self.backend.is_none() {
                rest.extend(enumerate(Backends::GL, describe));
                rest.sort_by_key(is_software);
            }
            rest
        });
        let all = hardware.into_iter().chain(rest.flatten()).enumerate();
        all.map(|(number, (instance, adapter))| AdapterCandidate { number, instance, adapter })
            .filter(|candidate| self.accepts(candidate))
    }

    /// The adapters that match this choice.
    pub(crate) fn list(&self) -> Vec<ListedAdapter> {
        let listed = |candidate: AdapterCandidate| ListedAdapter {
            number: candidate.number,
            identity: AdapterIdentity::of(&candidate.adapter),
        };
        self.candidates(&InstanceDescriptor::new_without_display_handle).map(listed).collect()
    }

    fn accepts(&self, candidate: &AdapterCandidate) -> bool {
        self.adapter.as_ref().is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(wanted) if wanted < 64 => wanted == candidate.number,
            _ => candidate.adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    }

    pub(crate) fn none_found(&self) -> Diagnostic {
        let others: Vec<_> = Self::default().list().iter().map(ListedAdapter::to_string).collect();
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

/// What distinguishes an adapter and its driver from others.
#[derive(Serialize)]
pub struct AdapterIdentity {
    backend: String,
    name: String,
    kind: &'static str,
    driver: String,
    /// The names of the quirks that are in force on the adapter.
    pub quirks: Vec<&'static str>,
}

impl AdapterIdentity {
    pub fn of(adapter: &Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            backend: info.backend.to_string(),
            kind: AdapterKind::of(adapter).name(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            quirks: quirks::of(&info).unwrap_or_default().into_iter().map(quirks::Quirk::name).collect(),
            name: info.name,
        }
    }
}

impl fmt::Display for AdapterIdentity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}  {}, {}", self.backend, self.name, self.kind)?;
        // Metal names no driver.
        if self.driver.is_empty() { Ok(()) } else { write!(out, ", {}", self.driver) }
    }
}

/// An entry of `grimoire adapters`.
#[derive(Serialize)]
pub struct ListedAdapter {
    pub number: usize,
    #[serde(flatten)]
    pub identity: AdapterIdentity,
}

impl fmt::Display for ListedAdapter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}  {}", self.number, self.identity)
    }
}

#[test]
fn a_gpu_gets_vulkan_before_dx12_but_a_better_gpu_comes_first() {
    use wgpu::Backend::{Dx12, Vulkan};
    assert!(rank(AdapterKind::Discrete, Vulkan) < rank(AdapterKind::Discrete, Dx12));
    assert!(rank(AdapterKind::Discrete, Dx12) < rank(AdapterKind::Integrated, Vulkan));
}
