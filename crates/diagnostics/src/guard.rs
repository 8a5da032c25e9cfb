//! Catches panics from libraries that are known to panic on bad input.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and returns the panic's message as the error if it panics.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    outcome.map_err(|panic| match panic.downcast::<String>() {
        Ok(message) => *message,
        Err(panic) => panic.downcast_ref::<&str>().copied().unwrap_or("it gave no reason").into(),
    })
}

/// Installs a panic hook that does not print the panics which [`guarded`] catches.
pub fn silence_guarded_panics() {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            usual_hook(panic);
        }
    }));
}

#[test]
fn only_the_thread_and_the_time_of_the_call_are_guarded() {
    let outcome = guarded(|| {
        assert_eq!(guarded(|| panic!("inner {}", 1)), Err::<(), _>("inner 1".into()));
        let elsewhere = std::thread::spawn(|| IS_GUARDED.get()).join().unwrap();
        [IS_GUARDED.get(), elsewhere]
    });
    assert_eq!(outcome, Ok([true, false]));
    assert!(!IS_GUARDED.get());
}
