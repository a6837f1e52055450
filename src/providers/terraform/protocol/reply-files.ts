/**
 * A reply file saves the reply to one call. Its first line names the provider's socket, and is written before
 * the intent. The relay adds `sent` before the call goes out, and afterwards the encrypted reply or `lost`.
 * Only the intent holds the key, so the file cannot be read once the intent is closed.
 */
import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cacheFolder } from '../../cache-folder.js';
import type { Environment } from '../../../core/environment.js';

export interface ReplyFile {
  readonly name: string;
  /** In base64. It encrypts one message, so the nonce can be fixed. */
  readonly key: string;
}

const FORMAT = 'v1';
const NONCE = Buffer.alloc(12);
const TAG_BYTES = 16;
const POLL_MS = 200;
const MAX_AGE_MS = 30 * 24 * 3_600_000;

const folderOf = (env: Environment): string => join(cacheFolder(env), 'replies');
export const replyPath = ({ name }: ReplyFile, env: Environment): string => join(folderOf(env), name);

export async function createReplyFile(socket: string, env: Environment): Promise<ReplyFile> {
  const replyFile = { name: randomUUID(), key: randomBytes(32).toString('base64') };
  await mkdir(folderOf(env), { recursive: true, mode: 0o700 });
  await writeFile(replyPath(replyFile, env), `${FORMAT} ${socket}\n`, { mode: 0o600 });
  return replyFile;
}

export function encryptReply(reply: Uint8Array, key: string): string {
  const cipher = createCipheriv('aes-256-gcm', Buffer.from(key, 'base64'), NONCE);
  return Buffer.concat([cipher.update(reply), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

/** Undefined if the line is not a whole reply. */
function decryptReply(line: string, key: string): Buffer | undefined {
  const bytes = Buffer.from(line, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', Buffer.from(key, 'base64'), NONCE, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ path }, () => resolve(Boolean(socket.destroy()))).on('error', () => resolve(false));
  });
}

/**
 * Waits for the reply for as long as the provider is alive. It returns undefined if there is no reply on this
 * computer.
 */
export async function awaitReply(
  replyFile: ReplyFile,
  env: Environment,
  signal: AbortSignal,
  onWait: () => void,
): Promise<Buffer | 'never-sent' | undefined> {
  const read = async (): Promise<string[]> =>
    (await readFile(replyPath(replyFile, env), 'utf8').catch(() => '')).split('\n').slice(0, -1);
  for (let polls = 0; !signal.aborted; polls++) {
    const [head, sent, last] = await read();
    if (!head?.startsWith(`${FORMAT} `)) return undefined;
    if (last !== undefined) return decryptReply(last, replyFile.key);
    if (!(await isListening((sent ?? head).replace(/^\S+ /, '')))) {
      // The relay may have written the reply and exited since the file was last read.
      const [, sentSince, reply] = await read();
      return sentSince === undefined ? 'never-sent' : decryptReply(reply ?? '', replyFile.key);
    }
    if (polls === 1) onWait();
    await sleep(POLL_MS);
  }
  return undefined;
}

/** Removes the given files, and those that killed runs left long ago. */
export async function removeReplyFiles(replyFiles: Iterable<ReplyFile>, env: Environment): Promise<void> {
  for (const replyFile of replyFiles) await rm(replyPath(replyFile, env), { force: true });
  for (const name of await readdir(folderOf(env))) {
    const file = join(folderOf(env), name);
    if (Date.now() - (await stat(file)).mtimeMs > MAX_AGE_MS) await rm(file, { force: true });
  }
}
