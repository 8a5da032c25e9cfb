//! The codes of the diagnostics that only the `grimoire` program gives.

grimoire_diagnostics::codes! {
    /// A scene or a variant on a contact sheet has failed, or has taken too long.
    CELL_FAILED = "cell-failed";
    /// NaN or an infinity reaches an output.
    NAN = "nan";
    /// A screen cannot be drawn several times for one frame, as samples and parts need.
    CANNOT_REDRAW = "cannot-redraw";
    /// A take is damaged, cut off, or of a later release.
    BAD_TAKE = "bad-take";
    /// A take does not record something that its scenes use, so a render may differ from the performance.
    INCOMPLETE_TAKE = "incomplete-take";
    /// A file that a take needs, and does not hold, has changed since the performance.
    TAKE_FILE_CHANGED = "take-file-changed";
    /// A command or an option is mistyped, or options do not go together.
    WRONG_USAGE = "wrong-usage";
    /// Some of a command's files failed. Their own errors come before this one.
    SOME_INPUTS_FAILED = "some-inputs-failed";
    /// The frames that are asked for lie outside the take or the input.
    FRAMES_OUT_OF_RANGE = "frames-out-of-range";
    /// `--pass` or `--stage` names a pass or a stage that the scene does not run.
    UNKNOWN_PASS = "unknown-pass";
    /// `--watch` names no single line of the scene's shaders.
    UNKNOWN_LINE = "unknown-line";
    /// The scene has nothing to probe on that line or at that kind of location.
    NOTHING_TO_PROBE = "nothing-to-probe";
    /// The probed pixel or vertex lies outside what the pass draws.
    PROBE_OUT_OF_RANGE = "probe-out-of-range";
    /// A benchmark is slower than `--max-slowdown` allows.
    SLOWDOWN = "slowdown";
    /// A benchmark's timings vary too much to be judged.
    NOISY_TIMING = "noisy-timing";
    /// A baseline cannot be read, or was measured at another size or with other options.
    BAD_BASELINE = "bad-baseline";
    /// A baseline was measured on another adapter or with another clock.
    BASELINE_MISMATCH = "baseline-mismatch";
    /// The test of the adapters could not run, or drew some cases wrongly.
    SELF_TEST_FAILED = "self-test-failed";
    /// The remembered permissions cannot be read, or have nowhere to be kept.
    PERMISSION_STORE = "permission-store";
    /// The language server's connection to the editor broke.
    EDITOR_CONNECTION = "editor-connection";
    /// There is no display, or this build has no window.
    NO_WINDOW = "no-window";
    /// A window cannot be opened or drawn to.
    WINDOW_FAILED = "window-failed";
    /// The monitor of `--output` is not plugged in.
    MISSING_MONITOR = "missing-monitor";
    /// The OSC port or the system's MIDI cannot be opened.
    REMOTE_UNAVAILABLE = "remote-unavailable";
    /// The pipeline of `--send` cannot keep up, so frames are dropped.
    SEND_TOO_SLOW = "send-too-slow";
    /// A scene is passed over, since its frames take far too long.
    SCENE_TOO_SLOW = "scene-too-slow";
    /// A scene is passed over, since it lost the device, or hung or crashed the driver.
    SCENE_HARMFUL = "scene-harmful";
    /// A kiosk has ended, since it was stuck in a frame.
    KIOSK_STUCK = "kiosk-stuck";
    /// A switch skipped a scene of the set, since that scene has errors.
    SCENE_SKIPPED = "scene-skipped";
    /// The panel's values cannot be saved into the scene's files.
    CANNOT_SAVE_VALUES = "cannot-save-values";
}
