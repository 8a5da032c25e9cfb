//! Completion of names and members, and signature help for the call at the cursor.

use std::collections::HashSet;

use grimoire_glsl::ide::{Call, Declaration, DeclarationKind};
use grimoire_glsl::low_level::{all_summaries, summaries};
use serde_json::{Value, json};

use super::hover::{CommentCache, explanation};
use super::protocol::markdown;
use super::{Query, Reply};

const TYPES: &str = "void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 \
    sampler2D sampler3D samplerCube usampler2D image2D iimage2D uimage2D";
const KEYWORDS: &str = "if else for while do switch case default break continue return discard struct const in out inout uniform layout flat buffer shared true false";
const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif include pragma version error";

/// LSP's `CompletionItemKind`.
#[derive(Clone, Copy)]
enum ItemKind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Keyword = 14,
    Constant = 21,
    Struct = 22,
}

/// Completion items. The first item under each name wins, and the editor keeps the items in order.
#[derive(Default)]
struct CompletionList {
    names: HashSet<String>,
    list: Vec<Value>,
}

impl CompletionList {
    fn add(&mut self, name: &str, kind: ItemKind, detail: &str, documentation: String) {
        if !self.names.insert(name.into()) {
            return;
        }
        let mut item = json!({ "label": name, "kind": kind as u8, "detail": detail, "sortText": format!("{:05}", self.list.len()) });
        if !documentation.is_empty() {
            item["documentation"] = markdown(documentation);
        }
        self.list.push(item);
    }

    fn add_words(&mut self, words: &str, kind: ItemKind) {
        for word in words.split_whitespace() {
            self.add(word, kind, "", String::new());
        }
    }
}

fn kind_of(declaration: &Declaration) -> ItemKind {
    match declaration.kind {
        DeclarationKind::Macro if declaration.parameters.is_some() => ItemKind::Function,
        DeclarationKind::Function => ItemKind::Function,
        DeclarationKind::Field => ItemKind::Field,
        DeclarationKind::Variable | DeclarationKind::Interface | DeclarationKind::MacroParameter => {
            ItemKind::Variable
        }
        DeclarationKind::Constant | DeclarationKind::Macro => ItemKind::Constant,
        DeclarationKind::Struct => ItemKind::Struct,
    }
}

pub fn completions(Query { cursor, symbol_index, sources, .. }: Query) -> Reply {
    let mut items = CompletionList::default();
    if cursor.is_in_comment || cursor.is_in_number() {
        return Ok(items.list.into());
    }
    if cursor.follows_hash() {
        items.add_words(DIRECTIVES, ItemKind::Keyword);
    } else if cursor.follows_dot() {
        for member in symbol_index.members_at(&cursor, sources) {
            items.add(&member.name, ItemKind::Field, &member.detail, String::new());
        }
    } else {
        let mut comments = CommentCache::default();
        for declaration in
            symbol_index.names_in_scope(&cursor).into_iter().map(|id| &symbol_index.declarations[id])
        {
            items.add(
                &declaration.name,
                kind_of(declaration),
                &declaration.detail,
                explanation(declaration, symbol_index, sources, &mut comments),
            );
        }
        let stage = symbol_index.stage_at(&cursor);
        for summary in
            all_summaries().iter().filter(|summary| stage.is_none_or(|stage| summary.exists_in(stage)))
        {
            let kind = if summary.is_function() { ItemKind::Function } else { ItemKind::Variable };
            items.add(summary.name, kind, &summary.detail, summary.text.into());
        }
        items.add_words(TYPES, ItemKind::Struct);
        items.add_words(KEYWORDS, ItemKind::Keyword);
    }
    Ok(items.list.into())
}

/// An overload of a function, a macro or a constructor.
struct Overload {
    head: String,
    parameters: Vec<String>,
    documentation: String,
}

impl Overload {
    /// Parameters are identified by their offsets in the label, since one parameter's text may be part of another's.
    fn to_json(&self) -> Value {
        let mut label = format!("{}(", self.head);
        let mut parameters = Vec::new();
        for (position, parameter) in self.parameters.iter().enumerate() {
            label += if position == 0 { "" } else { ", " };
            parameters.push(json!({ "label": [label.len(), label.len() + parameter.len()] }));
            label += parameter;
        }
        json!({ "label": label + ")", "parameters": parameters, "documentation": markdown(self.documentation.clone()) })
    }
}

/// Returns `None` unless `name` is a vector type.
fn vector_constructor(name: &str) -> Option<Overload> {
    let width: usize = name.trim_start_matches(['i', 'u', 'b']).strip_prefix("vec")?.parse().ok()?;
    let parameters = ["x", "y", "z", "w"].get(..width)?.iter().map(|&lane| lane.into()).collect();
    let documentation = "One number fills every component, and a vector gives as many as it has.".into();
    Some(Overload { head: name.into(), parameters, documentation })
}

pub fn signature_help(Query { cursor, symbol_index, sources, .. }: Query) -> Reply {
    let Some(Call { name, argument }) = cursor.open_call() else { return Ok(Value::Null) };
    let name = sources.snippet(name);
    let mut overloads = Vec::new();

    for declaration in
        symbol_index.names_in_scope(&cursor).into_iter().rev().map(|id| &symbol_index.declarations[id])
    {
        if declaration.name != name {
            continue;
        }
        let Some(parameters) = declaration.parameters.clone() else { continue };
        let with_result = if declaration.kind == DeclarationKind::Function {
            declaration.detail.split('(').next()
        } else {
            None
        };
        let documentation = explanation(declaration, symbol_index, sources, &mut CommentCache::default());
        overloads.push(Overload { head: with_result.unwrap_or(name).into(), parameters, documentation });
    }
    for summary in summaries(name).filter(|summary| summary.is_function()) {
        let parameters = summary.parameters.iter().map(|&parameter| parameter.into()).collect();
        overloads.push(Overload { head: name.into(), parameters, documentation: summary.text.into() });
    }
    overloads.extend(vector_constructor(name));
    if overloads.is_empty() {
        return Ok(Value::Null);
    }
    let active = overloads.iter().position(|overload| overload.parameters.len() > argument).unwrap_or(0);
    let signatures: Vec<_> = overloads.iter().map(Overload::to_json).collect();
    Ok(json!({ "signatures": signatures, "activeSignature": active, "activeParameter": argument }))
}
