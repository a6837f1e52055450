/** The language server: the connection, the open files, and the project that each belongs to. */
import { dirname, isAbsolute } from 'node:path';
import { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import {
  createConnection,
  DidChangeWatchedFilesNotification,
  TextDocuments,
  TextDocumentSyncKind,
  type InitializeParams,
} from 'vscode-languageserver';
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { Failure } from '../core/diagnostic.js';
import { projectPath } from '../evaluator/plugin-source.js';
import { realPathOf } from '../plugin/real-path.js';
import { isWithin } from '../project/archives/list-folder.js';
import { findProgram } from '../project/project-folder.js';
import type { Environment } from '../core/environment.js';
import { CAPABILITIES, handleRequests, type Target } from './handle-requests.js';
import { OpenProject } from './open-project.js';
import { isForeign, YAML_FILE } from './project-model.js';

export interface ServeOptions {
  readonly input: NodeJS.ReadableStream;
  readonly write: (text: string) => void;
  readonly env: Environment;
  readonly signal: AbortSignal;
}

const WATCHED = '**/*.{yaml,yml,ts,mts,cts,js,mjs,cjs,json,csv,lock}';

/** Only the editor says what is trusted. A relative path is ignored, since it would depend on where the server starts. */
function isTrusted(dir: string, { initializationOptions }: InitializeParams): boolean {
  const folders = (initializationOptions as { trustedFolders?: unknown } | null | undefined)?.trustedFolders;
  const holds = (folder: unknown): boolean =>
    typeof folder === 'string' && isAbsolute(folder) && isWithin(realPathOf(folder), realPathOf(dir));
  return Array.isArray(folders) && folders.some(holds);
}

function programAbove(file: string): ReturnType<typeof findProgram> | undefined {
  try {
    return findProgram(dirname(file));
  } catch (thrown) {
    if (thrown instanceof Failure) return undefined;
    throw thrown;
  }
}

/** Serves until the editor leaves. It gives whether the editor asked for a shutdown first. */
export async function serve({ input, write, env, signal }: ServeOptions): Promise<boolean> {
  const ended = new AbortController();
  const output = new Writable({
    write(chunk: Buffer, _encoding, done) {
      write(chunk.toString());
      done();
    },
  });
  const watchDog = { shutdownReceived: false, initialize: () => undefined, exit: () => ended.abort() };
  const connection = createConnection(
    (logger) => createProtocolConnection(new StreamMessageReader(input), new StreamMessageWriter(output), logger),
    watchDog,
  );
  const documents = new TextDocuments(TextDocument);
  const projects = new Map<string, OpenProject>();
  const targets = new Map<string, Target>();
  let client: InitializeParams = { processId: null, rootUri: null, capabilities: {} };

  /** Finds the project of an open file. A file that has none yet is asked about again at its next edit. */
  function adopt(document: TextDocument): Target | undefined {
    const { uri } = document;
    const file = !targets.has(uri) && uri.startsWith('file:') && YAML_FILE.test(uri) && fileURLToPath(uri);
    const place = file && !isForeign(uri) && programAbove(file);
    if (file && place) {
      const project = projects.get(place.dir) ?? new OpenProject(place, connection, env, isTrusted(place.dir, client));
      projects.set(place.dir, project);
      targets.set(uri, { project, path: projectPath(place.dir, file) });
    }
    const target = targets.get(uri);
    target?.project.documents.set(target.path, document);
    return target;
  }

  function onSave(): void {
    for (const document of documents.all()) adopt(document);
    for (const project of projects.values()) {
      project.session.noteSave();
      project.recheck();
    }
  }

  connection.onInitialize((params) => {
    client = params;
    const textDocumentSync = { openClose: true, change: TextDocumentSyncKind.Incremental, save: true } as const;
    return { capabilities: { ...CAPABILITIES, textDocumentSync }, serverInfo: { name: 'drystone' } };
  });
  connection.onInitialized(() => {
    if (!client.capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
    const watchers = [{ globPattern: WATCHED }];
    connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => undefined);
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    if (changes.some(({ uri }) => !isForeign(uri))) onSave();
  });
  documents.onDidSave(onSave);
  documents.onDidChangeContent(({ document }) => adopt(document)?.project.recheck());
  documents.onDidClose(({ document: { uri } }) => {
    const target = targets.get(uri);
    if (!target) return;
    targets.delete(uri);
    target.project.documents.delete(target.path);
    target.project.recheck();
    if (target.project.documents.size === 0) void target.project.session.close();
  });
  handleRequests(
    connection,
    (uri) => targets.get(uri),
    () => client.capabilities,
  );
  documents.listen(connection);
  connection.listen();

  input.on('end', watchDog.exit).on('close', watchDog.exit);
  const stopped = AbortSignal.any([signal, ended.signal]);
  await new Promise((resolve) => stopped.addEventListener('abort', resolve));
  await Promise.all(Array.from(projects.values(), ({ session }) => session.close()));
  return watchDog.shutdownReceived;
}
