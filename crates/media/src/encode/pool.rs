//! Runs jobs on all cores, and gives back their results in order.

use std::collections::VecDeque;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

/// The most memory that all frames in flight may use.
const MEMORY_BUDGET_BYTES: u64 = 2 << 30;

type Task = Box<dyn FnOnce() + Send>;

pub struct Pool<T> {
    jobs: Sender<Task>,
    results: VecDeque<Receiver<T>>,
    capacity: usize,
}

impl<T: Send + 'static> Pool<T> {
    pub fn new(bytes_per_job: u64) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = cores.min((MEMORY_BUDGET_BYTES / bytes_per_job.max(1)).max(1) as usize);
        let (jobs, queue) = unbounded::<Task>();
        for queue in std::iter::repeat_n(queue, workers) {
            std::thread::spawn(move || {
                for job in queue {
                    job();
                }
            });
        }
        // The extra place is for the frame that the GPU is drawing.
        Self { jobs, results: VecDeque::new(), capacity: workers + 1 }
    }

    pub fn push(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        let (done, result) = bounded(1);
        _ = self.jobs.send(Box::new(move || _ = done.send(job())));
        self.results.push_back(result);
    }

    /// Whether the oldest result must be popped before another job is pushed.
    pub fn is_overfull(&self) -> bool {
        self.results.len() > self.capacity
    }

    /// Waits for the oldest result.
    pub fn pop(&mut self) -> Option<T> {
        Some(self.results.pop_front()?.recv().expect("no job panics"))
    }

    pub fn is_busy(&self) -> bool {
        !self.results.is_empty()
    }

    /// Whether the oldest job has finished.
    pub fn has_result(&self) -> bool {
        self.results.front().is_some_and(|result| !result.is_empty())
    }
}

/// Waits for all jobs, since an interrupted job would leave a temporary file behind.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        for result in self.results.drain(..) {
            _ = result.recv();
        }
    }
}
