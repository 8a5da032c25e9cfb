//! The ways in which the spy behaves like other drivers.
//!
//! A file in the spy's folder brings on a fault when it appears:
//!
//! | `lose` | the next submission removes it. The device is lost in that, or in the next call of the name that the file holds |
//! | `hold-desk` | the main thread renames it to `holding` as it asks for a window's next image, and waits until that is removed |
//! | `suboptimal` | every image of a window is said not to suit it. `swapchains` gets the present mode of each new swapchain |
//! | `hang-frame` | the next submission never returns |
//! | `gone` | there is no adapter |
//! | `linger` | the next pipeline removes it, and takes half a second |
//! | `hang` | the next pipeline renames it to `hanging`, and takes until that is removed |
//! | `crash` | the next pipeline removes it, and ends the process |
//!
//! `SPY_FAULT` names one from the start. Calls are counted from 1.
//!
//! | `stall` | work is slow to finish, and `in-flight` gets the number of command buffers at each submission |
//! | `lose-in-pass N` | the device is lost while it runs the Nth render pass |
//! | `drop-pass N` | the draws of the Nth render pass do nothing, with no word |
//! | `drop-pass-as-metal N` | the same, and its queries keep their earlier results, since no query is ever reset |
//! | `drop-submission N` | the Nth submission does nothing, with no word |
//! | `drop-draws` | no draw does anything |
//! | `zero-stamp N`, `stale-stamps N`, `overlap-stamps N` | the Nth frame's timestamps are so |

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::{Arguments, append, call_real, file};

const SUCCESS: c_int = 0;
const ERROR_DEVICE_LOST: c_int = -4;
const SUBOPTIMAL: c_int = 1_000_001_003;
const STALL: Duration = Duration::from_millis(300);

/// `VkSubmitInfo`.
#[repr(C)]
#[derive(Clone, Copy)]
struct SubmitInfo {
    kind: u32,
    timeline: *const TimelineInfo,
    waits: [usize; 3],
    command_buffer_count: u32,
    after: [usize; 3],
}

/// `VkTimelineSemaphoreSubmitInfo`.
#[repr(C)]
struct TimelineInfo {
    before: [usize; 4],
    signal_count: u32,
    signal_values: *const u64,
}

/// `VkSwapchainCreateInfoKHR`.
#[repr(C)]
struct SwapchainInfo {
    before: [usize; 11],
    present_mode: u32,
}

/// `VkSemaphoreWaitInfo`.
#[repr(C)]
struct WaitInfo {
    before: [usize; 4],
    values: *const u64,
}

struct Submission {
    time: Instant,
    command_buffers: u32,
    /// What wgpu's semaphore holds once it is finished.
    value: u64,
}

struct State {
    counts: BTreeMap<&'static str, u64>,
    submissions: Vec<Submission>,
    /// The highest value of the semaphore that the program has been told.
    told: u64,
    /// The position of the submission that loses the device.
    doomed: Option<usize>,
    /// The name of the call that is to report a loss.
    fatal_call: Option<String>,
}

static STATE: Mutex<State> = Mutex::new(State {
    counts: BTreeMap::new(),
    submissions: Vec::new(),
    told: 0,
    doomed: None,
    fatal_call: None,
});

fn state() -> std::sync::MutexGuard<'static, State> {
    STATE.lock().unwrap()
}

fn count_of(call: &str) -> u64 {
    state().counts.get(call).copied().unwrap_or(0)
}

fn is_asked_for(fault: &str) -> bool {
    std::env::var("SPY_FAULT").is_ok_and(|asked| asked == fault)
}

fn is_due(fault: &str, call: &str) -> bool {
    is_asked_for(&format!("{fault} {}", count_of(call)))
}

fn is_fatal(call: &str) -> bool {
    let mut state = state();
    if call == "vkQueueSubmit"
        && !std::env::args().any(|argument| argument == "--serve-trials")
        && let Ok(named) = std::fs::read_to_string(file("lose"))
    {
        std::fs::remove_file(file("lose")).unwrap();
        state.fatal_call = Some(if named.is_empty() { call.into() } else { named });
    }
    state.fatal_call.take_if(|fatal| fatal == call).is_some()
}

pub unsafe fn call(name: &'static str, arguments: Arguments) -> c_int {
    *state().counts.entry(name).or_default() += 1;
    if is_fatal(name) {
        return ERROR_DEVICE_LOST;
    }
    unsafe {
        match name {
            "vkQueueSubmit" if std::fs::remove_file(file("hang-frame")).is_ok() => loop {
                std::thread::park();
            },
            "vkQueueSubmit" => submit(arguments),
            "vkAcquireNextImageKHR" => acquire(arguments),
            "vkCreateSwapchainKHR" => {
                append("swapchains", &(*(arguments[1] as *const SwapchainInfo)).present_mode.to_string());
                call_real(name, arguments)
            }
            "vkCmdResetQueryPool"
                if std::env::var("SPY_FAULT").is_ok_and(|fault| fault.contains("as-metal")) =>
            {
                SUCCESS
            }
            "vkCmdDraw" | "vkCmdBeginQuery" | "vkCmdEndQuery"
                if is_due("drop-pass-as-metal", "vkCmdBeginRenderPass") =>
            {
                SUCCESS
            }
            "vkWaitSemaphores" => wait(arguments),
            "vkGetSemaphoreCounterValue" => progress(arguments),
            "vkCmdCopyQueryPoolResults" => timestamps(arguments),
            "vkCmdDraw" if is_asked_for("drop-draws") || is_due("drop-pass", "vkCmdBeginRenderPass") => {
                SUCCESS
            }
            "vkCmdBeginRenderPass" if is_due("lose-in-pass", name) => {
                let next_submission = state().submissions.len();
                state().doomed = Some(next_submission);
                call_real(name, arguments)
            }
            "vkCreateGraphicsPipelines" if std::fs::remove_file(file("crash")).is_ok() => {
                std::process::abort()
            }
            "vkCreateGraphicsPipelines" if std::fs::remove_file(file("linger")).is_ok() => {
                std::thread::sleep(Duration::from_millis(500));
                call_real(name, arguments)
            }
            "vkCreateGraphicsPipelines" if std::fs::rename(file("hang"), file("hanging")).is_ok() => {
                while file("hanging").exists() {
                    std::thread::sleep(Duration::from_millis(10));
                }
                call_real(name, arguments)
            }
            "vkEnumeratePhysicalDevices" if file("gone").exists() => {
                *(arguments[1] as *mut u32) = 0;
                SUCCESS
            }
            _ => call_real(name, arguments),
        }
    }
}

unsafe fn acquire(arguments: Arguments) -> c_int {
    let thread = std::fs::read_link("/proc/thread-self").unwrap();
    if thread.ends_with(std::process::id().to_string())
        && std::fs::rename(file("hold-desk"), file("holding")).is_ok()
    {
        while file("holding").exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    match unsafe { call_real("vkAcquireNextImageKHR", arguments) } {
        SUCCESS if file("suboptimal").exists() => SUBOPTIMAL,
        other => other,
    }
}

unsafe fn submit(mut arguments: Arguments) -> c_int {
    let mut info = unsafe { *(arguments[2] as *const SubmitInfo) };
    // wgpu's own semaphore is the last.
    let timeline = unsafe { &*info.timeline };
    let value = unsafe { *timeline.signal_values.add(timeline.signal_count as usize - 1) };
    let command_buffers = info.command_buffer_count;
    state().submissions.push(Submission { time: Instant::now(), command_buffers, value });
    if is_asked_for("stall") {
        let state = state();
        let unfinished = state.submissions.iter().filter(|submission| submission.value > state.told);
        let in_flight: u32 = unfinished.map(|submission| submission.command_buffers).sum();
        append("in-flight", &in_flight.to_string());
    }
    if is_due("drop-submission", "vkQueueSubmit") {
        info.command_buffer_count = 0;
        arguments[2] = &raw const info as usize;
    }
    unsafe { call_real("vkQueueSubmit", arguments) }
}

fn tell_finished(value: u64) -> c_int {
    let mut state = state();
    let doomed = state.doomed.and_then(|position| state.submissions.get(position));
    if doomed.is_some_and(|doomed| value >= doomed.value) {
        return ERROR_DEVICE_LOST;
    }
    state.told = state.told.max(value);
    SUCCESS
}

unsafe fn wait(arguments: Arguments) -> c_int {
    match unsafe { call_real("vkWaitSemaphores", arguments) } {
        SUCCESS => tell_finished(unsafe { *(*(arguments[1] as *const WaitInfo)).values }),
        other => other,
    }
}

unsafe fn progress(arguments: Arguments) -> c_int {
    unsafe { call_real("vkGetSemaphoreCounterValue", arguments) };
    let value = unsafe { &mut *(arguments[2] as *mut u64) };
    if is_asked_for("stall") {
        let state = state();
        let old_enough = state.submissions.iter().rfind(|submission| submission.time.elapsed() > STALL);
        *value = (*value).min(old_enough.map_or(0, |submission| submission.value).max(state.told));
    }
    tell_finished(*value)
}

unsafe fn timestamps(arguments: Arguments) -> c_int {
    const NAME: &str = "vkCmdCopyQueryPoolResults";
    let [commands, _, _, _, buffer, offset, ..] = arguments;
    if is_due("stale-stamps", NAME) {
        return SUCCESS;
    }
    unsafe { call_real(NAME, arguments) };
    const LATE: u64 = 1 << 62;
    let count = arguments[3] as u32 as usize;
    let stamps: Vec<u64> = if is_due("zero-stamp", NAME) {
        vec![0]
    } else if is_due("overlap-stamps", NAME) {
        [LATE, LATE + 1000].repeat(count / 2)
    } else {
        return SUCCESS;
    };
    let bytes = size_of_val(&*stamps);
    unsafe {
        call_real("vkCmdUpdateBuffer", [commands, buffer, offset, bytes, stamps.as_ptr() as usize, 0, 0, 0])
    }
}
