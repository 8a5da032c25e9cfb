//! The codes of the diagnostics that drawing gives.

grimoire_diagnostics::codes! {
    /// No graphics adapter was found, or none fits the choice.
    NO_ADAPTER = "no-adapter";
    /// The best adapter cannot be used, so another one draws.
    OTHER_ADAPTER = "other-adapter";
    /// The adapter lacks a feature that the scene or the command needs.
    MISSING_FEATURE = "missing-feature";
    /// The scene needs a larger texture, buffer or count than the adapter allows.
    ADAPTER_LIMIT = "adapter-limit";
    /// The screen is larger than the adapter's largest texture.
    SCREEN_TOO_LARGE = "screen-too-large";
    /// A buffer or a deck is larger than the adapter's largest texture.
    BUFFER_TOO_LARGE = "buffer-too-large";
    /// The scene's targets take more memory than is allowed.
    MEMORY_LIMIT = "memory-limit";
    /// The adapter cannot use 32-bit floats as the scene asks, so a texture holds 16-bit ones.
    REDUCED_PRECISION = "reduced-precision";
    /// Multisampling is on, and no pass draws an edge that it could smooth.
    USELESS_MSAA = "useless-msaa";
    /// The device ran out of memory.
    OUT_OF_MEMORY = "out-of-memory";
    /// The device was lost, or dropped work that it was given.
    DEVICE_LOST = "device-lost";
    /// The device was lost while it drew, most likely because the system stopped a pass that ran too long.
    PASS_TOO_SLOW = "pass-too-slow";
    /// The driver refused a shader or a call.
    DRIVER_ERROR = "driver-error";
    /// Direct3D's older compiler, FXC, refused a shader.
    FXC_ERROR = "fxc-error";
    /// The run was interrupted, as by Ctrl-C.
    INTERRUPTED = "interrupted";
    /// An environment variable has a value that cannot be used.
    BAD_ENVIRONMENT = "bad-environment";
    /// A program called the library with a name, a view, a texture or numbers that do not fit the scene.
    INVALID_CALL = "invalid-call";
}
