//! Proof that a submission ran. A device may report one as done that it has dropped.
//!
//! The last command of each submission writes a stamp, other than the one that its buffer held. Where passes are
//! marked, each also ends with a draw whose samples are counted.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::ledger::MAX_PASSES_PER_SUBMISSION;

/// Any two that fresh memory is unlikely to hold.
const STAMPS: [u64; 2] = [0x6772_696d_6f69_7265, 0x7265_6365_6970_7473];
const ENTRY_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// It is used again and again.
pub struct Receipt {
    stamps: wgpu::Buffer,
    stamp_number: usize,
    /// The stamp, and then the marks.
    readable: wgpu::Buffer,
    marks: Option<Marks>,
    mark_count: usize,
    /// Whether `readable` could be mapped, once that is known.
    is_mapped: Arc<OnceLock<bool>>,
}

struct Marks {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

pub enum Verdict {
    Ran,
    /// With the number of the first mark that is missing, if that is known.
    Dropped(Option<usize>),
    Unreadable,
}

impl Receipt {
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
            stamps: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label,
                contents: bytemuck::cast_slice(&STAMPS),
                usage: BufferUsages::COPY_SRC,
            }),
            stamp_number: 0,
            readable: buffer(1 + count, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            marks,
            mark_count: 0,
            is_mapped: Arc::default(),
        }
    }

    pub fn marks(&self) -> Option<&wgpu::QuerySet> {
        self.marks.as_ref().map(|marks| &marks.queries)
    }

    /// Adds the last commands of a submission that has drawn so many steps.
    pub fn sign(&mut self, encoder: &mut wgpu::CommandEncoder, steps: usize) {
        self.mark_count = 0;
        if let Some(Marks { queries, resolved }) = self.marks.as_ref().filter(|_| steps > 0) {
            self.mark_count = steps;
            encoder.resolve_query_set(queries, 0..steps as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(
                resolved,
                0,
                &self.readable,
                ENTRY_BYTES,
                steps as u64 * ENTRY_BYTES,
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
            return Some(Verdict::Dropped(None));
        }
        Some(match entries[1..=self.mark_count].iter().position(|&samples| samples == 0) {
            Some(missing) => Verdict::Dropped(Some(missing)),
            None => Verdict::Ran,
        })
    }
}
