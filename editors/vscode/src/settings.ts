// Reads the settings. In an untrusted workspace, VS Code hides the workspace's own values of every setting that the
// manifest lists under `restrictedConfigurations`.

import os from "node:os";

import * as vscode from "vscode";

import { findProgram } from "./program";

export interface Program {
  path: string;
  /** The working folder. The server and the commands share it, so that a relative `-I` means the same to each. */
  folder: string;
}

export function firstFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file")?.uri.fsPath;
}

export function configuredProgram(): Program {
  const folder = firstFolder();
  const setting = vscode.workspace.getConfiguration("grimoire").get("path");
  const name = typeof setting === "string" && setting !== "" ? setting : "grimoire";
  return {
    path: findProgram(name, vscode.workspace.isTrusted ? folder : undefined, process.env.PATH ?? ""),
    folder: folder ?? os.homedir(),
  };
}

export function configuredOptions(key: "arguments" | "playArguments" | "probeArguments"): string[] {
  const value = vscode.workspace.getConfiguration("grimoire").get(key);
  if (Array.isArray(value) && value.every((word) => typeof word === "string")) return [...value];
  throw new Error(`The setting "grimoire.${key}" must be a list of strings.`);
}
