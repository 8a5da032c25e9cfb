//! The codes of this crate's diagnostics. The crate also uses the shared codes of [`grimoire_diagnostics::code`].

grimoire_diagnostics::codes! {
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
