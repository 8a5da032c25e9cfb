// The entry point, which connects VS Code's events and commands to the other files.

import * as vscode from "vscode";

import { play, probe } from "./commands";
import { assignLanguage } from "./languages";
import { reportError } from "./report";
import { Runner } from "./runner";
import { publishSchema } from "./schema";
import { isServed, Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  publishSchema(context.extension);

  const server = new Server();
  running = server;
  const player = new Runner("grimoire play");
  const prober = new Runner("grimoire probe");

  function notice(document: vscode.TextDocument): void {
    assignLanguage(document).catch(reportError);
    if (isServed(document)) server.start();
  }

  function restartIfAffected(change: vscode.ConfigurationChangeEvent): void {
    if (change.affectsConfiguration("grimoire.path") || change.affectsConfiguration("grimoire.arguments")) {
      server.restart();
    }
  }

  context.subscriptions.push(
    player,
    prober,
    vscode.commands.registerCommand("grimoire.play", (file?: unknown) => play(server, player, file).catch(reportError)),
    vscode.commands.registerCommand("grimoire.probe", () => probe(server, prober).catch(reportError)),
    vscode.commands.registerCommand("grimoire.restart", () => server.restart()),
    vscode.workspace.onDidOpenTextDocument(notice),
    vscode.workspace.onDidSaveTextDocument(notice),
    vscode.workspace.onDidChangeConfiguration(restartIfAffected),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  vscode.workspace.textDocuments.forEach(notice);
}

export async function deactivate(): Promise<void> {
  await running?.dispose();
}
