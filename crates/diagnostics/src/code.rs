//! Stable names for the kinds of error and warning.

use std::fmt;

/// The kind of a diagnostic, such as `unknown-name`. Programs branch on the code, since a message's wording may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// A thin pointer keeps `Diagnostic` under the 128 bytes at which clippy calls an error too large.
pub struct Code(&'static &'static str);

impl Code {
    /// Use [`codes!`](crate::codes) instead, which also lists the code.
    #[doc(hidden)]
    pub const fn new(name: &'static &'static str) -> Self {
        Self(name)
    }

    /// The name that users and programs see.
    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

/// Declares a constant for each code, and `ALL`, which lists the codes with their one-line descriptions.
#[macro_export]
macro_rules! codes {
    ($(#[doc = $description:literal] $constant:ident = $name:literal;)*) => {
        $(#[doc = $description] pub const $constant: $crate::Code = $crate::Code::new(&$name);)*

        /// Every code of this module, with its description.
        pub const ALL: &[($crate::Code, &str)] = &[$(($constant, $description.trim_ascii())),*];
    };
}

codes! {
    /// A file is missing, or cannot be read as what it should be.
    UNREADABLE_FILE = "unreadable-file";
    /// A scene that is loaded as untrusted uses a device, an address, a pipeline or a file outside its folder.
    UNTRUSTED = "untrusted";
    /// The input is past one of grimoire's own limits of size, count or depth.
    LIMIT_EXCEEDED = "limit-exceeded";
    /// A bug in grimoire or in a library that it uses.
    INTERNAL_ERROR = "internal-error";
}
