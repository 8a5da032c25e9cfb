//! What the tests of a vertex stage's analyses load.

use super::{LoadOptions, Scene};

/// It has one pass, with these further keys.
pub fn with_vertex(vertex: &str, keys: &str) -> Scene {
    let toml = format!("[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'\n{keys}");
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("grim.toml", &*toml), ("a.vert", vertex), ("a.frag", "out vec4 c; void main() { c++; }")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Scene::load(folder.path(), &LoadOptions::default()).unwrap()
}
