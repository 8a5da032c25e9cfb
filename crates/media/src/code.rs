//! The codes of this crate's diagnostics. The crate also uses the shared codes of [`grimoire_diagnostics::code`].

pub(crate) use grimoire_diagnostics::code::{LIMIT_EXCEEDED, UNREADABLE_FILE};

grimoire_diagnostics::codes! {
    /// A picture, a model, a clip or a sound is damaged or cut off.
    DAMAGED_FILE = "damaged-file";
    /// A file or a stream has a format or a codec that grimoire does not read.
    UNSUPPORTED_FORMAT = "unsupported-format";
    /// A file lacks the picture, the sound or the object that is asked of it.
    MISSING_CONTENT = "missing-content";
    /// A font that text asks for is not installed.
    MISSING_FONT = "missing-font";
    /// A font lacks a character of the text that it is to draw.
    MISSING_GLYPH = "missing-glyph";
    /// A part of an SVG drawing is left out, such as an animation or a picture on the web.
    UNDRAWN_CONTENT = "undrawn-content";
    /// A file's size or length does not fit how the scene uses the file.
    MEDIA_MISMATCH = "media-mismatch";
    /// Some numbers are missing from a sequence of pictures.
    SEQUENCE_GAP = "sequence-gap";
    /// This build has no GStreamer, or GStreamer does not start.
    NO_GSTREAMER = "no-gstreamer";
    /// A GStreamer plugin that is needed is not installed.
    MISSING_PLUGIN = "missing-plugin";
    /// There is no camera or microphone, or it cannot be opened.
    NO_CAPTURE_DEVICE = "no-capture-device";
    /// A GStreamer pipeline or address is not valid, or the pipeline does not end as it must.
    INVALID_MEDIA_PIPELINE = "invalid-media-pipeline";
    /// A camera or a live stream has ended, or has stopped giving pictures.
    SOURCE_STALLED = "source-stalled";
    /// A GStreamer pipeline failed, stalled or ended while it was running.
    MEDIA_PIPELINE_FAILED = "media-pipeline-failed";
    /// An output cannot be created or written.
    UNWRITABLE_FILE = "unwritable-file";
    /// An output would replace a file that is read-only, or that grimoire did not write.
    FILE_PROTECTED = "file-protected";
    /// An output would replace a file that the same run reads.
    OUTPUT_IS_INPUT = "output-is-input";
    /// Another run is writing the same output.
    OUTPUT_IN_USE = "output-in-use";
    /// A folder that is to be filled already has files in it.
    FOLDER_NOT_EMPTY = "folder-not-empty";
    /// An output's format cannot hold this size, frame rate or length.
    OUTPUT_FORMAT_LIMIT = "output-format-limit";
    /// An output lacks rows, frames or samples that it should have.
    INCOMPLETE_OUTPUT = "incomplete-output";
    /// The program that reads standard output stopped before the last frame.
    BROKEN_PIPE = "broken-pipe";
}
