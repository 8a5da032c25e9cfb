// The program's argument lists. `options` are the user's, from the settings.

import path from "node:path";

/** A file's path from the working folder if the file is inside, since the program repeats paths in what it prints. */
export function shortPath(file: string, folder: string | undefined): string {
  return folder !== undefined && file.startsWith(folder + path.sep) ? path.relative(folder, file) : file;
}

export function serverArguments(options: string[], isTrusted: boolean): string[] {
  if (isTrusted) return ["lsp", "--stdio", ...options];
  // The program refuses an option that is given twice.
  return ["lsp", "--stdio", "--untrusted", ...options.filter((option) => option !== "--untrusted")];
}

export function playArguments(options: string[], scene: string): string[] {
  return [...options, "--", scene];
}

export interface Watch {
  file: string;
  /** Counted from 1. */
  line: number;
  /** The result of `locationOption`. */
  location: string;
}

export function probeArguments(options: string[], scene: string, watch: Watch): string[] {
  return ["probe", ...options, watch.location, `--watch=${watch.file}:${watch.line}`, "--", scene];
}

/** The option for a typed location, such as `470,250`, `vertex 3` or `sample 100`, or undefined for any other text. */
export function locationOption(typed: string): string | undefined {
  const text = typed.trim().replace(/\s*,\s*/, ",");
  if (/^\d+[, ]\d+$/.test(text)) return `--pixel=${text.replace(" ", ",")}`;
  if (/^(vertex +\d+(,\d+)?|sample +\d+)$/.test(text)) return `--${text.replace(/ +/, "=")}`;
  return undefined;
}
