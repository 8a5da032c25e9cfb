fn main() -> std::process::ExitCode {
    // With no desktop session, Mesa's search for the compositor's GPU prints a line that starts with "error:".
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    grimoire::run_command_line()
}
