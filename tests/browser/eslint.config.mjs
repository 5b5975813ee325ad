// Paths start at the repository's root, where `npm run lint` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["src/app/demo/assets/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({ property, message: "Text goes into the page as text nodes." })),
      ],
    },
  },
  {
    files: ["tests/browser/*.mjs"],
    languageOptions: { globals: { ...globals.node, document: "readonly", getComputedStyle: "readonly" } },
  },
];
