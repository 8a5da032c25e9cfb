//! Proof that a submission ran. A device may report one as done that it has dropped.
//!
//! The last command of each submission writes a stamp, other than the one that its buffer held. Where passes are
//! marked, each also ends with a draw whose samples are counted, or with a dispatch that adds to a tally.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::tally::Tally;
use super::tracker::MAX_PASSES_PER_SUBMISSION;
use crate::render::gpu::Gpu;

/// Any two that fresh memory is unlikely to hold.
const STAMPS: [u64; 2] = [0x6772_696d_6f69_7265, 0x7265_6365_6970_7473];
const ENTRY_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// It is used again and again.
pub struct CompletionMarker {
    stamps: wgpu::Buffer,
    stamp_number: usize,
    /// The stamp, the marks, and then the tally.
    readable: wgpu::Buffer,
    marks: Option<Marks>,
    mark_count: usize,
    /// It is made for the first dispatch, since not every adapter could.
    tally: Option<Tally>,
    dispatch_count: usize,
    /// Whether `readable` could be mapped, once that is known.
    is_mapped: Arc<OnceLock<bool>>,
}

struct Marks {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

pub enum Verdict {
    Ran,
    Dropped(Victim),
    Unreadable,
}

pub enum Victim {
    /// With the number of the first mark that is missing.
    Draw(usize),
    Dispatch,
    Unknown,
}

/// wgpu's `create_buffer_init` would panic on a lost device.
fn stamps(device: &wgpu::Device) -> wgpu::Buffer {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("stamps"),
        size: size_of_val(&STAMPS) as u64,
        usage: BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    });
    if let Ok(mut mapped) = buffer.get_mapped_range_mut(..) {
        mapped.copy_from_slice(bytemuck::cast_slice(&STAMPS));
    }
    buffer.unmap();
    buffer
}

impl CompletionMarker {
    pub fn new(device: &wgpu::Device, has_marks: bool) -> Self {
        let label = Some("receipt");
        let buffer = |entries: u32, usage| {
            let size = u64::from(entries) * ENTRY_BYTES;
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
        };
        let count = if has_marks { MAX_PASSES_PER_SUBMISSION } else { 0 };
        let marks = has_marks.then(|| Marks {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Occlusion,
                count,
            }),
            resolved: buffer(count, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
        });
        Self {
            stamps: stamps(device),
            stamp_number: 0,
            readable: buffer(2 + count, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            marks,
            mark_count: 0,
            tally: None,
            dispatch_count: 0,
            is_mapped: Arc::default(),
        }
    }

    pub fn marks(&self) -> Option<&wgpu::QuerySet> {
        self.marks.as_ref().map(|marks| &marks.queries)
    }

    /// `None` unless passes are marked.
    pub fn tally(&mut self, gpu: &Gpu) -> Option<&Tally> {
        self.marks.as_ref()?;
        Some(self.tally.get_or_insert_with(|| Tally::new(gpu)))
    }

    /// Adds the last commands of a submission that has drawn and dispatched so many steps.
    pub fn sign(&mut self, encoder: &mut wgpu::CommandEncoder, nodes: usize, dispatches: usize) {
        self.dispatch_count = 0;
        if let Some(tally) = self.tally.as_ref().filter(|_| dispatches > 0) {
            self.dispatch_count = dispatches;
            tally.hand_in(encoder, &self.readable, self.readable.size() - ENTRY_BYTES);
        }
        self.mark_count = 0;
        if let Some(Marks { queries, resolved }) = self.marks.as_ref().filter(|_| nodes > 0) {
            self.mark_count = nodes;
            encoder.resolve_query_set(queries, 0..nodes as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(
                resolved,
                0,
                &self.readable,
                ENTRY_BYTES,
                nodes as u64 * ENTRY_BYTES,
            );
        }
        self.stamp_number ^= 1;
        let stamp_offset = self.stamp_number as u64 * ENTRY_BYTES;
        encoder.copy_buffer_to_buffer(&self.stamps, stamp_offset, &self.readable, 0, ENTRY_BYTES);
        self.is_mapped = Arc::default();
        let is_mapped = self.is_mapped.clone();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |outcome| {
            _ = is_mapped.set(outcome.is_ok());
        });
    }

    /// `None` until the device is through with the submission. After that it may be asked once.
    pub fn verdict(&self) -> Option<Verdict> {
        if !*self.is_mapped.get()? {
            return Some(Verdict::Unreadable);
        }
        let Ok(bytes) = self.readable.get_mapped_range(..) else { return Some(Verdict::Unreadable) };
        let entries: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
        drop(bytes);
        self.readable.unmap();
        if entries[0] != STAMPS[self.stamp_number] {
            return Some(Verdict::Dropped(Victim::Unknown));
        }
        if self.dispatch_count > 0 && entries[entries.len() - 1] != self.dispatch_count as u64 {
            return Some(Verdict::Dropped(Victim::Dispatch));
        }
        Some(match entries[1..=self.mark_count].iter().position(|&samples| samples == 0) {
            Some(missing) => Verdict::Dropped(Victim::Draw(missing)),
            None => Verdict::Ran,
        })
    }
}
