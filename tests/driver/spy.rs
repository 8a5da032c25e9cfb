//! A Vulkan driver that hands everything on to lavapipe. The tests compile it, to see and to disturb what the
//! program asks of a device.
//!
//! It appends the name of each watched call to the file `SPY_LOG`. While the file `SPY_LOSE` exists, the next
//! submission removes it and reports the device as lost.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::mem::transmute;
use std::sync::Mutex;

type Pointer = *const c_void;
type Lookup = unsafe extern "C" fn(Pointer, *const c_char) -> Pointer;
/// No watched call has more arguments, and surplus ones do no harm in the C calling convention.
type Call = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> c_int;

const ERROR_DEVICE_LOST: c_int = -4;
const WATCHED: [(&str, Call); 6] = [
    ("vkQueueSubmit", watched::<0>),
    ("vkCreateBuffer", watched::<1>),
    ("vkCreateImage", watched::<2>),
    ("vkCreateGraphicsPipelines", watched::<3>),
    ("vkUpdateDescriptorSets", watched::<4>),
    ("vkCmdDraw", watched::<5>),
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

unsafe extern "C" fn watched<const N: usize>(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_int {
    let name = WATCHED[N].0;
    if let Some(path) = std::env::var_os("SPY_LOG") {
        let mut log = std::fs::File::options().create(true).append(true).open(path).unwrap();
        log.write_all(format!("{name}\n").as_bytes()).unwrap();
    }
    if N == 0 && std::env::var_os("SPY_LOSE").is_some_and(|path| std::fs::remove_file(path).is_ok()) {
        return ERROR_DEVICE_LOST;
    }
    unsafe { transmute::<usize, Call>(real(name))(a, b, c, d, e, f) }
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
    unsafe { intercept(name, transmute::<Pointer, Lookup>(lavapipe(c"vk_icdGetInstanceProcAddr"))(instance, name)) }
}

#[unsafe(export_name = "vk_icdNegotiateLoaderICDInterfaceVersion")]
unsafe extern "C" fn negotiate(version: usize) -> c_int {
    unsafe { transmute::<Pointer, Call>(lavapipe(c"vk_icdNegotiateLoaderICDInterfaceVersion"))(version, 0, 0, 0, 0, 0) }
}
