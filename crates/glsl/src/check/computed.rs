//! Attributes and uniforms whose values a function of the host's prelude computes. See [`Unit::computed`].
//!
//! [`Unit::computed`]: super::unit::Unit::computed

use super::Checker;
use super::scope::Entity;
use crate::front::syntax::Name;
use crate::interface::Stage;
use crate::ir::tree::{Expr, Op, Role};
use crate::ir::types::Type;

impl Checker<'_> {
    /// The value of a declared attribute or uniform. `None` if the host does not compute it, or not as this type.
    pub(super) fn computed_value(&self, name: Name, role: &Role, ty: &Type) -> Option<Expr> {
        let is_attribute = matches!(role, Role::Input(_)) && self.stage == Stage::Vertex;
        let is_declared_already = self.scopes.entity(name.symbol).is_some();
        if !is_attribute && !matches!(role, Role::Uniform) || is_declared_already {
            return None;
        }
        let Entity::Functions(overloads) = self.scopes.entity(*self.computed.get(&name.symbol)?)? else {
            return None;
        };
        let function = &self.module[overloads[0]];
        let value = Expr::new(Op::Call(overloads[0]), Vec::new(), function.result.clone(), name.at);
        let can_convert =
            ty.is_matrix() && value.ty.is_matrix() || (1..=value.ty.width()).contains(&ty.width());
        (can_convert && function.parameters.is_empty())
            .then(|| Expr::construct(ty.clone(), vec![value], name.at))
    }
}
