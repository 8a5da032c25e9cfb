//! The submissions that a device has not yet been seen to finish.
//!
//! Metal has 4,096 command buffers, and wgpu takes two for each pass and a few for each submission. With none left,
//! the device is lost. So passes are counted, of every kind and from every thread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::completion_marker::{CompletionMarker, Verdict, Victim};
use crate::render::gpu::device::failure::{Drawn, Failure};

/// A longer frame goes to the GPU in parts.
pub const MAX_PASSES_PER_SUBMISSION: u32 = 256;
const MAX_COMMAND_BUFFERS: u32 = 2048;
const BUFFERS_PER_PASS: u32 = 2;
const BUFFERS_PER_SUBMISSION: u32 = 8;
/// As many as steady drawing has in use at once.
const FIRST_COMPLETION_MARKERS: usize = 4;

/// It becomes true when a submission, and all before it, are known to have run.
#[derive(Clone, Default)]
pub struct Proof(Arc<AtomicBool>);

impl Proof {
    pub fn holds(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// What it takes to wait for a submission.
#[derive(Clone)]
pub struct Ticket {
    pub(in crate::render::gpu) index: wgpu::SubmissionIndex,
    pub(in crate::render::gpu) proof: Proof,
}

/// What is known of a submission, beside its commands.
pub struct Contents {
    pub passes: u32,
    pub drawn: Vec<Drawn>,
    pub dispatched: Vec<Drawn>,
    pub completion_marker: CompletionMarker,
    pub proof: Proof,
}

impl Contents {
    fn command_buffers(&self) -> u32 {
        BUFFERS_PER_PASS * self.passes + BUFFERS_PER_SUBMISSION
    }
}

struct Entry {
    /// `None` while it is being submitted.
    index: Option<wgpu::SubmissionIndex>,
    contents: Contents,
}

impl Entry {
    fn ticket(&self) -> Option<Ticket> {
        Some(Ticket { index: self.index.clone()?, proof: self.contents.proof.clone() })
    }
}

pub struct SubmissionTracker {
    device: wgpu::Device,
    marks_passes: bool,
    /// The oldest is first.
    entries: VecDeque<Entry>,
    spare_completion_markers: Vec<CompletionMarker>,
    /// The oldest entry has failed, and stays as evidence.
    failure: Option<Failure>,
}

impl SubmissionTracker {
    pub fn new(device: &wgpu::Device, marks_passes: bool) -> Self {
        Self {
            device: device.clone(),
            marks_passes,
            entries: VecDeque::new(),
            spare_completion_markers: (0..FIRST_COMPLETION_MARKERS)
                .map(|_| CompletionMarker::new(device, marks_passes))
                .collect(),
            failure: None,
        }
    }

    pub fn begin(&mut self) -> Contents {
        let completion_marker = self
            .spare_completion_markers
            .pop()
            .unwrap_or_else(|| CompletionMarker::new(&self.device, self.marks_passes));
        Contents {
            passes: 0,
            drawn: Vec::new(),
            dispatched: Vec::new(),
            completion_marker,
            proof: Proof::default(),
        }
    }

    /// A submission that must end before there is room for this one.
    pub fn obstacle_to(&self, new: &Contents) -> Option<Ticket> {
        let taken: u32 = self.entries.iter().map(|entry| entry.contents.command_buffers()).sum();
        if taken + new.command_buffers() <= MAX_COMMAND_BUFFERS {
            return None;
        }
        self.entries.front()?.ticket()
    }

    pub fn enter(&mut self, contents: Contents) {
        self.entries.push_back(Entry { index: None, contents });
    }

    /// The entry that was made last has reached the device.
    pub fn confirm(&mut self, index: wgpu::SubmissionIndex) {
        if let Some(entry) = self.entries.back_mut() {
            entry.index = Some(index);
        }
    }

    pub fn newest(&self) -> Option<Ticket> {
        self.entries.iter().rev().find_map(Entry::ticket)
    }

    /// Strikes off the submissions that have run.
    pub fn settle(&mut self) -> Result<(), Failure> {
        while self.failure.is_none()
            && let Some(Entry { index: Some(_), contents }) = self.entries.front_mut()
            && let Some(verdict) = contents.completion_marker.verdict()
        {
            match verdict {
                Verdict::Ran => {
                    contents.proof.0.store(true, Ordering::Release);
                    self.spare_completion_markers
                        .extend(self.entries.pop_front().map(|entry| entry.contents.completion_marker));
                }
                Verdict::Dropped(victim) => {
                    match victim {
                        Victim::Draw(mark) => {
                            contents.drawn = vec![contents.drawn.swap_remove(mark)];
                            contents.dispatched.clear();
                        }
                        Victim::Dispatch => contents.drawn.clear(),
                        Victim::Unknown => {}
                    }
                    self.entries.truncate(1);
                    self.failure = Some(Failure::Dropped);
                }
                Verdict::Unreadable => self.failure = Some(Failure::Lost),
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn unfinished(&self) -> Vec<Drawn> {
        self.entries
            .iter()
            .flat_map(|entry| entry.contents.drawn.iter().chain(&entry.contents.dispatched))
            .cloned()
            .collect()
    }
}
