//! Completion of names and members, and signature help for the call at the cursor.

use std::collections::HashSet;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind as ItemKind, CompletionResponse, ParameterInformation, SignatureHelp,
    SignatureInformation,
};
use grimoire_glsl::ide::{Call, Declaration, DeclarationKind};
use grimoire_glsl::low_level::{all_summaries, summaries};

use super::client::Client;
use super::hover::{CommentCache, explanation};
use super::protocol::documentation;
use super::workspace::Query;

const TYPES: &str = "void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 \
    sampler2D sampler3D samplerCube usampler2D image2D iimage2D uimage2D";
const KEYWORDS: &str = "if else for while do switch case default break continue return discard struct const in out inout uniform layout flat buffer shared true false";
const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif include pragma version error";

/// Completion items. The first item under each name wins, and the editor keeps the items in order.
struct CompletionList<'a> {
    client: &'a Client,
    names: HashSet<String>,
    list: Vec<CompletionItem>,
}

impl CompletionList<'_> {
    fn add(&mut self, name: &str, kind: ItemKind, detail: &str, text: String) {
        if !self.names.insert(name.into()) {
            return;
        }
        let kind = match kind {
            ItemKind::Constant if !self.client.has_new_completion_kinds => ItemKind::Value,
            ItemKind::Struct if !self.client.has_new_completion_kinds => ItemKind::Class,
            _ => kind,
        };
        self.list.push(CompletionItem {
            label: name.into(),
            kind: Some(kind),
            detail: Some(detail.into()),
            sort_text: Some(format!("{:05}", self.list.len())),
            documentation: documentation(text, self.client.has_markdown_in_completions),
            ..Default::default()
        });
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

pub fn completions(Query { cursor, symbol_index, sources, client, .. }: Query) -> CompletionResponse {
    let mut items = CompletionList { client, names: HashSet::new(), list: Vec::new() };
    if cursor.is_in_comment || cursor.is_in_number() {
        return items.list.into();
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
    items.list.into()
}

/// An overload of a function, a macro or a constructor.
struct Overload {
    head: String,
    parameters: Vec<String>,
    documentation: String,
}

impl Overload {
    /// Parameters are identified by their offsets in the label if the editor allows that, since one parameter's text may be
    /// part of another's.
    fn to_signature(&self, client: &Client) -> SignatureInformation {
        let mut label = format!("{}(", self.head);
        let mut parameters = Vec::new();
        for (position, parameter) in self.parameters.iter().enumerate() {
            label += if position == 0 { "" } else { ", " };
            let offsets = (label.len() as u32, (label.len() + parameter.len()) as u32);
            let own = if client.takes_label_offsets { offsets.into() } else { parameter.clone().into() };
            parameters.push(ParameterInformation { label: own, documentation: None });
            label += parameter;
        }
        SignatureInformation {
            label: label + ")",
            parameters: Some(parameters),
            documentation: documentation(self.documentation.clone(), client.has_markdown_in_signatures),
            active_parameter: None,
        }
    }
}

/// Returns `None` unless `name` is a vector type.
fn vector_constructor(name: &str) -> Option<Overload> {
    let width: usize = name.trim_start_matches(['i', 'u', 'b']).strip_prefix("vec")?.parse().ok()?;
    let parameters = ["x", "y", "z", "w"].get(..width)?.iter().map(|&lane| lane.into()).collect();
    let documentation = "One number fills every component, and a vector gives as many as it has.".into();
    Some(Overload { head: name.into(), parameters, documentation })
}

pub fn signature_help(Query { cursor, symbol_index, sources, client, .. }: Query) -> Option<SignatureHelp> {
    let Call { name, argument } = cursor.open_call()?;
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
        return None;
    }
    let active = overloads.iter().position(|overload| overload.parameters.len() > argument).unwrap_or(0);
    Some(SignatureHelp {
        signatures: overloads.iter().map(|overload| overload.to_signature(client)).collect(),
        active_signature: Some(active as u32),
        active_parameter: Some((argument as u32).into()),
    })
}
