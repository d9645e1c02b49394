import typescript from "typescript-eslint";

const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "MarkdownString"];
const asNotification = ["showErrorMessage", "showWarningMessage", "showInformationMessage"];
const forbid = (names, message) => names.map((property) => ({ property, message }));

export default [
  { ignores: ["out", "eslint.config.mjs"] },
  ...typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/no-unsafe-class-instance-assignment": "off", // VS Code takes any object of the right shape
      "no-restricted-properties": [
        "error",
        ...forbid(asMarkup, "Text from a game has to stay text."),
        ...forbid(asNotification, "A notification can hold links; use messages.ts."),
      ],
    },
  },
  { files: ["src/messages.ts"], rules: { "no-restricted-properties": "off" } },
];
