// Hands the schema of grim.toml to the TOML extensions.

import { pathToFileURL } from "node:url";

import * as vscode from "vscode";

interface Manifest {
  contributes: { tomlValidation: { url: string }[] };
}

/**
 * Makes the manifest's schema addresses absolute, in memory.
 *
 * Even Better TOML and Tombi read `tomlValidation` from every manifest once their own servers have started, and ignore
 * a relative address. The manifest on disk cannot know where it is installed, so call this first on activation.
 * The manifest activates on `*` for the same reason: with any later event, Tombi can read the address too early.
 */
export function publishSchema(extension: vscode.Extension<unknown>): void {
  const manifest = extension.packageJSON as Manifest;
  for (const rule of manifest.contributes.tomlValidation) {
    rule.url = new URL(rule.url, pathToFileURL(`${extension.extensionPath}/`)).href;
  }
}
