// For all of the project's JavaScript. `make lint` runs it from the project's root.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "dist/", ".mypy_cache/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals["shared-node-browser"] },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { ignores: ["bindings/javascript/page/"], languageOptions: { globals: globals.node } },
  // The tests pass functions to a browser.
  { files: ["bindings/javascript/page/*", "tests/**/*.mjs", "bench/*.mjs"], languageOptions: { globals: globals.browser } },
];
