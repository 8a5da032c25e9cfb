//! A Vulkan driver that hands everything on to lavapipe. The tests compile it, to see and to disturb what the
//! program asks of a device.
//!
//! The driver appends the name of each logged call to the file `calls` in the folder `SPY_FOLDER`. `faults.rs` has the rest.

mod faults;

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::mem::transmute;
use std::path::PathBuf;
use std::sync::Mutex;

type Pointer = *const c_void;
type Lookup = unsafe extern "C" fn(Pointer, *const c_char) -> Pointer;
/// No watched call has more arguments, and surplus ones do no harm in the C calling convention.
type Call = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize) -> c_int;
type Arguments = [usize; 8];

/// The first ones are logged.
const LOGGED: usize = 10;
const WATCHED: [(&str, Call); 22] = [
    ("vkQueueSubmit", watched::<0>),
    ("vkCreateBuffer", watched::<1>),
    ("vkCreateImage", watched::<2>),
    ("vkCreateGraphicsPipelines", watched::<3>),
    ("vkUpdateDescriptorSets", watched::<4>),
    ("vkCmdDraw", watched::<5>),
    ("vkCreateDevice", watched::<6>),
    ("vkDestroyDevice", watched::<7>),
    ("vkCmdDrawIndexed", watched::<8>),
    ("vkCmdDispatch", watched::<9>),
    ("vkWaitSemaphores", watched::<10>),
    ("vkGetSemaphoreCounterValue", watched::<11>),
    ("vkCmdCopyQueryPoolResults", watched::<12>),
    ("vkCmdUpdateBuffer", watched::<13>),
    ("vkEnumeratePhysicalDevices", watched::<14>),
    ("vkCmdBeginRenderPass", watched::<15>),
    ("vkAcquireNextImageKHR", watched::<16>),
    ("vkQueuePresentKHR", watched::<17>),
    ("vkCreateSwapchainKHR", watched::<18>),
    ("vkCmdResetQueryPool", watched::<19>),
    ("vkCmdBeginQuery", watched::<20>),
    ("vkCmdEndQuery", watched::<21>),
];

static REAL: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
}

unsafe fn lavapipe(name: &CStr) -> Pointer {
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), 1), name.as_ptr()) }
}

fn real(name: &str) -> usize {
    REAL.lock().unwrap()[name]
}

unsafe fn call_real(name: &str, [a, b, c, d, e, f, g, h]: Arguments) -> c_int {
    unsafe { transmute::<usize, Call>(real(name))(a, b, c, d, e, f, g, h) }
}

fn file(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SPY_FOLDER").unwrap()).join(name)
}

fn append(name: &str, line: &str) {
    let mut log = std::fs::File::options().create(true).append(true).open(file(name)).unwrap();
    log.write_all(format!("{line}\n").as_bytes()).unwrap();
}

unsafe extern "C" fn watched<const N: usize>(
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
    g: usize,
    h: usize,
) -> c_int {
    let name = WATCHED[N].0;
    if N < LOGGED {
        append("calls", name);
    }
    unsafe { faults::call(name, [a, b, c, d, e, f, g, h]) }
}

unsafe fn intercept(name: *const c_char, found: Pointer) -> Pointer {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let own = match WATCHED.iter().find(|(other, _)| *other == name) {
        _ if found.is_null() => return found,
        Some((_, call)) => *call as Pointer,
        None if name == "vkGetDeviceProcAddr" => look_up_on_device as Pointer,
        None => return found,
    };
    REAL.lock().unwrap().insert(name.into(), found as usize);
    own
}

unsafe extern "C" fn look_up_on_device(device: Pointer, name: *const c_char) -> Pointer {
    unsafe { intercept(name, transmute::<usize, Lookup>(real("vkGetDeviceProcAddr"))(device, name)) }
}

#[unsafe(export_name = "vk_icdGetInstanceProcAddr")]
unsafe extern "C" fn look_up_on_instance(instance: Pointer, name: *const c_char) -> Pointer {
    unsafe {
        let look_up = transmute::<Pointer, Lookup>(lavapipe(c"vk_icdGetInstanceProcAddr"));
        intercept(name, look_up(instance, name))
    }
}

#[unsafe(export_name = "vk_icdNegotiateLoaderICDInterfaceVersion")]
unsafe extern "C" fn negotiate(version: usize) -> c_int {
    unsafe {
        let negotiate = transmute::<Pointer, Call>(lavapipe(c"vk_icdNegotiateLoaderICDInterfaceVersion"));
        negotiate(version, 0, 0, 0, 0, 0, 0, 0)
    }
}
