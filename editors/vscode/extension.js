// Starts `posec lsp`.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("posec").get("path", "posec");
  const fileEvents = workspace.createFileSystemWatcher("**/*.{pose,glb,gltf,fbx,bvh,csv,tsv}");
  client = new LanguageClient("posec", { command, args: ["lsp"] }, { documentSelector: [{ scheme: "file", language: "pose" }], synchronize: { fileEvents } });
  return client.start();
};

exports.deactivate = () => client?.stop();
