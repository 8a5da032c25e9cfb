// Chooses the language of the files that the manifest cannot claim.
//
// A claim on `.cs` would take every C# file, and VS Code tries `firstLine` only if no language claims the extension.
// Likewise, a claim on `grim.toml` would take that file from a TOML extension.

import path from "node:path";

import * as vscode from "vscode";

import { looksLikeGlsl } from "./detect";

/** The shader extensions that VS Code gives to another language, and that language. */
const SHARED_EXTENSIONS = new Map([
  [".cs", "csharp"],
  [".fs", "fsharp"],
  [".vsh", "hlsl"],
]);

/** A document's language is changed only once, so that the user can change it back. */
const assigned = new WeakSet<vscode.TextDocument>();

export async function assignLanguage(document: vscode.TextDocument): Promise<void> {
  if (assigned.has(document)) return;
  const language = betterLanguage(document);
  if (language === undefined || isAssociatedByUser(document)) return;
  assigned.add(document);
  await vscode.languages.setTextDocumentLanguage(document, language);
}

function betterLanguage(document: vscode.TextDocument): string | undefined {
  const { base, ext } = path.posix.parse(document.uri.path);
  if (base === "grim.toml" && document.languageId === "plaintext") return "grimoire-scene";
  const isShared = SHARED_EXTENSIONS.get(ext.toLowerCase()) === document.languageId;
  return isShared && looksLikeGlsl(document.getText()) ? "glsl" : undefined;
}

function isAssociatedByUser(document: vscode.TextDocument): boolean {
  const associations = vscode.workspace.getConfiguration("files").get<object>("associations", {});
  const patterns = Object.keys(associations).map((glob) => (glob.includes("/") ? glob : `**/${glob}`));
  return patterns.some((pattern) => vscode.languages.match({ pattern }, document) > 0);
}
