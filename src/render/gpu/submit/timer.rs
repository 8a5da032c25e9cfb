//! Measures the GPU times of one frame, from timestamps at the boundaries of its passes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wgpu::BufferUsages;

use crate::render::gpu::Gpu;
use crate::render::gpu::device::quirks::Quirk;
use crate::scene::handle::NodeId;

const STAMPS_PER_PAGE: u32 = wgpu::QUERY_SET_MAX_QUERIES;
/// Metal gives a process 32 timestamp query sets, and loses the device if it is asked for more.
const MAX_PAGES_ON_METAL: usize = 8;
/// How much passes may overlap, as a fraction of the frame's time. A smaller overlap is the clock's own
/// imprecision.
const MAX_OVERLAP: f64 = 0.01;

/// What a pair of timestamps measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TimedWork {
    Uploads,
    /// Preparing what a node reads: mipmaps, and the copies of depth buffers and of storage images.
    Mipmaps(NodeId),
    PassNode(NodeId),
}

/// When some work ran, in milliseconds on the GPU's clock.
pub struct TimedInterval {
    pub work: TimedWork,
    pub start: f64,
    pub end: f64,
}

/// Why the passes of a frame have no times.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Untimed {
    #[error("this adapter has no timestamps")]
    Unable,
    #[error("the driver left out timestamps")]
    Missing,
    #[error("the passes overlap on this GPU")]
    Overlapping,
    #[error("a frame has more passes than this adapter can time")]
    TooMany,
}

/// A query set, with the buffers that its timestamps are read back through.
struct Page {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

pub struct Timer {
    gpu: Gpu,
    pages: Vec<Page>,
    max_pages: usize,
    /// The work that each pair of timestamps measures. Empty when the timer is free for another frame.
    works: Vec<TimedWork>,
    has_run_out: bool,
    pages_mapped: Arc<AtomicUsize>,
    /// The last timestamp of the last frame in which no timestamp was missing.
    latest_stamp: u64,
    /// The dummy timestamp of [`Quirk::FlushTimestamps`], which is never read.
    pub(in crate::render::gpu) dummy_stamp: Option<wgpu::QuerySet>,
}

impl Timer {
    /// `None` if the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let is_metal = gpu.adapter.get_info().backend == wgpu::Backend::Metal;
        gpu.has(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            gpu: gpu.clone(),
            pages: Vec::new(),
            max_pages: if is_metal { MAX_PAGES_ON_METAL } else { usize::MAX },
            works: Vec::new(),
            has_run_out: false,
            pages_mapped: Arc::default(),
            latest_stamp: 0,
            dummy_stamp: gpu.has_quirk(Quirk::FlushTimestamps).then(|| stamps(gpu, 1)),
        })
    }

    pub fn is_free(&self) -> bool {
        self.works.is_empty()
    }

    /// Reserves two timestamps for `work`, and returns the query set and the index of the first. `None` if
    /// none are left.
    pub fn reserve(&mut self, work: TimedWork) -> Option<(&wgpu::QuerySet, u32)> {
        let first = 2 * self.works.len() as u32;
        let page = (first / STAMPS_PER_PAGE) as usize;
        self.has_run_out = page == self.max_pages;
        if self.has_run_out {
            return None;
        }
        self.works.push(work);
        if page == self.pages.len() {
            self.pages.push(Page::new(&self.gpu));
        }
        Some((&self.pages[page].queries, first % STAMPS_PER_PAGE))
    }

    fn pages_in_use(&self) -> impl Iterator<Item = (&Page, &[TimedWork])> {
        self.pages.iter().zip(self.works.chunks(STAMPS_PER_PAGE as usize / 2))
    }

    pub fn end_frame(&self, encoder: &mut wgpu::CommandEncoder) {
        for (page, works) in self.pages_in_use() {
            let stamps = 2 * works.len() as u32;
            encoder.resolve_query_set(&page.queries, 0..stamps, &page.resolved, 0);
            let bytes = u64::from(stamps * wgpu::QUERY_SIZE);
            encoder.copy_buffer_to_buffer(&page.resolved, 0, &page.readable, 0, bytes);
            let mapped = self.pages_mapped.clone();
            encoder.map_buffer_on_submit(&page.readable, wgpu::MapMode::Read, ..bytes, move |_| {
                mapped.fetch_add(1, Ordering::Release);
            });
        }
    }

    /// `None` until the GPU has finished the frame. Either every pass of the frame has a time, or the result
    /// is an error.
    pub fn take(&mut self) -> Option<Result<Vec<TimedInterval>, Untimed>> {
        if self.is_free() || self.pages_mapped.load(Ordering::Acquire) < self.pages_in_use().count() {
            return None;
        }
        let mut pairs = Vec::<[u64; 2]>::new();
        for (page, works) in self.pages_in_use() {
            let bytes =
                page.readable.get_mapped_range(..(works.len() * size_of::<[u64; 2]>()) as u64).ok()?;
            pairs.extend(bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&bytes));
            drop(bytes);
            page.readable.unmap();
        }
        let works = std::mem::take(&mut self.works);
        self.pages_mapped.store(0, Ordering::Relaxed);
        Some(self.check(&pairs).map(|()| self.intervals(&pairs, works)))
    }

    fn check(&mut self, pairs: &[[u64; 2]]) -> Result<(), Untimed> {
        if self.has_run_out {
            return Err(Untimed::TooMany);
        }
        // A timestamp that the driver skipped is all zeros, all ones, or left over from an earlier frame.
        let is_measured = |&[start, end]: &[u64; 2]| {
            start != 0 && start >= self.latest_stamp && end >= start && end != u64::MAX
        };
        if !pairs.iter().all(is_measured) {
            return Err(Untimed::Missing);
        }
        let first_stamp = pairs[0][0];
        let mut overlap = 0;
        for &[start, end] in pairs {
            overlap += self.latest_stamp.min(end).saturating_sub(start);
            self.latest_stamp = self.latest_stamp.max(end);
        }
        if overlap as f64 > MAX_OVERLAP * (self.latest_stamp - first_stamp) as f64 {
            return Err(Untimed::Overlapping);
        }
        Ok(())
    }

    fn intervals(&self, pairs: &[[u64; 2]], works: Vec<TimedWork>) -> Vec<TimedInterval> {
        let milliseconds_per_tick = f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let interval = |(&[start, end], work): (&[u64; 2], TimedWork)| TimedInterval {
            work,
            start: start as f64 * milliseconds_per_tick,
            end: end as f64 * milliseconds_per_tick,
        };
        pairs.iter().zip(works).map(interval).collect()
    }
}

fn stamps(gpu: &Gpu, count: u32) -> wgpu::QuerySet {
    let ty = wgpu::QueryType::Timestamp;
    gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: Some("timestamps"), ty, count })
}

impl Page {
    fn new(gpu: &Gpu) -> Self {
        let label = "timestamps";
        let buffer = |usage| gpu.buffer(label, u64::from(STAMPS_PER_PAGE * wgpu::QUERY_SIZE), usage);
        Self {
            queries: stamps(gpu, STAMPS_PER_PAGE),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        }
    }
}
