//! A command encoder that counts its passes, splits long frames into several submissions, and can time each
//! pass.

use grimoire_diagnostics::Diagnostic;

use super::timer::{TimedWork, Timer};
use super::tracker::{CompletionFlag, MAX_PASSES_PER_SUBMISSION, Submission, SubmissionRecord};
use crate::render::gpu::Gpu;
use crate::render::gpu::device::failure::SubmittedPass;
use crate::render::gpu::device::quirks::Quirk;

pub struct Commands {
    gpu: Gpu,
    label: &'static str,
    pub encoder: wgpu::CommandEncoder,
    record: SubmissionRecord,
    has_copies: bool,
    pub(in crate::render::gpu) timer: Option<Timer>,
    /// What the passes that begin from now on are timed as. With `None`, they are not timed.
    pub(in crate::render::gpu) work: Option<TimedWork>,
}

impl Commands {
    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(label) };
        Self {
            gpu: gpu.clone(),
            label,
            encoder: gpu.device.create_command_encoder(&descriptor),
            record: gpu.tracker().begin(),
            has_copies: false,
            timer: None,
            work: None,
        }
    }

    pub fn submit(self) -> Result<Submission, Diagnostic> {
        self.gpu.submit(self.encoder, self.record)
    }

    /// Whether a scene has added any pass or copy. What a caller adds to the encoder itself is not counted.
    pub fn has_work(&self) -> bool {
        self.has_copies || self.record.passes > 0
    }

    /// Submits the commands so far, and continues with a new encoder.
    pub(in crate::render::gpu) fn flush(&mut self) -> Result<Submission, Diagnostic> {
        let next = Self { timer: self.timer.take(), work: self.work, ..Self::new(&self.gpu, self.label) };
        std::mem::replace(self, next).submit()
    }

    /// A flag that is set once the commands so far are known to have run.
    pub(in crate::render::gpu) fn completion(&self) -> CompletionFlag {
        self.record.completion.clone()
    }

    /// Call this before a copy or a dispatch reads a texture. See [`Quirk::AwaitDraws`].
    pub(in crate::render::gpu) fn await_draws(&mut self) {
        if self.gpu.has_quirk(Quirk::AwaitDraws) {
            // A failure here is a failure of the device, so the frame's last submission reports it too.
            _ = self.flush().and_then(|submission| self.gpu.wait(&submission));
        }
    }

    fn make_room_for_pass(&mut self) {
        if self.record.passes >= MAX_PASSES_PER_SUBMISSION {
            // A failure here is a failure of the device, so the frame's last submission reports it too.
            _ = self.flush();
        }
    }

    /// Notes that the next render pass draws a node. If passes are marked, returns the index of the pass's
    /// occlusion query.
    pub(in crate::render::gpu) fn note_draw(&mut self, node: SubmittedPass) -> Option<u32> {
        self.make_room_for_pass();
        let number = self.record.drawn.len() as u32;
        self.record.drawn.push(node);
        self.record.completion_marker.pass_queries().map(|_| number)
    }

    pub fn begin(&mut self, descriptor: wgpu::RenderPassDescriptor) -> wgpu::RenderPass<'_> {
        self.make_room_for_pass();
        self.record.passes += 1;
        let stamps = self.timer.as_mut().zip(self.work).and_then(|(timer, work)| timer.reserve(work));
        let timestamp_writes = stamps.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            timestamp_writes,
            occlusion_query_set: self.record.completion_marker.pass_queries(),
            ..descriptor
        })
    }

    /// Runs a node in a compute pass of its own.
    pub(in crate::render::gpu) fn compute(
        &mut self,
        label: &str,
        node: SubmittedPass,
        dispatch: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        self.await_draws();
        self.make_room_for_pass();
        self.record.passes += 1;
        self.record.dispatched.push(node);
        let dummy_stamp = self.timer.as_ref().and_then(|timer| timer.dummy_stamp.clone());
        let stamps = self.timer.as_mut().zip(self.work).and_then(|(timer, work)| timer.reserve(work));
        let pushed = stamps.zip(dummy_stamp);
        if let Some(((query_set, first), dummy)) = &pushed {
            stamp(&mut self.encoder, query_set, *first);
            stamp(&mut self.encoder, dummy, 0);
            self.record.passes += 2;
        }
        let timestamp_writes = stamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: pushed.is_none().then_some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&descriptor);
        dispatch(&mut pass);
        if let Some(dispatch_counter) = self.record.completion_marker.dispatch_counter(&self.gpu) {
            dispatch_counter.count(&mut pass);
        }
    }

    /// Records copies. Copies belong to no pass, so they are timed between two empty passes.
    pub(in crate::render::gpu) fn copy(&mut self, copy: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.has_copies = true;
        let stamps = self.timer.as_mut().zip(self.work).and_then(|(timer, work)| timer.reserve(work));
        let Some((query_set, first)) = stamps else { return copy(&mut self.encoder) };
        stamp(&mut self.encoder, query_set, first);
        copy(&mut self.encoder);
        stamp(&mut self.encoder, query_set, first + 1);
        // Nothing can be submitted here, since the copy's source may still be mapped.
        self.record.passes += 3;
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
