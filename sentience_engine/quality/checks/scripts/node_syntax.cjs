// Prints the first syntax error of each file that is named. It parses with the project's own TypeScript or Babel,
// and without them with Node.js, which reads neither JSX nor TypeScript. No file is run.
const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const vm = require("node:vm");

const requireOfProject = createRequire(`${process.cwd()}/`);
const typescript = load("typescript");
const babel = typescript?.createSourceFile ? undefined : load("@babel/parser");

function load(name) {
  try {
    return requireOfProject(name);
  } catch {
    return undefined;
  }
}

function withTypescript(path, text) {
  const file = typescript.createSourceFile(path, text, typescript.ScriptTarget.Latest);
  const [error] = file.parseDiagnostics;
  if (!error) return undefined;
  const { line, character } = file.getLineAndCharacterOfPosition(error.start);
  return [line + 1, character + 1, typescript.flattenDiagnosticMessageText(error.messageText, " ")];
}

function withBabel(path, text) {
  const types = /\.[cm]?tsx?$/.test(path) ? "typescript" : "flow";
  const plugins = [types, "decorators-legacy", ...(/\.[cm]?ts$/.test(path) ? [] : ["jsx"])];
  try {
    // With errorRecovery, only an error that stops the parser is thrown.
    babel.parse(text, { sourceType: "unambiguous", errorRecovery: true, plugins });
  } catch (error) {
    return [error.loc.line, error.loc.column + 1, error.message.replace(/ \(\d+:\d+\)$/, "")];
  }
}

function withNode(path, text) {
  try {
    vm.compileFunction(text.replace(/^#!/, "//"));
  } catch {
    try {
      new vm.SourceTextModule(text);
    } catch (error) {
      // A module's error does not say where it is, but `node --check` does.
      const { stderr } = spawnSync(process.execPath, ["--input-type=module", "--check"], { input: text });
      return [/\[stdin\]:(\d+)/.exec(stderr)?.[1] ?? 1, 1, error.message];
    }
  }
}

function parserFor(path) {
  if (typescript?.createSourceFile) return withTypescript;
  if (babel) return withBabel;
  return /\.[cm]?js$/.test(path) ? withNode : undefined;
}

const paths = process.argv.slice(2).filter(parserFor);
if (!paths.length) console.log("No file could be parsed");
for (const path of paths) {
  const error = parserFor(path)(path, readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  if (error) {
    console.log(`${path}:${error[0]}:${error[1]}: ${error[2]}`);
    process.exitCode = 1;
  }
}
