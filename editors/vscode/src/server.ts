// Runs the language server.

import { setImmediate } from "node:timers/promises";

import * as vscode from "vscode";
import { CloseAction, ErrorAction, type ErrorHandler, LanguageClient, RequestType } from "vscode-languageclient/node";

import { serverArguments } from "./arguments";
import { reportError } from "./report";
import { configuredOptions, configuredProgram } from "./settings";

const SERVED = [
  { scheme: "file", language: "glsl" },
  { scheme: "file", pattern: "**/grim.toml" },
];

/** Asks which scene a document belongs to. */
const SCENE = new RequestType<{ uri: string }, { uri: string } | null, void>("grimoire/scene");

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SERVED, document) > 0;
}

export class Server {
  private readonly log = vscode.window.createOutputChannel("grimoire", { log: true });
  /** The latest start, which may have failed. Undefined until a document needs the server. */
  private client: Promise<LanguageClient> | undefined;

  /** Starts the server once. A start that failed is not repeated, so that its error is not shown for every file. */
  start(): void {
    if (this.client === undefined) this.launch().catch(reportError);
  }

  restart(): void {
    if (this.client !== undefined) this.launch().catch(reportError);
  }

  /** The path of the scene that the document belongs to. */
  async sceneOf(document: vscode.TextDocument): Promise<string> {
    let client = await this.client?.catch(() => undefined);
    if (!client?.isRunning()) client = await this.launch();
    const scene = await client.sendRequest(SCENE, { uri: client.code2ProtocolConverter.asUri(document.uri) });
    if (scene === null) throw new Error("grimoire found no scene for this file.");
    return client.protocol2CodeConverter.asUri(scene.uri).fsPath;
  }

  async dispose(): Promise<void> {
    await this.stop();
    this.log.dispose();
  }

  /** Each launch waits for the one before it and stops that server, so two servers never run at once. */
  private launch(): Promise<LanguageClient> {
    this.client = this.stop().then(() => startClient(this.log));
    return this.client;
  }

  private async stop(): Promise<void> {
    const client = await this.client?.catch(() => undefined);
    // The client shows an error for a request that it is still sending when it is stopped.
    await setImmediate();
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }
}

async function startClient(outputChannel: vscode.LogOutputChannel): Promise<LanguageClient> {
  const program = configuredProgram();
  const args = serverArguments(configuredOptions("arguments"), vscode.workspace.isTrusted);
  // A server that crashes is restarted, but a server that refuses its options would only refuse them again.
  let onCrash: ErrorHandler | undefined;
  const errorHandler: ErrorHandler = {
    error: (...details) => onCrash?.error(...details) ?? { action: ErrorAction.Continue, handled: true },
    closed: () => onCrash?.closed() ?? { action: CloseAction.DoNotRestart, handled: true },
  };
  const client = new LanguageClient(
    "grimoire",
    "grimoire",
    { command: program.path, args, options: { cwd: program.folder } },
    { documentSelector: SERVED, outputChannel, errorHandler, initializationFailedHandler: () => false },
  );
  try {
    await client.start();
    onCrash = client.createDefaultErrorHandler();
    return client;
  } catch (cause) {
    outputChannel.show(true);
    throw new Error('The language server did not start. Check the settings "grimoire.path" and "grimoire.arguments".', {
      cause,
    });
  }
}
