// The grammar, run by the same engine as in VS Code.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const { Registry, parseRawGrammar } = require("vscode-textmate");

test("words get their scopes", async () => {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const source = parseRawGrammar(readFileSync(require.resolve("./grammar.json"), "utf8"), "grammar.json");
  const grammar = await new Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => source }).loadGrammar("source.pose");
  for (const [line, word, scope] of [
    ["graph hero(speed = 1) on body {", "graph", "storage.type"],
    ["random chooser idle() -> Clip {", "random chooser", "storage.type"],
    ["    state idle = 速い(x)", "速い", "entity.name.function"],
    ['clip a = "say ""hi"" // no"', '"say ""hi"" // no"', "string"],
    ['asset a = "takes\\" // "yes"', '// "yes"', "comment"],
    ["    during 4f..0.5s: Open", "0.5s", "constant.numeric"],
    ["    a -> b when hit", "when", "keyword.control"],
    ["    pose |> slot(Arms)", "slot", "entity.name.function"],
    ["    layer(top, mask: upper)", "mask: upper)", "source"],
  ]) {
    const token = grammar?.tokenizeLine(line, null).tokens.find((it) => line.slice(it.startIndex, it.endIndex).trim().endsWith(word));
    assert.ok(token?.scopes.at(-1)?.startsWith(scope), `${word} in ${line}: ${token?.scopes}`);
  }
});
