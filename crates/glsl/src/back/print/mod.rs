//! Prints a lowered stage as Vulkan GLSL. Every name gets a numeric suffix, so no name can clash or be a reserved word.

macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{ _ = write!($printer.text, $($format)*); }};
}

mod expression;

use std::fmt::Write;

use foldhash::HashMap;

use super::atomics;
use crate::front::token::TokenRange;
use crate::interface::{Interpolation, InterpolationMode, InterpolationSampling, Stage};
use crate::ir::tree::{Direction, Expr, FunctionId, Module, Role, Stmt, VariableId};
use crate::ir::types::Type;
use crate::lower::stored_type;

/// The variables that a stage shares with the pipeline.
#[derive(Clone, Default)]
pub struct Externals {
    pub inputs: Vec<LocatedVariable>,
    pub outputs: Vec<LocatedVariable>,
    pub block_binding: u32,
    pub block_members: Vec<VariableId>,
    /// Each texture with its binding. The texture's sampler has the next binding.
    pub textures: Vec<(VariableId, u32)>,
    pub storage: Vec<StorageArray>,
    /// The word arrays of `shared` variables.
    pub shared: Vec<VariableId>,
}

/// An input or an output of the pipeline.
#[derive(Clone, Copy)]
pub struct LocatedVariable {
    pub id: VariableId,
    pub location: u32,
    pub interpolation: Option<Interpolation>,
}

#[derive(Clone, Copy)]
pub struct StorageArray {
    pub id: VariableId,
    pub binding: u32,
    pub is_written: bool,
}

pub struct Printed {
    pub text: String,
    /// Each statement's byte offset in `text`, with the source tokens that it came from.
    origins: Vec<(usize, TokenRange)>,
}

impl Printed {
    pub fn origin(&self, offset: usize) -> Option<TokenRange> {
        self.origins.iter().take_while(|(start, _)| *start <= offset).last().map(|(_, at)| *at)
    }
}

pub fn print(module: &Module, stage: Stage, entry: FunctionId, externals: &Externals) -> Printed {
    let mut printer = Printer {
        module,
        stage,
        entry,
        head: "#version 450\n".into(),
        struct_names: HashMap::default(),
        text: String::new(),
        origins: Vec::new(),
    };
    printer.externals(externals);
    printer.memory(externals);
    printer.atomics(entry);
    printer.globals();
    for id in module.callees_first(entry) {
        printer.function(id);
    }
    let origins = printer.origins.iter().map(|(start, at)| (start + printer.head.len(), *at)).collect();
    Printed { text: printer.head + &printer.text, origins }
}

struct Printer<'a> {
    module: &'a Module,
    stage: Stage,
    entry: FunctionId,
    /// The start of the output, where each struct is declared when it is first used.
    head: String,
    struct_names: HashMap<Type, String>,
    text: String,
    origins: Vec<(usize, TokenRange)>,
}

impl Printer<'_> {
    fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Struct(definition) => self.struct_names.get(ty).cloned().unwrap_or_else(|| {
                let field = |(n, field): (usize, &crate::ir::types::Field)| {
                    format!(
                        " {} {}_{n};",
                        self.type_name(stored_type(&field.ty).as_ref().unwrap_or(&field.ty)),
                        field.name
                    )
                };
                let fields: String = definition.fields.iter().enumerate().map(field).collect();
                let name = format!("{}_s{}", definition.name, self.struct_names.len());
                self.head += &format!("struct {name} {{{fields} }};\n");
                self.struct_names.insert(ty.clone(), name.clone());
                name
            }),
            // naga reads the lengths of nested arrays from the inside out.
            Type::Array(element, length) => format!("{}[{length}]", self.type_name(element)),
            _ => ty.to_string(),
        }
    }

    fn ty(&mut self, ty: &Type) {
        if ty.is_aggregate() {
            let name = self.type_name(ty);
            self.text += &name;
        } else {
            put!(self, "{ty}");
        }
    }

    fn variable(&mut self, id: VariableId) {
        let variable = &self.module[id];
        self.text.extend(variable.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }));
        if !(matches!(variable.role, Role::External) && variable.name.starts_with("gl_")) {
            put!(self, "_{}", id.0);
        }
    }

    fn declaration(&mut self, before: &str, id: VariableId, after: &str) {
        self.text += before;
        self.ty(&self.module[id].ty);
        self.text += " ";
        self.variable(id);
        self.text += after;
    }

    fn externals(&mut self, externals: &Externals) {
        for (direction, list) in [("in", &externals.inputs), ("out", &externals.outputs)] {
            for LocatedVariable { id, location, interpolation } in list {
                let Interpolation { mode, sampling } = interpolation.unwrap_or_default();
                let mode = match mode {
                    InterpolationMode::Flat => "flat ",
                    InterpolationMode::Linear => "noperspective ",
                    InterpolationMode::Perspective => "",
                };
                let sampling = if sampling == InterpolationSampling::Centre { "" } else { "centroid " };
                self.declaration(
                    &format!("layout(location = {location}) {mode}{sampling}{direction} "),
                    *id,
                    ";\n",
                );
            }
        }
        if !externals.block_members.is_empty() {
            put!(self, "layout(std140, binding = {}) uniform Uniforms {{\n", externals.block_binding);
            for &id in &externals.block_members {
                self.declaration("    ", id, ";\n");
            }
            self.text += "};\n";
        }
        for (id, binding) in &externals.textures {
            let texture_type = self.module[*id].ty.to_string().replace("sampler", "texture");
            for (binding, ty, suffix) in [(*binding, &*texture_type, ""), (binding + 1, "sampler", "s")] {
                put!(self, "layout(binding = {binding}) uniform {ty} ");
                self.variable(*id);
                put!(self, "{suffix};\n");
            }
        }
    }

    fn memory(&mut self, externals: &Externals) {
        if self.stage == Stage::Compute
            && let Some([x, y, z]) = self.module.workgroup_size
        {
            put!(self, "layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;\n");
        }
        for &StorageArray { id, binding, is_written } in &externals.storage {
            let access = if is_written { "" } else { "readonly " };
            put!(self, "layout(std430, binding = {binding}) {access}buffer Storage{binding} {{ uint ");
            self.variable(id);
            self.text += "[]; };\n";
        }
        for &id in &externals.shared {
            self.declaration("shared ", id, ";\n");
        }
    }

    fn atomics(&mut self, entry: FunctionId) {
        for (function, array) in atomics::used(self.module, entry) {
            let start = self.text.len();
            self.variable(array);
            let array_name = self.text.split_off(start);
            self.text += &atomics::placeholder(function, array, &array_name);
        }
    }

    fn globals(&mut self) {
        for id in self.module.variables_used(self.entry) {
            if !matches!(self.module[id].role, Role::External) {
                self.declaration("", id, "");
                if let Some(value) = &self.module[id].initialiser {
                    self.text += " = ";
                    self.expr(value);
                }
                self.text += ";\n";
            }
        }
    }

    fn function_name(&mut self, id: FunctionId) {
        if id == self.entry { self.text += "main" } else { put!(self, "{}_f{}", self.module[id].name, id.0) }
    }

    fn function(&mut self, id: FunctionId) {
        let function = &self.module[id];
        self.text += "\n";
        self.origins.push((self.text.len(), function.at));
        self.ty(&function.result);
        self.text += " ";
        self.function_name(id);
        self.list(&function.parameters, |this, &(id, direction)| {
            this.declaration(if direction == Direction::In { "" } else { "inout " }, id, "");
        });
        self.text += " {\n";
        for &id in &function.locals {
            self.declaration("    ", id, ";\n");
        }
        self.block(&function.body, 1);
        self.text += "}\n";
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, item: impl FnMut(&mut Self, T)) {
        self.text += "(";
        self.separated(items, item);
        self.text += ")";
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        for (n, each) in items.into_iter().enumerate() {
            self.text += if n > 0 { ", " } else { "" };
            item(self, each);
        }
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.text.extend(std::iter::repeat_n("    ", depth.min(16)));
        self.text += text;
    }

    fn block(&mut self, block: &[Stmt], depth: usize) {
        let reachable = block.iter().position(Stmt::is_jump).map_or(block.len(), |jump| jump + 1);
        for statement in block[..reachable].iter() {
            self.statement(statement, depth);
        }
    }

    fn around(&mut self, depth: usize, before: &str, expr: &Expr, after: &str) {
        self.line(depth, before);
        self.origins.push((self.text.len(), expr.at));
        self.expr(expr);
        self.text += after;
    }

    fn statement(&mut self, statement: &Stmt, depth: usize) {
        match statement {
            Stmt::Declare(..) => return,
            Stmt::Eval(expr) => return self.around(depth, "", expr, ";\n"),
            Stmt::Return(Some(value)) => return self.around(depth, "return ", value, ";\n"),
            Stmt::Return(None) => return self.line(depth, "return;\n"),
            Stmt::Break => return self.line(depth, "break;\n"),
            Stmt::Continue => return self.line(depth, "continue;\n"),
            Stmt::Discard(_) => return self.line(depth, "discard;\n"),
            Stmt::If(condition, accept, reject) => {
                self.around(depth, "if (", condition, ") {\n");
                self.block(accept, depth + 1);
                if !reject.is_empty() {
                    self.line(depth, "} else {\n");
                    self.block(reject, depth + 1);
                }
            }
            Stmt::Loop { body, step, .. } => {
                self.line(depth, "for (;; ");
                self.separated(step.iter().filter_map(Stmt::expr), Self::expr);
                self.text += ") {\n";
                self.block(body, depth + 1);
            }
            Stmt::Switch(selector, cases) => {
                self.around(depth, "switch (", selector, ") {\n");
                for case in cases {
                    for label in &case.labels {
                        self.line(depth, if label.is_some() { "case " } else { "default" });
                        for &value in label.iter() {
                            self.literal(value);
                        }
                        self.text += ":\n";
                    }
                    self.block(&case.body, depth + 1);
                }
                if !cases.is_empty() {
                    self.line(depth + 1, "break;\n");
                }
            }
        }
        self.line(depth, "}\n");
    }
}
