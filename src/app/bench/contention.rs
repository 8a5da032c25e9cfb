//! Measures how busy the processor is with other work. A steady load slows every frame equally, so the spread of the
//! frame times does not reveal it.

use std::time::{Duration, Instant};

const SPIN_TIME: Duration = Duration::from_millis(300);
/// A gap this long between two readings of the clock means that the thread was descheduled.
const LEAST_PAUSE: Duration = Duration::from_micros(100);

fn share_of_one_thread() -> f64 {
    let started = Instant::now();
    let mut last = started;
    let mut running = Duration::ZERO;
    while last - started < SPIN_TIME {
        let now = Instant::now();
        if now - last < LEAST_PAUSE {
            running += now - last;
        }
        last = now;
    }
    running.div_duration_f64(last - started)
}

/// Spins one thread on each core, and returns the fraction of the time that those threads got to run, from 0 to 1.
pub fn free_share() -> f64 {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(share_of_one_thread)).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).sum::<f64>() / cores as f64
    })
}
