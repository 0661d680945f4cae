import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-eval": "error" } },
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["runtime/**", "project-template/libs/**", "tests/**"],
    languageOptions: { globals: { Aigrette: "readonly" } },
  },
  // It runs beside Egret, on whatever that runs on.
  {
    files: ["plugins/**/*.js"],
    languageOptions: { ecmaVersion: 5, globals: { Promise: "readonly" } },
    rules: { "no-var": "off" },
  },
  // The Vite plugin and the tests run in Node, and the tests hand functions to the browser.
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
];
