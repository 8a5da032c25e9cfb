//! Vulkan's separate textures and samplers, as in `texture(sampler2D(picture, smoothly), uv)`.
//!
//! A host binds a texture together with its filter and its wrap mode. So a `texture2D` is a `sampler2D` under another name,
//! and a `sampler` holds nothing.

use super::Checker;
use super::error::Error;
use crate::code;
use crate::front::token::TokenRange;
use crate::ir::tree::Expr;
use crate::ir::types::{Sampler, Type};

/// The type that Vulkan GLSL gives this name. Other GLSL has functions such as `texture2D`, so these are types only where
/// nothing but a type can stand.
pub fn vulkan_type(name: &str) -> Option<Type> {
    if matches!(name, "sampler" | "samplerShadow") {
        return Some(Type::Sampler(Sampler::STATE));
    }
    let (scalar, shape) = name.split_once("texture")?;
    let combined = Type::named(&format!("{scalar}sampler{shape}"))?;
    matches!(combined, Type::Sampler(Sampler { is_shadow: false, .. })).then_some(combined)
}

impl Checker<'_> {
    /// Checks a constructor such as `sampler2D(picture, smoothly)`, whose value is the texture.
    pub(super) fn combine(&mut self, combined: Sampler, arguments: Vec<Expr>, at: TokenRange) -> Expr {
        let ty = Type::Sampler(combined);
        let plain = Type::Sampler(Sampler { is_shadow: false, ..combined });
        match <[Expr; 2]>::try_from(arguments) {
            Ok([texture, state]) if texture.ty == plain && state.ty == Type::Sampler(Sampler::STATE) => {
                Expr { ty, ..texture }
            }
            _ => {
                let texture = plain.to_string().replace("sampler", "texture");
                let message = format!("`{ty}(...)` takes a `{texture}` and a `sampler`");
                self.report(Error::new(code::INVALID_CONSTRUCTOR, at, message))
            }
        }
    }
}
