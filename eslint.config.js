import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig([
  { ignores: ["target", "fuzz", "editors/vscode/dist"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // The type checker knows WebGPU's names, and finds any that is undefined.
  { files: ["src/**"], rules: { "no-undef": "off" } },
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, grimoire: "readonly" } } },
  {
    files: ["editors/vscode/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
    },
  },
]);
