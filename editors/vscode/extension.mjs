// Starts the user's own `drystone lsp`, so that the editor and the command line agree.
import { once } from 'node:events';
import { homedir } from 'node:os';
import spawn from 'cross-spawn';
import { commands, workspace } from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';

let client;

async function startServer() {
  const command = workspace.getConfiguration('drystone').get('path');
  // Windows looks for a command in the working folder first, so that must not be the project's.
  const server = spawn(command, ['lsp'], { cwd: homedir(), windowsHide: true });
  try {
    await once(server, 'spawn');
  } catch {
    const message = `"${command}" was not found. Install Drystone, or put its path in the setting drystone.path.`;
    // The client shows an error's stack.
    throw Object.assign(new Error(message), { stack: message });
  }
  return server;
}

function initializationOptions() {
  const folders = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
  return { trustedFolders: folders.map(({ uri }) => uri.fsPath) };
}

async function restart() {
  await client?.dispose().catch(() => undefined);
  const documentSelector = [{ scheme: 'file', language: 'yaml' }];
  client = new LanguageClient('drystone', 'Drystone', startServer, { documentSelector, initializationOptions });
  // The client shows the user why it could not start.
  await client.start().catch(() => undefined);
}

export function activate({ subscriptions }) {
  subscriptions.push(
    commands.registerCommand('drystone.restart', restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeWorkspaceFolders(restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('drystone.path') && restart()),
  );
  void restart();
}

export function deactivate() {
  return client?.stop();
}
