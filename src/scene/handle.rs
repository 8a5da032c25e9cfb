//! Typed indices into lists, so that the index of a pass node cannot be used as the index of a target.

/// A list that only one kind of handle can index.
pub use typed_index_collections::TiVec as List;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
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
    /// A scene in a plan: the scene that was loaded, or a deck within it.
    DeckId;
    /// A resource of a scene.
    ResourceId;
    /// A sampler that a pass binds.
    SamplerId;
    /// A pass node of a plan.
    NodeId;
    /// A target of a plan.
    TargetId;
}

impl DeckId {
    /// The scene that was loaded, which holds all the decks.
    pub const ROOT: Self = Self(0);
}

impl TargetId {
    pub const SCREEN: Self = Self(0);
}
