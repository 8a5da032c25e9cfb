import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "fuzz"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // The type checker knows WebGPU's names, and finds any that is undefined.
  { files: ["src/**"], rules: { "no-undef": "off" } },
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, grimoire: "readonly" } } },
];
