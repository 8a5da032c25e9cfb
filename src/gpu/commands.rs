//! The commands of one submission, with each pass in them timed if that is asked for.

use super::Gpu;
use super::timer::{Timer, Work};

pub struct Commands {
    pub encoder: wgpu::CommandEncoder,
    pub(super) timer: Option<Timer>,
    /// What the passes that begin from now on are counted as. `None` is not counted.
    pub(super) work: Option<Work>,
}

impl Commands {
    pub fn new(gpu: &Gpu, label: &str) -> Self {
        let encoder =
            gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        Self { encoder, timer: None, work: None }
    }

    pub fn begin(&mut self, descriptor: wgpu::RenderPassDescriptor) -> wgpu::RenderPass<'_> {
        let timestamp_writes = self.timer.as_mut().zip(self.work).map(|(timer, work)| {
            let (query_set, first) = timer.allot(work);
            wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor { timestamp_writes, ..descriptor })
    }

    /// Copies belong to no pass, so they are timed between two empty ones.
    pub(super) fn copy(&mut self, copy: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let Some((timer, work)) = self.timer.as_mut().zip(self.work) else { return copy(&mut self.encoder) };
        let (query_set, first) = timer.allot(work);
        let stamp = |encoder: &mut wgpu::CommandEncoder, index| {
            let writes = wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(index),
            };
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("stamp"),
                timestamp_writes: Some(writes),
            });
        };
        stamp(&mut self.encoder, first);
        copy(&mut self.encoder);
        stamp(&mut self.encoder, first + 1);
    }
}
