//! How busy the machine is with other work. Under a steady load every frame is slow alike, so the spread does not show it.

use std::time::{Duration, Instant};

const WATCHED: Duration = Duration::from_millis(300);
/// Between two readings of the clock, this long means that the thread was not running.
const LEAST_PAUSE: Duration = Duration::from_micros(100);

fn share_of_one_thread() -> f64 {
    let started = Instant::now();
    let mut last = started;
    let mut running = Duration::ZERO;
    while last - started < WATCHED {
        let now = Instant::now();
        if now - last < LEAST_PAUSE {
            running += now - last;
        }
        last = now;
    }
    running.div_duration_f64(last - started)
}

/// The share of the time in which a thread for each core gets to run, from 0 to 1.
pub fn free_share() -> f64 {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(share_of_one_thread)).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).sum::<f64>() / cores as f64
    })
}
