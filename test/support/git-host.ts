// Git's own HTTP backend on loopback. It ends with the test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { tempFolder, writeFiles } from './folder.js';

export const LOGIN = { user: 'deploy', password: 'git-password-for-tests' };

export async function listen(listener: (request: IncomingMessage, response: ServerResponse) => unknown) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** A repository behind a password. The path /moved redirects to it. */
export async function gitHost() {
  const dir = tempFolder();
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...words: string[]) =>
    execFileSync('git', [...identity, ...words], { cwd: dir })
      .toString()
      .trim();
  git('init', '--quiet');
  const paths: string[] = [];
  const port = await listen(async (request, response) => {
    const { method, url = '', headers } = request;
    const [path = '', query] = url.split('?');
    paths.push(path);
    if (path.startsWith('/moved'))
      return void response.writeHead(302, { location: url.replace('moved', '.git') }).end();
    if (headers.authorization !== `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`)
      return void response.writeHead(401).end();
    const asked = {
      REQUEST_METHOD: method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: headers['content-type'],
    };
    const env = { ...process.env, ...asked, GIT_PROJECT_ROOT: dir, GIT_HTTP_EXPORT_ALL: '1' };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin);
    const answer = await buffer(backend.stdout);
    const body = answer.indexOf('\r\n\r\n') + 4;
    const type = /Content-Type: (.*)/.exec(answer.subarray(0, body).toString())?.[1];
    response.writeHead(200, { 'content-type': type }).end(answer.subarray(body));
  });
  function commit(branch: string, files: Record<string, string>) {
    git('checkout', '--quiet', '-B', branch);
    writeFiles(dir, files);
    git('add', '.');
    git('commit', '--quiet', '-m', branch);
    return git('rev-parse', 'HEAD');
  }
  return { repository: `http://localhost:${port}/.git`, port, paths, commit };
}
