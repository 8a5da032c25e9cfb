// Finds the program. The system's own search is not used, since it may look in the workspace: Windows tries the
// working folder first, and any system follows a relative entry of PATH.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export class MissingProgram extends Error {}

/**
 * The absolute path of the program that the setting `grimoire.path` names. A relative path starts at `trustedFolder`,
 * and is refused if there is no such folder.
 */
export function findProgram(setting: string, trustedFolder: string | undefined, searchPath: string): string {
  const name = setting.replace(/^~(?=[/\\])/, () => os.homedir());
  let candidates: string[];
  if (path.isAbsolute(name)) {
    candidates = [name];
  } else if (path.basename(name) === name) {
    const folders = searchPath.split(path.delimiter).map((folder) => folder.replace(/^"(.*)"$/, "$1"));
    candidates = folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
  } else if (trustedFolder !== undefined) {
    candidates = [path.resolve(trustedFolder, name)];
  } else {
    throw new MissingProgram(
      `The setting "grimoire.path" is the relative path "${name}", which needs a trusted folder.`,
    );
  }
  const found = candidates.map(withSuffix).find(isExecutable);
  if (found === undefined) {
    throw new MissingProgram(
      `The program "${name}" was not found. Install grimoire, or give its path in the setting "grimoire.path".`,
    );
  }
  return found;
}

/** On Windows only an `.exe` is accepted, since a `.bat` or a `.cmd` would need a shell. */
function withSuffix(file: string): string {
  return process.platform === "win32" && !/\.exe$/i.test(file) ? `${file}.exe` : file;
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
