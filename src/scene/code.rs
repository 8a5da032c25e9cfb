//! The codes of the diagnostics that reading a scene can raise.

pub use grimoire_diagnostics::code::{LIMIT_EXCEEDED, UNREADABLE_FILE};

grimoire_diagnostics::codes! {
    /// A scene's text is not valid TOML.
    INVALID_TOML = "invalid-toml";
    /// A file or a header is not valid JSON, or does not have the expected structure.
    INVALID_JSON = "invalid-json";
    /// A table of a scene has a key that it does not take.
    UNKNOWN_KEY = "unknown-key";
    /// A table of a scene lacks a key that it needs.
    MISSING_KEY = "missing-key";
    /// A table of a scene has keys that cannot be used together.
    CONFLICTING_KEYS = "conflicting-keys";
    /// A key's value has the wrong type, or is out of range.
    INVALID_VALUE = "invalid-value";
    /// The name of a uniform, a sampler or a macro is not a GLSL identifier, or is already taken.
    INVALID_NAME = "invalid-name";
    /// A key names a resource that the scene does not declare.
    UNKNOWN_RESOURCE = "unknown-resource";
    /// A key names a resource of a kind that cannot be used there.
    WRONG_RESOURCE_KIND = "wrong-resource-kind";
    /// A scene has no passes.
    NO_PASSES = "no-passes";
    /// A pass or a file is a geometry or a tessellation shader, which wgpu does not support.
    GEOMETRY_SHADER = "geometry-shader";
    /// A pass tests depth, but its buffer has no depth.
    NO_DEPTH_BUFFER = "no-depth-buffer";
    /// A sound pass computes, has a buffer, reads something that changes, or is not the scene's only sound pass.
    INVALID_SOUND_PASS = "invalid-sound-pass";
    /// A control's minimum is above its maximum.
    REVERSED_LIMITS = "reversed-limits";
    /// The expression for a buffer's size cannot be parsed, or gives no size.
    INVALID_SIZE_EXPRESSION = "invalid-size-expression";
    /// A take was given where a scene is needed.
    TAKE_AS_SCENE = "take-as-scene";
    /// No dialect has the stated name.
    UNKNOWN_DIALECT = "unknown-dialect";
    /// A file is written for a host that has no dialect, such as mpv or RetroArch.
    UNSUPPORTED_HOST = "unsupported-host";
    /// A dialect's preset file is not valid.
    INVALID_PRESET = "invalid-preset";
    /// A Shadertoy export holds no shader that can be drawn.
    INVALID_EXPORT = "invalid-export";
    /// A Shadertoy export holds several shaders, and only the first is used.
    SEVERAL_SHADERS = "several-shaders";
    /// A pass or an input of a Shadertoy export is not supported, and is left out.
    UNSUPPORTED_IN_EXPORT = "unsupported-in-export";
    /// A picture or a sound that an export names was not found, so a placeholder is used.
    MISSING_EXPORT_MEDIA = "missing-export-media";
    /// An entry in the header of an ISF file is not valid.
    INVALID_ISF_HEADER = "invalid-isf-header";
    /// A directive such as `#iChannel0` or `#iUniform` is not valid.
    INVALID_HOST_DIRECTIVE = "invalid-host-directive";
}
