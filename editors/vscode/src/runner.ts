// Runs the program for a command, and copies what it prints to an output channel.
//
// VS Code's tasks and terminals are not used, since they expand `${...}` in arguments, and so in file names.

import { type ChildProcess, spawn } from "node:child_process";

import * as vscode from "vscode";

import { configuredProgram } from "./settings";

export class Runner {
  readonly output: vscode.OutputChannel;
  private child: ChildProcess | undefined;

  constructor(name: string) {
    this.output = vscode.window.createOutputChannel(name);
  }

  /** Replaces the previous run, and resolves when the program ends. A failure brings up the output. */
  async run(args: string[]): Promise<void> {
    const program = configuredProgram();
    this.child?.kill();
    this.output.clear();
    const child = spawn(program.path, args, { cwd: program.folder, stdio: ["ignore", "pipe", "pipe"] });
    this.child = child;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (!child.killed) this.output.append(text);
      });
    }
    await new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
    if (child.killed || child.exitCode === 0) return;
    this.output.appendLine(`grimoire ended with ${child.signalCode ?? `status ${child.exitCode}`}`);
    this.output.show(true);
  }

  dispose(): void {
    this.child?.kill();
    this.output.dispose();
  }
}
