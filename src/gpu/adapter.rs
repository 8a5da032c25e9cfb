//! Finding the adapters, and choosing one.

use wgpu::{Adapter, Backends, DeviceType, Instance, InstanceDescriptor, InstanceFlags};

use crate::source::Diagnostic;

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct AdapterChoice {
    /// Only this API's adapters come into question.
    pub backend: Option<Backend>,
    /// A part of the adapter's name, or its number in the list of those that come into question.
    pub adapter: Option<String>,
}

/// Makes the description of an instance, which a window ties to its display.
pub type Describe<'a> = &'a dyn Fn() -> InstanceDescriptor;

impl AdapterChoice {
    /// Best first. OpenGL is slow to start, so it is only asked once the others are used up.
    pub(crate) fn candidates<'a>(
        &self,
        describe: Describe<'a>,
    ) -> impl Iterator<Item = (Instance, Adapter)> + use<'a> {
        let groups = match self.backend {
            None => vec![Backends::PRIMARY, Backends::GL],
            Some(Backend::Vulkan) => vec![Backends::VULKAN],
            Some(Backend::Metal) => vec![Backends::METAL],
            Some(Backend::Dx12) => vec![Backends::DX12],
            Some(Backend::Gl) => vec![Backends::GL],
        };
        groups.into_iter().flat_map(move |backends| {
            let instance = Instance::new(InstanceDescriptor {
                backends,
                flags: InstanceFlags::empty().with_env(),
                ..describe()
            });
            let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
            let order = [
                DeviceType::DiscreteGpu,
                DeviceType::IntegratedGpu,
                DeviceType::VirtualGpu,
                DeviceType::Other,
                DeviceType::Cpu,
            ];
            adapters
                .sort_by_key(|adapter| order.iter().position(|kind| *kind == adapter.get_info().device_type));
            adapters.into_iter().map(move |adapter| (instance.clone(), adapter))
        })
    }

    /// One line for each adapter that comes into question.
    pub(crate) fn list(&self) -> Vec<String> {
        let adapters = self.candidates(&InstanceDescriptor::new_without_display_handle).enumerate();
        let wanted = adapters.filter(|(number, (_, adapter))| self.accepts(*number, adapter));
        wanted.map(|(number, (_, adapter))| format!("{number}  {}", describe_adapter(&adapter))).collect()
    }

    pub(super) fn accepts(&self, number: usize, adapter: &Adapter) -> bool {
        self.adapter.as_ref().is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(wanted) if wanted < 64 => wanted == number,
            _ => adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    }

    pub(crate) fn none_found(&self) -> Diagnostic {
        let others = Self::default().list();
        let backend = self
            .backend
            .map_or(String::new(), |backend| format!(" for {}", format!("{backend:?}").to_lowercase()));
        let name = self.adapter.as_ref().map_or(String::new(), |name| format!(" that matches `{name}`"));
        Diagnostic::error(format!("there is no graphics adapter{backend}{name}")).note(match others.is_empty() {
            true => "install a graphics driver; with no GPU, Mesa's lavapipe (`mesa-vulkan-drivers`) draws on the CPU".into(),
            false => format!("this machine has:\n{}", others.join("\n")),
        })
    }
}

pub fn describe_adapter(adapter: &Adapter) -> String {
    let info = adapter.get_info();
    let kind = match info.device_type {
        DeviceType::DiscreteGpu => "discrete GPU",
        DeviceType::IntegratedGpu => "integrated GPU",
        DeviceType::VirtualGpu => "virtual GPU",
        DeviceType::Cpu => "CPU",
        DeviceType::Other => "GPU",
    };
    format!(
        "{}  {}, {kind}, {}",
        info.backend,
        info.name,
        format!("{} {}", info.driver, info.driver_info).trim()
    )
}
