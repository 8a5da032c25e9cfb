//! Typed positions in lists, so that the number of a step cannot be used as that of a target.

/// A list that only one kind of handle can index.
pub use typed_index_collections::TiVec as List;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(usize);

        impl From<usize> for $name {
            fn from(position: usize) -> Self {
                Self(position)
            }
        }

        impl From<$name> for usize {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }
    )*};
}

handles! {
    /// One of the scenes in a plan: the scene that was loaded, or a deck within it.
    DeckId;
    /// One of a scene's resources.
    ResourceId;
    /// One of the samplers that a pass binds.
    SamplerId;
    /// One of a plan's steps.
    NodeId;
    /// One of a plan's targets.
    TargetId;
}

impl DeckId {
    /// The scene that was loaded, which holds all the decks.
    pub const ROOT: Self = Self(0);
}

impl TargetId {
    pub const SCREEN: Self = Self(0);
}
