//! Runs jobs on all cores, and gives back their results in order. Only so many are under way at once.

use std::collections::VecDeque;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

/// What the frames that are under way may take up together.
const MEMORY_BUDGET_BYTES: u64 = 2 << 30;

type Job = Box<dyn FnOnce() + Send>;

pub struct Pool<T> {
    jobs: Sender<Job>,
    results: VecDeque<Receiver<T>>,
    capacity: usize,
}

impl<T: Send + 'static> Pool<T> {
    pub fn new(bytes_per_job: u64) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = cores.min((MEMORY_BUDGET_BYTES / bytes_per_job.max(1)).max(1) as usize);
        let (jobs, queue) = unbounded::<Job>();
        for queue in std::iter::repeat_n(queue, workers) {
            std::thread::spawn(move || queue.iter().for_each(|job| job()));
        }
        // One more than the workers can take is the frame that the GPU is drawing.
        Self { jobs, results: VecDeque::new(), capacity: workers + 1 }
    }

    /// If the pool is full, it waits for the oldest result and returns it.
    pub fn push(&mut self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (done, result) = bounded(1);
        _ = self.jobs.send(Box::new(move || _ = done.send(job())));
        self.results.push_back(result);
        (self.results.len() > self.capacity).then(|| self.pop()).flatten()
    }

    /// Waits for the oldest result.
    pub fn pop(&mut self) -> Option<T> {
        Some(self.results.pop_front()?.recv().expect("no job panics"))
    }

    pub fn is_busy(&self) -> bool {
        !self.results.is_empty()
    }

    pub fn pop_if_ready(&mut self) -> Option<T> {
        (!self.results.front()?.is_empty()).then(|| self.pop()).flatten()
    }
}

/// A job that is cut short would leave a hidden file behind.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.results.drain(..).for_each(|result| _ = result.recv());
    }
}
