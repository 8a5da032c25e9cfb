//! Tracks the submissions that are not yet known to have finished.
//!
//! Metal has 4,096 command buffers, and wgpu takes two for each pass and a few for each submission. With none
//! left, the device is lost. So passes of every kind and from every thread are counted.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::completion_marker::{CompletionMarker, DroppedWork, SubmissionOutcome};
use crate::render::gpu::device::failure::{Failure, SubmittedPass};

/// A frame with more passes is split into several submissions.
pub const MAX_PASSES_PER_SUBMISSION: u32 = 256;
const MAX_COMMAND_BUFFERS: u32 = 2048;
const BUFFERS_PER_PASS: u32 = 2;
const BUFFERS_PER_SUBMISSION: u32 = 8;
/// As many markers as steady drawing has in use at once.
const FIRST_COMPLETION_MARKERS: usize = 4;

/// Set when a submission, and every submission before it, is known to have run.
#[derive(Clone, Default)]
pub struct CompletionFlag(Arc<AtomicBool>);

impl CompletionFlag {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// A handle with which to wait for a submission.
#[derive(Clone)]
pub struct Submission {
    pub(in crate::render::gpu) index: wgpu::SubmissionIndex,
    pub(in crate::render::gpu) completion: CompletionFlag,
}

/// What is tracked of a submission, besides its commands.
pub struct SubmissionRecord {
    pub passes: u32,
    pub drawn: Vec<SubmittedPass>,
    pub dispatched: Vec<SubmittedPass>,
    pub completion_marker: CompletionMarker,
    pub completion: CompletionFlag,
}

impl SubmissionRecord {
    fn command_buffers(&self) -> u32 {
        BUFFERS_PER_PASS * self.passes + BUFFERS_PER_SUBMISSION
    }
}

struct InFlight {
    /// `None` until the queue has accepted the submission.
    index: Option<wgpu::SubmissionIndex>,
    record: SubmissionRecord,
}

impl InFlight {
    fn submission(&self) -> Option<Submission> {
        Some(Submission { index: self.index.clone()?, completion: self.record.completion.clone() })
    }
}

pub struct SubmissionTracker {
    device: wgpu::Device,
    marks_passes: bool,
    /// Oldest first.
    entries: VecDeque<InFlight>,
    spare_completion_markers: Vec<CompletionMarker>,
    /// Set if the oldest submission failed. That submission stays in `entries`, so that its passes can be
    /// named.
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

    pub fn begin(&mut self) -> SubmissionRecord {
        let mut completion_marker = self
            .spare_completion_markers
            .pop()
            .unwrap_or_else(|| CompletionMarker::new(&self.device, self.marks_passes));
        completion_marker.renew_queries(&self.device);
        SubmissionRecord {
            passes: 0,
            drawn: Vec::new(),
            dispatched: Vec::new(),
            completion_marker,
            completion: CompletionFlag::default(),
        }
    }

    /// A submission that must finish before there are enough command buffers for `new`.
    pub fn must_finish_before(&self, new: &SubmissionRecord) -> Option<Submission> {
        let taken: u32 = self.entries.iter().map(|entry| entry.record.command_buffers()).sum();
        if taken + new.command_buffers() <= MAX_COMMAND_BUFFERS {
            return None;
        }
        self.entries.front()?.submission()
    }

    pub fn push(&mut self, record: SubmissionRecord) {
        self.entries.push_back(InFlight { index: None, record });
    }

    /// Records the index that the queue gave to the newest entry.
    pub fn set_newest_index(&mut self, index: wgpu::SubmissionIndex) {
        if let Some(entry) = self.entries.back_mut() {
            entry.index = Some(index);
        }
    }

    pub fn newest(&self) -> Option<Submission> {
        self.entries.iter().rev().find_map(InFlight::submission)
    }

    /// Removes the submissions that have run, and sets their flags. Fails if one was dropped or the device
    /// was lost.
    pub fn retire_finished(&mut self) -> Result<(), Failure> {
        while self.failure.is_none()
            && let Some(InFlight { index: Some(_), record }) = self.entries.front_mut()
            && let Some(outcome) = record.completion_marker.outcome()
        {
            match outcome {
                SubmissionOutcome::Ran => {
                    record.completion.0.store(true, Ordering::Release);
                    self.spare_completion_markers
                        .extend(self.entries.pop_front().map(|entry| entry.record.completion_marker));
                }
                SubmissionOutcome::Dropped(dropped) => {
                    match dropped {
                        DroppedWork::Draw(query_index) => {
                            record.drawn = vec![record.drawn.swap_remove(query_index)];
                            record.dispatched.clear();
                        }
                        DroppedWork::Dispatch => record.drawn.clear(),
                        DroppedWork::Unknown => {}
                    }
                    self.entries.truncate(1);
                    self.failure = Some(Failure::Dropped);
                }
                SubmissionOutcome::Unreadable => self.failure = Some(Failure::Lost),
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn unfinished(&self) -> Vec<SubmittedPass> {
        self.entries
            .iter()
            .flat_map(|entry| entry.record.drawn.iter().chain(&entry.record.dispatched))
            .cloned()
            .collect()
    }
}
