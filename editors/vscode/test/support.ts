import fs from "node:fs";
import path from "node:path";

export const EXTENSION = path.resolve(__dirname, "..");
export const ROOT = path.resolve(EXTENSION, "../..");
export const PROGRAM = process.env.GRIMOIRE ?? path.join(ROOT, "target/debug/grimoire");

export function read(file: string): string {
  return fs.readFileSync(path.resolve(EXTENSION, file), "utf8");
}

/** The paths of the example files whose names match. */
export function examples(pattern: RegExp): string[] {
  const folder = path.join(ROOT, "examples");
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => pattern.test(name));
  if (names.length === 0) throw new Error(`no example matches ${pattern}`);
  return names.map((name) => path.join(folder, name));
}
