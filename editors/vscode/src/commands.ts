// The commands Play Scene and Probe Line.

import * as vscode from "vscode";

import { locationOption, playArguments, probeArguments, shortPath } from "./arguments";
import type { Runner } from "./runner";
import { isServed, type Server } from "./server";
import { configuredOptions, firstFolder } from "./settings";

/** The middle of the screen that `grimoire probe` draws by default. */
const MIDDLE_PIXEL = "384,216";
let lastLocation = MIDDLE_PIXEL;

/** Plays the scene of the active editor, or of `file`, which the button in an editor's title passes. */
export async function play(server: Server, runner: Runner, file: unknown): Promise<void> {
  requireTrust();
  const document =
    file instanceof vscode.Uri
      ? await vscode.workspace.openTextDocument(file)
      : vscode.window.activeTextEditor?.document;
  if (!document || !isServed(document)) throw new Error("To play a scene, open its grim.toml or a saved shader.");
  await saveAll();
  const options = [...configuredOptions("arguments"), ...configuredOptions("playArguments")];
  const scene = shortPath(await server.sceneOf(document), firstFolder());
  await runner.run(playArguments(options, scene));
}

export async function probe(server: Server, runner: Runner): Promise<void> {
  requireTrust();
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "glsl" || !isServed(editor.document)) {
    throw new Error("To probe a line, put the cursor in a saved shader.");
  }
  const location = await askForLocation();
  if (location === undefined) return;
  await saveAll();
  const scene = shortPath(await server.sceneOf(editor.document), firstFolder());
  const file = shortPath(editor.document.uri.fsPath, firstFolder());
  // The line is read after saving, since a formatter may move it.
  const watch = { file, line: editor.selection.active.line + 1, location };
  const options = [...configuredOptions("arguments"), ...configuredOptions("probeArguments")];
  const args = probeArguments(options, scene, watch);
  runner.output.show(true);
  const progress = { location: vscode.ProgressLocation.Window, title: `Probing line ${watch.line}` };
  await vscode.window.withProgress(progress, () => runner.run(args));
}

/** The manifest's `enablement` only greys out menus: another extension can still call a command. */
function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw new Error("grimoire plays and probes only in a workspace that you trust.");
}

/** Saves every file, as VS Code does before a task, since a scene can include any of them. */
async function saveAll(): Promise<void> {
  if (!(await vscode.workspace.saveAll())) throw new Error("grimoire did not run, since a file could not be saved.");
}

async function askForLocation(): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: "Probe Line",
    prompt: 'A pixel as X,Y from the lower left, or "vertex N", or "sample N"',
    value: lastLocation,
    validateInput: (text) => (locationOption(text) ? undefined : `Type ${MIDDLE_PIXEL} or "vertex 0" or "sample 0".`),
  });
  if (typed === undefined) return undefined;
  lastLocation = typed;
  return locationOption(typed);
}
