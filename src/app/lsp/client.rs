//! What the editor has said that it understands. Whatever it has not named is sent in the protocol's plainest form.

use gen_lsp_types::{ClientCapabilities, CompletionItemKind, MarkupKind, SymbolKind};

#[derive(Default)]
pub struct Client {
    pub watches_files: bool,
    pub takes_related_information: bool,
    pub takes_code_actions: bool,
    pub prepares_renames: bool,
    pub nests_symbols: bool,
    pub takes_label_offsets: bool,
    pub has_markdown_in_hovers: bool,
    pub has_markdown_in_completions: bool,
    pub has_markdown_in_signatures: bool,
    /// Whether the editor knows the kinds that the protocol's first version lacked, such as a struct.
    pub has_new_completion_kinds: bool,
    pub has_new_symbol_kinds: bool,
    pub has_new_workspace_symbol_kinds: bool,
}

fn is_set(flag: Option<bool>) -> bool {
    flag == Some(true)
}

/// The formats are in the order of the editor's preference.
fn prefers_markdown(formats: Option<Vec<MarkupKind>>) -> bool {
    formats.is_some_and(|formats| formats.first() == Some(&MarkupKind::Markdown))
}

impl Client {
    pub fn new(capabilities: ClientCapabilities) -> Self {
        let workspace = capabilities.workspace.unwrap_or_default();
        let document = capabilities.text_document.unwrap_or_default();
        let completion = document.completion.unwrap_or_default();
        let signature =
            document.signature_help.and_then(|help| help.signature_information).unwrap_or_default();
        let symbols = document.document_symbol.unwrap_or_default();
        let diagnostics = document.publish_diagnostics.unwrap_or_default().diagnostics_capabilities;
        let has_struct = |kinds: Option<gen_lsp_types::ClientSymbolKindOptions>| {
            kinds.and_then(|kinds| kinds.value_set).is_some_and(|kinds| kinds.contains(&SymbolKind::Struct))
        };
        let completion_kinds = completion.completion_item_kind.and_then(|kinds| kinds.value_set);
        Self {
            watches_files: is_set(
                workspace.did_change_watched_files.and_then(|files| files.dynamic_registration),
            ),
            takes_related_information: is_set(diagnostics.related_information),
            takes_code_actions: document
                .code_action
                .is_some_and(|action| action.code_action_literal_support.is_some()),
            prepares_renames: is_set(document.rename.and_then(|rename| rename.prepare_support)),
            nests_symbols: is_set(symbols.hierarchical_document_symbol_support),
            takes_label_offsets: is_set(
                signature.parameter_information.and_then(|each| each.label_offset_support),
            ),
            has_markdown_in_hovers: prefers_markdown(document.hover.and_then(|hover| hover.content_format)),
            has_markdown_in_completions: prefers_markdown(
                completion.completion_item.and_then(|item| item.documentation_format),
            ),
            has_markdown_in_signatures: prefers_markdown(signature.documentation_format),
            has_new_completion_kinds: completion_kinds
                .is_some_and(|kinds| kinds.contains(&CompletionItemKind::Struct)),
            has_new_symbol_kinds: has_struct(symbols.symbol_kind),
            has_new_workspace_symbol_kinds: has_struct(
                workspace.symbol.and_then(|symbol| symbol.symbol_kind),
            ),
        }
    }
}
