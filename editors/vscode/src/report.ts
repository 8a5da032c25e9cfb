// Shows errors to the user.

import * as vscode from "vscode";

import { MissingProgram } from "./program";

export function reportError(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  const buttons = error instanceof MissingProgram ? ["Open Setting"] : [];
  void vscode.window.showErrorMessage(message, ...buttons).then(async (button) => {
    if (button !== undefined) await vscode.commands.executeCommand("workbench.action.openSettings", "grimoire.path");
  });
}
