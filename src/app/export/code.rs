//! The codes of the diagnostics that only exports give.

grimoire_diagnostics::codes! {
    /// The output's extension names a format that grimoire does not write.
    UNKNOWN_OUTPUT_FORMAT = "unknown-output-format";
    /// Two pictures of a folder would be filtered to the same output file.
    OUTPUT_NAME_CLASH = "output-name-clash";
    /// The output is valid, but some players or devices will refuse it or get it wrong.
    PLAYER_COMPATIBILITY = "player-compatibility";
    /// The output folder holds frames that were drawn by another run, or whose origin is unknown.
    FRAMES_OF_ANOTHER_RUN = "frames-of-another-run";
    /// A sound file is asked for, and the scene makes no sound.
    NO_SOUND = "no-sound";
    /// The scene has something that no web page can play, such as a GStreamer pipeline.
    UNFIT_FOR_PAGE = "unfit-for-page";
    /// A web page is larger than many hosts accept.
    LARGE_PAGE = "large-page";
    /// The reference pictures of `--compare` are missing, unreadable or ambiguous.
    BAD_REFERENCE = "bad-reference";
    /// A frame differs from its reference picture by more than the tolerance, or in its size.
    FRAME_MISMATCH = "frame-mismatch";
}
