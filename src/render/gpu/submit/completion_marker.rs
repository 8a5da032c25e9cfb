//! Proves that a submission ran, since a device may report a submission as done that it has dropped.
//!
//! The last command of each submission writes a sentinel value, which differs from the value that the buffer
//! held. With [`Quirk::MarkPasses`](crate::render::gpu::device::quirks::Quirk::MarkPasses), each pass also
//! proves that it finished: a render pass by a `PassMarker`, and a compute pass by a `DispatchCounter`.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::dispatch_counter::DispatchCounter;
use super::tracker::MAX_PASSES_PER_SUBMISSION;
use crate::render::gpu::Gpu;

/// Any two values that fresh memory is unlikely to hold.
const SENTINELS: [u64; 2] = [0x6772_696d_6f69_7265, 0x7265_6365_6970_7473];
const ENTRY_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// The buffers that prove one submission. A marker is reused once its submission has finished.
pub struct CompletionMarker {
    sentinels: wgpu::Buffer,
    sentinel_number: usize,
    /// Holds the sentinel, then the results of the pass queries, and then the dispatch count.
    readable: wgpu::Buffer,
    pass_queries: Option<PassQueries>,
    query_count: usize,
    /// Created at the first dispatch, since not every adapter has compute shaders.
    dispatch_counter: Option<DispatchCounter>,
    dispatch_count: usize,
    /// Whether `readable` could be mapped, once that is known.
    is_mapped: Arc<OnceLock<bool>>,
}

/// An occlusion query for each render pass, which counts the samples of the pass's marker.
struct PassQueries {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

fn query_set(device: &wgpu::Device) -> wgpu::QuerySet {
    device.create_query_set(&wgpu::QuerySetDescriptor {
        label: Some("pass markers"),
        ty: wgpu::QueryType::Occlusion,
        count: MAX_PASSES_PER_SUBMISSION,
    })
}

/// What became of a submission.
pub enum SubmissionOutcome {
    Ran,
    Dropped(DroppedWork),
    Unreadable,
}

/// Which part of a submission the device dropped.
pub enum DroppedWork {
    /// The index of the first render pass that did not finish.
    Draw(usize),
    Dispatch,
    Unknown,
}

/// A buffer that holds both sentinels. wgpu's `create_buffer_init` is avoided, since it panics on a lost
/// device.
fn sentinels(device: &wgpu::Device) -> wgpu::Buffer {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("sentinels"),
        size: size_of_val(&SENTINELS) as u64,
        usage: BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    });
    if let Ok(mut mapped) = buffer.get_mapped_range_mut(..) {
        mapped.copy_from_slice(bytemuck::cast_slice(&SENTINELS));
    }
    buffer.unmap();
    buffer
}

impl CompletionMarker {
    pub fn new(device: &wgpu::Device, marks_passes: bool) -> Self {
        let label = Some("completion marker");
        let buffer = |entries: u32, usage| {
            let size = u64::from(entries) * ENTRY_BYTES;
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
        };
        let count = if marks_passes { MAX_PASSES_PER_SUBMISSION } else { 0 };
        let pass_queries = marks_passes.then(|| PassQueries {
            queries: query_set(device),
            resolved: buffer(
                count,
                BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            ),
        });
        Self {
            sentinels: sentinels(device),
            sentinel_number: 0,
            readable: buffer(2 + count, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            pass_queries,
            query_count: 0,
            dispatch_counter: None,
            dispatch_count: 0,
            is_mapped: Arc::default(),
        }
    }

    /// Call this before the marker is used again. wgpu cannot reset a query on Metal, so a dropped pass would show the count
    /// of an earlier one. Only a new set of queries is known to hold zeros.
    pub fn renew_queries(&mut self, device: &wgpu::Device) {
        if self.query_count > 0
            && let Some(pass_queries) = &mut self.pass_queries
        {
            pass_queries.queries = query_set(device);
        }
    }

    pub fn pass_queries(&self) -> Option<&wgpu::QuerySet> {
        self.pass_queries.as_ref().map(|pass_queries| &pass_queries.queries)
    }

    /// `None` unless passes are marked.
    pub fn dispatch_counter(&mut self, gpu: &Gpu) -> Option<&DispatchCounter> {
        self.pass_queries.as_ref()?;
        Some(self.dispatch_counter.get_or_insert_with(|| DispatchCounter::new(gpu)))
    }

    /// Records the last commands of a submission that has `draws` render passes of nodes and `dispatches`
    /// compute passes.
    pub fn record_end(&mut self, encoder: &mut wgpu::CommandEncoder, draws: usize, dispatches: usize) {
        self.dispatch_count = 0;
        if dispatches > 0
            && let Some(dispatch_counter) = &self.dispatch_counter
        {
            self.dispatch_count = dispatches;
            dispatch_counter.copy_and_reset(encoder, &self.readable, self.readable.size() - ENTRY_BYTES);
        }
        self.query_count = 0;
        if draws > 0
            && let Some(PassQueries { queries, resolved }) = &self.pass_queries
        {
            self.query_count = draws;
            encoder.clear_buffer(resolved, 0, None);
            encoder.resolve_query_set(queries, 0..draws as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(
                resolved,
                0,
                &self.readable,
                ENTRY_BYTES,
                draws as u64 * ENTRY_BYTES,
            );
        }
        self.sentinel_number ^= 1;
        let sentinel_offset = self.sentinel_number as u64 * ENTRY_BYTES;
        encoder.copy_buffer_to_buffer(&self.sentinels, sentinel_offset, &self.readable, 0, ENTRY_BYTES);
        self.is_mapped = Arc::default();
        let is_mapped = self.is_mapped.clone();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |outcome| {
            _ = is_mapped.set(outcome.is_ok());
        });
    }

    /// `None` until the device has finished the submission. After that, the outcome can be read only once.
    pub fn outcome(&self) -> Option<SubmissionOutcome> {
        if !*self.is_mapped.get()? {
            return Some(SubmissionOutcome::Unreadable);
        }
        let Ok(bytes) = self.readable.get_mapped_range(..) else {
            return Some(SubmissionOutcome::Unreadable);
        };
        let entries: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
        drop(bytes);
        self.readable.unmap();
        if entries[0] != SENTINELS[self.sentinel_number] {
            return Some(SubmissionOutcome::Dropped(DroppedWork::Unknown));
        }
        if self.dispatch_count > 0 && entries[entries.len() - 1] != self.dispatch_count as u64 {
            return Some(SubmissionOutcome::Dropped(DroppedWork::Dispatch));
        }
        Some(match entries[1..=self.query_count].iter().position(|&samples| samples == 0) {
            Some(missing) => SubmissionOutcome::Dropped(DroppedWork::Draw(missing)),
            None => SubmissionOutcome::Ran,
        })
    }
}
