//! The codes of the diagnostics that building a scene can raise.

pub use grimoire_diagnostics::code::LIMIT_EXCEEDED;

grimoire_diagnostics::codes! {
    /// The buffer, the attachment or the depth that is to be saved does not exist.
    UNKNOWN_OUTPUT = "unknown-output";
    /// A picture, a video or a sound that a shader or its host's settings name was not found.
    MISSING_PICTURE = "missing-picture";
    /// A shader expects an input picture and none was given, so a placeholder is used.
    MISSING_INPUT = "missing-input";
    /// An input file names a resource or a sampler that the scene does not have.
    UNKNOWN_INPUT_NAME = "unknown-input-name";
    /// An input file names a resource that no file can replace, such as a buffer.
    NOT_REPLACEABLE = "not-replaceable";
    /// The scene has no place for an input file of this kind.
    UNUSABLE_INPUT = "unusable-input";
    /// A uniform's default, in a comment or in metadata, does not suit the uniform's type.
    INVALID_DEFAULT = "invalid-default";
    /// Nothing gives a uniform a value, so the uniform is zero.
    UNSET_UNIFORM = "unset-uniform";
    /// A value that is set from outside the scene names no uniform.
    UNUSED_OVERRIDE = "unused-override";
    /// A value that is set from outside the scene has the wrong number of components.
    OVERRIDE_MISMATCH = "override-mismatch";
    /// A value in a deck's `set` names no uniform.
    UNUSED_DECK_VALUE = "unused-deck-value";
    /// A value in a deck's `set` has the wrong number of components.
    DECK_VALUE_MISMATCH = "deck-value-mismatch";
    /// A sound pass reads an animated uniform, which it sees change only in steps.
    ANIMATED_SOUND_UNIFORM = "animated-sound-uniform";
    /// A shader reads a sampler that its pass does not bind.
    UNBOUND_SAMPLER = "unbound-sampler";
    /// A shader uses a storage block or an image that its pass does not bind.
    UNBOUND_STORAGE = "unbound-storage";
    /// A resource's kind, size or format does not suit the storage block, image or dispatch that uses the resource.
    BINDING_MISMATCH = "binding-mismatch";
    /// A pass writes a resource that it also draws into, or that its vertex stage reads.
    WRITE_CONFLICT = "write-conflict";
    /// A compute shader writes nothing, so its pass is not run.
    COMPUTE_WITHOUT_OUTPUT = "compute-without-output";
    /// A resource needs a permission that the scene does not have.
    NEEDS_PERMISSION = "needs-permission";
    /// A scene has itself as a deck, directly or through other decks.
    DECK_CYCLE = "deck-cycle";
    /// A file that is to be a transition lacks two pictures or a `progress`.
    NOT_A_TRANSITION = "not-a-transition";
    /// A file is checked as a part of a scene, and that scene has errors in other files.
    ERRORS_IN_OTHER_FILES = "errors-in-other-files";
    /// A file is valid, but cannot be drawn without another stage, or resources that only a scene can give it.
    NEEDS_PARTNER = "needs-partner";
    /// A file has no entry point, so it is checked as a library.
    LIBRARY = "library";
    /// No pass draws to the screen.
    BLANK_SCREEN = "blank-screen";
}
