//! A thread that is joined on drop, with a timeout. A process that exits while GStreamer or a driver is running can
//! crash.

use std::time::Duration;

use crossbeam_channel::{Receiver, bounded};

/// How long to wait for a device to close before abandoning it.
pub const TIME_TO_CLOSE: Duration = Duration::from_secs(1);

/// Waits for its thread when dropped, so drop whatever tells the thread to end first.
pub struct JoinOnDrop {
    /// Disconnects once the thread has dropped everything that it held.
    ended: Receiver<()>,
    longest_wait: Duration,
}

impl JoinOnDrop {
    pub fn spawn(longest_wait: Duration, work: impl FnOnce() + Send + 'static) -> Self {
        let (ends, ended) = bounded(0);
        std::thread::spawn(move || {
            work();
            drop(ends);
        });
        Self { ended, longest_wait }
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        _ = self.ended.recv_timeout(self.longest_wait);
    }
}

#[test]
fn dropping_it_waits_for_what_the_thread_holds() {
    let held = std::sync::Arc::new(());
    let theirs = held.clone();
    drop(JoinOnDrop::spawn(TIME_TO_CLOSE, move || {
        std::thread::sleep(Duration::from_millis(20));
        drop(theirs);
    }));
    assert_eq!(std::sync::Arc::strong_count(&held), 1);
}
