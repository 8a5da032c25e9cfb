//! Commands on their way to the device, with each pass in them counted, and timed if that is asked for.

use grimoire_diagnostics::Diagnostic;

use super::timer::{Timer, Work};
use super::tracker::{Contents, MAX_PASSES_PER_SUBMISSION, Proof, Ticket};
use crate::render::gpu::Gpu;
use crate::render::gpu::device::failure::Drawn;
use crate::render::gpu::device::quirks::Quirk;

pub struct Commands {
    gpu: Gpu,
    label: &'static str,
    pub encoder: wgpu::CommandEncoder,
    contents: Contents,
    has_copies: bool,
    pub(in crate::render::gpu) timer: Option<Timer>,
    /// What the passes that begin from now on are counted as. `None` is not counted.
    pub(in crate::render::gpu) work: Option<Work>,
}

impl Commands {
    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(label) };
        Self {
            gpu: gpu.clone(),
            label,
            encoder: gpu.device.create_command_encoder(&descriptor),
            contents: gpu.tracker().begin(),
            has_copies: false,
            timer: None,
            work: None,
        }
    }

    pub fn submit(self) -> Result<Ticket, Diagnostic> {
        self.gpu.submit(self.encoder, self.contents)
    }

    /// Whether a scene has added any pass or copy. What a caller adds to the encoder itself is not counted.
    pub fn has_work(&self) -> bool {
        self.has_copies || self.contents.passes > 0
    }

    /// Submits what there is so far, and goes on.
    pub(in crate::render::gpu) fn flush(&mut self) -> Result<Ticket, Diagnostic> {
        let next = Self { timer: self.timer.take(), work: self.work, ..Self::new(&self.gpu, self.label) };
        std::mem::replace(self, next).submit()
    }

    /// It holds once the commands so far are known to have run.
    pub(in crate::render::gpu) fn proof(&self) -> Proof {
        self.contents.proof.clone()
    }

    /// To be called before a copy or a dispatch reads a texture.
    pub(in crate::render::gpu) fn await_draws(&mut self) {
        if self.gpu.has_quirk(Quirk::AwaitDraws) {
            // A failure is the device's, so the last submission reports it too.
            _ = self.flush().and_then(|ticket| self.gpu.wait(&ticket));
        }
    }

    fn make_room_for_pass(&mut self) {
        if self.contents.passes >= MAX_PASSES_PER_SUBMISSION {
            // A failure is the device's, so the last submission reports it too.
            _ = self.flush();
        }
    }

    /// Notes that the next pass draws a step. Returns the number of its mark, if passes are marked.
    pub(in crate::render::gpu) fn announce(&mut self, node: Drawn) -> Option<u32> {
        self.make_room_for_pass();
        let number = self.contents.drawn.len() as u32;
        self.contents.drawn.push(node);
        self.contents.completion_marker.marks().map(|_| number)
    }

    pub fn begin(&mut self, descriptor: wgpu::RenderPassDescriptor) -> wgpu::RenderPass<'_> {
        self.make_room_for_pass();
        self.contents.passes += 1;
        let stamps = self.timer.as_mut().zip(self.work).and_then(|(timer, work)| timer.allot(work));
        let timestamp_writes = stamps.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            timestamp_writes,
            occlusion_query_set: self.contents.completion_marker.marks(),
            ..descriptor
        })
    }

    /// Runs a step in a compute pass of its own.
    pub(in crate::render::gpu) fn compute(
        &mut self,
        label: &str,
        node: Drawn,
        dispatch: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        self.await_draws();
        self.make_room_for_pass();
        self.contents.passes += 1;
        self.contents.dispatched.push(node);
        let idle_stamp = self.timer.as_ref().and_then(|timer| timer.idle_stamp.clone());
        let stamps = self.timer.as_mut().zip(self.work).and_then(|(timer, work)| timer.allot(work));
        let pushed = stamps.zip(idle_stamp);
        if let Some(((query_set, first), idle)) = &pushed {
            stamp(&mut self.encoder, query_set, *first);
            stamp(&mut self.encoder, idle, 0);
            self.contents.passes += 2;
        }
        let timestamp_writes = stamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: pushed.is_none().then_some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&descriptor);
        dispatch(&mut pass);
        if let Some(tally) = self.contents.completion_marker.tally(&self.gpu) {
            tally.count(&mut pass);
        }
    }

    /// Copies belong to no pass, so they are timed between two empty ones.
    pub(in crate::render::gpu) fn copy(&mut self, copy: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.has_copies = true;
        let stamps = self.timer.as_mut().zip(self.work).and_then(|(timer, work)| timer.allot(work));
        let Some((query_set, first)) = stamps else { return copy(&mut self.encoder) };
        stamp(&mut self.encoder, query_set, first);
        copy(&mut self.encoder);
        stamp(&mut self.encoder, query_set, first + 1);
        // Nothing can be submitted here, since the copy's source may still be mapped.
        self.contents.passes += 3;
    }
}

/// An empty pass that writes one timestamp.
fn stamp(encoder: &mut wgpu::CommandEncoder, query_set: &wgpu::QuerySet, index: u32) {
    let writes = wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: None,
        end_of_pass_write_index: Some(index),
    };
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some("stamp"),
        timestamp_writes: Some(writes),
    });
}
