//! Makes one pipeline with Mesa's driver for Radeons, and reads what its compiler says about the last stage.

use std::error::Error;
use std::ffi::CStr;

use ash::{Device, Entry, Instance, khr, vk};
use serde::{Deserialize, Serialize};

/// With these variables the driver compiles for a Radeon RX 6800, and needs no GPU.
pub const ENVIRONMENT: [(&str, &str); 2] = [("RADV_FORCE_FAMILY", "navi21"), ("RADV_DEBUG", "nocache")];
const ENTRY_POINT: &CStr = c"main";
const FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Serialize, Deserialize)]
pub struct Program {
    /// The SPIR-V of a compute stage, or of a vertex stage and a fragment stage.
    pub stages: Vec<Vec<u32>>,
    /// The number and the raw `VkDescriptorType` of each binding in set 0.
    pub bindings: Vec<(u32, i32)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Statistics {
    pub instructions: f64,
    pub registers: f64,
    /// The compiler's estimate of the cycles that a pixel takes, which it calls the inverse throughput.
    pub cost: f64,
}

unsafe fn open(entry: &Entry) -> Outcome<(Instance, Device)> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let instance = unsafe {
        entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?
    };
    let is_radeon =
        |&adapter: &_| unsafe { instance.get_physical_device_properties(adapter) }.vendor_id == 0x1002;
    let adapters = unsafe { instance.enumerate_physical_devices()? };
    let adapter = adapters.into_iter().find(is_radeon).ok_or("Mesa's Radeon driver is not installed")?;
    let mut feature =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [khr::pipeline_executable_properties::NAME.as_ptr()];
    let description =
        vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
    let device = unsafe { instance.create_device(adapter, &description.push_next(&mut feature), None)? };
    Ok((instance, device))
}

unsafe fn layout(device: &Device, program: &Program) -> Outcome<vk::PipelineLayout> {
    let binding = |&(number, kind): &(u32, i32)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(vk::DescriptorType::from_raw(kind))
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::ALL)
    };
    let bindings: Vec<_> = program.bindings.iter().map(binding).collect();
    let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    unsafe {
        let sets = [device.create_descriptor_set_layout(&set, None)?];
        Ok(device
            .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?)
    }
}

unsafe fn pipeline(device: &Device, program: &Program) -> Outcome<vk::Pipeline> {
    let layout = unsafe { layout(device, program)? };
    let stage = |index: usize, kind| {
        let code = vk::ShaderModuleCreateInfo::default().code(&program.stages[index]);
        let module = unsafe { device.create_shader_module(&code, None) };
        module.map(|module| {
            vk::PipelineShaderStageCreateInfo::default().stage(kind).module(module).name(ENTRY_POINT)
        })
    };
    let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
    let no_cache = vk::PipelineCache::null();
    let made = if program.stages.len() == 1 {
        let compute = stage(0, vk::ShaderStageFlags::COMPUTE)?;
        let description = vk::ComputePipelineCreateInfo::default().flags(flags).stage(compute).layout(layout);
        unsafe { device.create_compute_pipelines(no_cache, &[description], None) }
    } else {
        let stages = [stage(0, vk::ShaderStageFlags::VERTEX)?, stage(1, vk::ShaderStageFlags::FRAGMENT)?];
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let triangles = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let rasterisation = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let targets =
            [vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let mut formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let description = vk::GraphicsPipelineCreateInfo::default()
            .flags(flags)
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&triangles)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&rasterisation)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        unsafe { device.create_graphics_pipelines(no_cache, &[description], None) }
    };
    Ok(made.map_err(|(_, error)| error)?[0])
}

/// Call this in a process of its own that has the [`ENVIRONMENT`]. Nothing is destroyed, and the driver may crash.
pub fn compile(program: &Program) -> Outcome<Statistics> {
    // SAFETY: every handle comes from the instance or the device that it is used with, and none is destroyed.
    let entry = std::mem::ManuallyDrop::new(unsafe { Entry::load()? });
    let (instance, device) = unsafe { open(&entry)? };
    let last_stage = vk::PipelineExecutableInfoKHR::default()
        .pipeline(unsafe { pipeline(&device, program)? })
        .executable_index(program.stages.len() as u32 - 1);
    let extension = khr::pipeline_executable_properties::Device::new(&instance, &device);
    let all = unsafe { extension.get_pipeline_executable_statistics(&last_stage)? };
    let figure = |name: &CStr| {
        let found = all.iter().find(|each| each.name_as_c_str() == Ok(name));
        // SAFETY: the driver gives all its statistics as 64-bit integers.
        found.map(|each| unsafe { each.value.u64 } as f64).ok_or(format!("the driver gives no {name:?}"))
    };
    Ok(Statistics {
        instructions: figure(c"Instructions")?,
        registers: figure(c"VGPRs")?,
        cost: figure(c"Inverse Throughput")?,
    })
}
