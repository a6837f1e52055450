/** The tokens that `drystone login` saves: one file for each server, which only its owner can read. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, error, Failure, messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import { userConfigFolder } from '../config-folder.js';
import type { Environment } from '../../core/environment.js';

const FORMAT = 1;

const loginsFolder = (env: Environment): string => join(userConfigFolder(env), 'logins');
const fileOf = (env: Environment, origin: string): string =>
  join(loginsFolder(env), `${encodeURIComponent(origin)}.json`);

/** Undefined if nobody has signed in to that server here. */
export function savedToken(env: Environment, origin: string): string | undefined {
  const file = fileOf(env, origin);
  try {
    const { format, token } = JSON.parse(decodeText(readFileSync(file)).text) as Record<string, unknown>;
    if (format === FORMAT && typeof token === 'string') return token;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT' || codeOf(thrown) === 'ENOTDIR') return undefined;
  }
  const hint = `Run: drystone login ${origin}`;
  throw new Failure(error('no-credentials', `the saved login in ${file} cannot be read`, { hint }));
}

/** The origins of the servers that have a saved login. */
export function savedServers(env: Environment): string[] {
  const names = existsSync(loginsFolder(env)) ? readdirSync(loginsFolder(env)) : [];
  return names.flatMap((name) => /^(http.*)\.json$/.exec(name)?.[1] ?? []).map(decodeURIComponent);
}

export function saveLogin(env: Environment, origin: string, token: string): void {
  const file = fileOf(env, origin);
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify({ format: FORMAT, token })}\n`, { mode: 0o600 });
    renameSync(draft, file);
  } catch (thrown) {
    const hint = 'Make that folder writable, or put a token into DRYSTONE_TOKEN.';
    throw new Failure(error('cannot-write', `the login could not be saved: ${messageOf(thrown)}`, { hint }));
  }
}

export function removeLogin(env: Environment, origin: string): void {
  rmSync(fileOf(env, origin), { force: true });
}
