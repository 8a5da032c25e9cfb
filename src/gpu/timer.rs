//! GPU times of one frame, from timestamps at the boundaries of its passes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wgpu::BufferUsages;

use super::Gpu;

const STAMPS_PER_PAGE: u32 = 1024;

/// Steps are named by their position in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Work {
    Uploads,
    /// What had to be made before a step could read it: mipmaps, and the copy of a depth buffer.
    Mipmaps(usize),
    Step(usize),
}

/// Times are in milliseconds on the GPU's clock.
pub struct Interval {
    pub work: Work,
    pub start: f64,
    pub end: f64,
}

struct Page {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

pub struct Timer {
    gpu: Gpu,
    pages: Vec<Page>,
    /// One for each pair of stamps. It is empty when the timer is free for another frame.
    works: Vec<Work>,
    pages_mapped: Arc<AtomicUsize>,
}

impl Timer {
    /// `None` if the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let (pages, works, pages_mapped) = Default::default();
        gpu.has(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            gpu: gpu.clone(),
            pages,
            works,
            pages_mapped,
        })
    }

    pub fn is_free(&self) -> bool {
        self.works.is_empty()
    }

    /// Returns the first of two stamps.
    pub fn allot(&mut self, work: Work) -> (&wgpu::QuerySet, u32) {
        let first = 2 * self.works.len() as u32;
        self.works.push(work);
        let page = (first / STAMPS_PER_PAGE) as usize;
        if page == self.pages.len() {
            let (label, size) = (Some("timestamps"), u64::from(STAMPS_PER_PAGE * wgpu::QUERY_SIZE));
            let buffer = |usage| self.gpu.buffer("timestamps", size, usage);
            let descriptor =
                wgpu::QuerySetDescriptor { label, ty: wgpu::QueryType::Timestamp, count: STAMPS_PER_PAGE };
            self.pages.push(Page {
                queries: self.gpu.device.create_query_set(&descriptor),
                resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
                readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            });
        }
        (&self.pages[page].queries, first % STAMPS_PER_PAGE)
    }

    fn pages_in_use(&self) -> impl Iterator<Item = (&Page, &[Work])> {
        self.pages.iter().zip(self.works.chunks(STAMPS_PER_PAGE as usize / 2))
    }

    pub fn end_frame(&self, encoder: &mut wgpu::CommandEncoder) {
        for (page, works) in self.pages_in_use() {
            encoder.resolve_query_set(&page.queries, 0..2 * works.len() as u32, &page.resolved, 0);
            encoder.copy_buffer_to_buffer(&page.resolved, 0, &page.readable, 0, None);
            let mapped = self.pages_mapped.clone();
            encoder.map_buffer_on_submit(&page.readable, wgpu::MapMode::Read, .., move |_| {
                mapped.fetch_add(1, Ordering::Release);
            });
        }
    }

    /// `None` until the GPU is through with the frame. Some drivers write a zero for a stamp that they missed.
    pub fn take(&mut self) -> Option<Vec<Interval>> {
        if self.is_free() || self.pages_mapped.load(Ordering::Acquire) < self.pages_in_use().count() {
            return None;
        }
        let milliseconds = |ticks: u64| ticks as f64 * f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let mut intervals = Vec::new();
        for (page, works) in self.pages_in_use() {
            let bytes = page.readable.get_mapped_range(..).ok()?;
            let pairs = bytes.chunks_exact(16).map(bytemuck::pod_read_unaligned::<[u64; 2]>).zip(works);
            intervals.extend(pairs.filter(|&([start, end], _)| start != 0 && end >= start).map(
                |([start, end], &work)| Interval { work, start: milliseconds(start), end: milliseconds(end) },
            ));
            drop(bytes);
            page.readable.unmap();
        }
        self.works.clear();
        self.pages_mapped.store(0, Ordering::Relaxed);
        Some(intervals)
    }
}
