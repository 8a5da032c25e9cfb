//! Storage blocks, images, the workgroup size, and calls that write shared memory.

use super::Checker;
use super::error::Error;
use super::scope::Entity;
use crate::code;
use crate::front::syntax::{Block, Qualifiers};
use crate::front::token::TokenRange;
use crate::interface::Stage;
use crate::ir::built_ins::{BuiltIn, MemoryAccess};
use crate::ir::packing::Packing;
use crate::ir::tree::{Expr, Role, Variable, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

/// No adapter allows more invocations in a workgroup.
const MAX_INVOCATIONS: i64 = 1024;
const SIZE_KEYS: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];

impl Checker<'_> {
    pub(super) fn storage_block(&mut self, block: &Block) {
        let name = self.text(block.name.symbol);
        self.is_in_storage = true;
        let ty = self.struct_type(name, &block.members, block.name.at);
        self.is_in_storage = false;
        if ty.has_sampler() {
            self.error(
                code::INVALID_DECLARATION,
                block.name.at,
                "a storage block cannot hold a sampler or an image",
            );
        }
        let packing = self.packing(block);
        let each_is_readonly = block.members.iter().all(|member| member.ty.qualifiers.is_readonly);
        let variable = Variable {
            is_read_only: block.qualifiers.is_readonly || each_is_readonly,
            ..Variable::new(name, ty.clone(), Role::Storage(packing), block.name.at)
        };
        let whole = self.module.add_variable(variable);
        if let Some(instance) = &block.instance {
            if let Some(dimension) = instance.dimensions.first() {
                let error = Error::new(
                    code::UNSUPPORTED_GLSL,
                    dimension.at,
                    "an array of storage blocks is not supported",
                );
                self.report(error.note("make an array of a struct inside one block"));
            }
            return self.declare(instance.name, Entity::Variable(whole));
        }
        let names = block.members.iter().flat_map(|member| &member.declarators).map(|member| member.name);
        for (position, name) in names.enumerate() {
            let place = match ty {
                Type::Error => Expr::error(name.at),
                _ => self.module.read(whole, name.at).field(position),
            };
            let member = Variable::new(self.text(name.symbol), place.ty.clone(), Role::Global, name.at);
            let id = self.module.add_variable(member);
            self.constants.insert(id, place);
            self.declare(name, Entity::Variable(id));
        }
    }

    /// A block's memory layout. The default is implementation-defined in OpenGL, and most drivers choose std430.
    fn packing(&mut self, block: &Block) -> Packing {
        let mut packing = Packing::Std430;
        let of_members = block.members.iter().flat_map(|member| &member.ty.qualifiers.layout);
        for (key, _) in block.qualifiers.layout.iter().chain(of_members) {
            match self.text(key.symbol) {
                "std140" => packing = Packing::Std140,
                word @ ("row_major" | "offset" | "align") => {
                    let error = Error::new(
                        code::UNSUPPORTED_GLSL,
                        key.at,
                        format!("`{word}` is not available in a storage block"),
                    );
                    self.report(error.note("only shaders see the storage, so leave it out in all of them"));
                }
                _ => {}
            }
        }
        packing
    }

    pub(super) fn qualify_image(&mut self, id: VariableId, qualifiers: &Qualifiers) {
        if qualifiers.is_readonly {
            self.read_only_images.push(id);
        }
        let is_format =
            |word: &&str| word.starts_with('r') && word.contains(|letter: char| letter.is_ascii_digit());
        let format = qualifiers.layout.iter().map(|(key, _)| self.text(key.symbol)).find(is_format);
        self.module[id].format = format.map(Into::into);
    }

    /// Reads `local_size_*` from a standalone `layout(...)`. Other standalone layout qualifiers are ignored.
    pub(super) fn workgroup_size(&mut self, qualifiers: &Qualifiers) {
        let mut size = [1; 3];
        let mut place = None::<TokenRange>;
        for (key, value) in &qualifiers.layout {
            let axis = SIZE_KEYS.iter().position(|known| *known == self.text(key.symbol));
            let Some((axis, value)) = axis.zip(value.as_ref()) else { continue };
            size[axis] = self.constant_integer(value, "the size of a workgroup").unwrap_or(1);
            place = Some(place.unwrap_or(key.at).to(value.at));
        }
        let Some(at) = place else { return };
        let invocations = size.iter().fold(1, |product: i64, &side| product.saturating_mul(side));
        let stated = size.map(|side| side.clamp(1, MAX_INVOCATIONS) as u32);
        if size.iter().any(|&side| side < 1) {
            self.error(code::INVALID_WORKGROUP_SIZE, at, "each side of a workgroup must be at least 1");
        } else if invocations > MAX_INVOCATIONS {
            let message =
                format!("a workgroup of {invocations} invocations is past the limit of {MAX_INVOCATIONS}");
            self.report(
                Error::new(code::LIMIT_EXCEEDED, at, message)
                    .note("64 or 256 suit most adapters; dispatch more workgroups instead"),
            );
        } else if self.module.workgroup_size.is_some_and(|earlier| earlier != stated) {
            self.error(code::INVALID_WORKGROUP_SIZE, at, "the workgroup already has another size");
        }
        self.module.workgroup_size = Some(stated);
    }

    pub(super) fn workgroup_size_value(&mut self, at: TokenRange) -> Expr {
        let ty = Type::Vector(Scalar::Uint, 3);
        match self.module.workgroup_size {
            Some(size) => Expr::constant(size.map(Value::Uint), ty, at),
            None if self.stage != Stage::Compute => Expr::filled(&ty, 1, at),
            None => self.error(
                code::INVALID_WORKGROUP_SIZE,
                at,
                "`gl_WorkGroupSize` is used before `layout(local_size_x = ...) in;`",
            ),
        }
    }

    /// Reports an error and returns false if `function` may not write to its first argument, `target`.
    pub(super) fn require_changeable(&mut self, function: BuiltIn, target: &Expr) -> bool {
        let root = target.root();
        let name = function.name();
        let error = if function.memory_access() == Some(MemoryAccess::Atomic) {
            let is_shared = |id: VariableId| {
                self.module[id].role.is_memory() || matches!(self.module[id].role, Role::External)
            };
            (!root.is_some_and(is_shared))
                .then(|| format!("`{name}` works only on a member of a storage block or a `shared` variable"))
        } else {
            root.filter(|id| self.read_only_images.contains(id))
                .map(|id| format!("`{}` is `readonly`, so `{name}` cannot change it", self.module[id].name))
        };
        let is_valid = error.is_none();
        self.errors.extend(error.map(|message| Error::new(code::NOT_WRITABLE, target.at, message)));
        is_valid
    }
}
