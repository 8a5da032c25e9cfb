//! The codes of the diagnostics that only the `grimoire` program gives.

grimoire_diagnostics::codes! {
    /// NaN or an infinity reaches an output.
    NAN = "nan";
    /// A screen cannot be drawn several times for one frame, as samples and parts need.
    CANNOT_REDRAW = "cannot-redraw";
    /// A take is damaged, cut off, or of a later release.
    BAD_TAKE = "bad-take";
}
