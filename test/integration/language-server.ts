import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { npmTool } from '../support/npm-tools.js';

/** The real yaml-language-server over standard input and output, as an editor with `root` open would drive it. */
export async function startLanguageServer(root: string, schemas: Record<string, string[]> = {}) {
  const child = spawn(process.execPath, [await npmTool('yaml-language-server'), '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const settings = { validate: true, completion: true, hover: true, schemaStore: { enable: false }, schemas };
  const waiting = new Map<string | number, (answer: any) => void>();
  const ended = once(child, 'exit');
  const answerTo = (key: string | number) =>
    Promise.race([
      new Promise<any>((resolve) => waiting.set(key, resolve)),
      ended.then(() => Promise.reject(new Error('yaml-language-server ended'))),
    ]);

  const send = (message: object) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  let lastId = 0;
  const request = (method: string, params: object) => {
    send({ id: ++lastId, method, params });
    return answerTo(lastId);
  };

  const receive = ({ id, method, params, result }: any) => {
    if (method === undefined) waiting.get(id)?.(result);
    else if (method === 'textDocument/publishDiagnostics') waiting.get(params.uri)?.(params.diagnostics);
    else if (method === 'workspace/configuration') {
      send({ id, result: params.items.map(({ section }: any) => (section === 'yaml' ? settings : {})) });
      waiting.get('configured')?.(undefined);
    } else if (id !== undefined) send({ id, result: null });
  };
  let unread = Buffer.alloc(0);
  child.stdout.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    for (let start; (start = unread.indexOf('\r\n\r\n') + 4) > 3;) {
      const end = start + Number(/Content-Length: (\d+)/.exec(unread.toString('ascii', 0, start))?.[1]);
      if (unread.length < end) return;
      receive(JSON.parse(unread.toString('utf8', start, end)));
      unread = unread.subarray(end);
    }
  });

  const rootUri = pathToFileURL(root).href;
  const capabilities = { workspace: { configuration: true } };
  await request('initialize', {
    processId: process.pid,
    rootUri,
    workspaceFolders: [{ uri: rootUri, name: 'root' }],
    capabilities,
  });
  send({ method: 'initialized', params: {} });
  await answerTo('configured');
  // It answers in order, so it has taken in the settings by the time that it answers this.
  await request('yaml/get/all/jsonSchemas', [rootUri]);

  let version = 0;
  /** Shows the server this text as the file at `path`, and gives what it finds wrong. */
  const open = (path: string, text: string) => {
    const uri = pathToFileURL(path).href;
    send({
      method: 'textDocument/didOpen',
      params: { textDocument: { uri, languageId: 'yaml', version: ++version, text } },
    });
    return answerTo(uri) as Promise<{ message: string; range: { start: { line: number } } }[]>;
  };
  /** The cursor is at the end of the text. */
  const atEnd = async (method: string, path: string, text: string, back = 0) => {
    await open(path, text);
    const lines = text.split('\n');
    const position = { line: lines.length - 1, character: lines.at(-1)!.length - back };
    return request(method, { textDocument: { uri: pathToFileURL(path).href }, position });
  };

  return {
    problems: async (path: string, text: string) =>
      (await open(path, text)).map(({ range, message }) => `${range.start.line + 1}: ${message}`),
    complete: async (path: string, text: string): Promise<string[]> =>
      (await atEnd('textDocument/completion', path, text)).items.map(({ label }: any) => label),
    hover: async (path: string, text: string, back: number): Promise<string> =>
      (await atEnd('textDocument/hover', path, text, back)).contents.value,
    async stop() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}
