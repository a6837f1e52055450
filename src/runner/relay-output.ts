/**
 * Passes a runner's output on with its secrets hidden. The parent does this, because only there can all of it be seen:
 * also what is written straight to a descriptor, by a program that a plugin starts, or by Node as it crashes.
 */
import { readSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Duplex, Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { Redactor } from '../core/redaction.js';
import { Secret } from '../core/value.js';

/** The child's descriptor of the pipe that carries secrets, as one JSON list a line. */
export const SECRETS_FD = 4;

/** In the child: tells the parent each new secret, and blocks until it has arrived, so no output can overtake it. */
export function shareSecrets(): void {
  const shared = new Set<string>();
  Redactor.onLearn = (texts) => {
    const fresh = [...texts].filter((text) => !shared.has(text));
    if (fresh.length === 0) return;
    for (const text of fresh) shared.add(text);
    try {
      writeFileSync(SECRETS_FD, `${JSON.stringify(fresh)}\n`);
      readSync(SECRETS_FD, Buffer.alloc(1));
    } catch {
      // Either the parent has gone, or it could no longer hide this secret.
      process.exit(1);
    }
  };
}

/** A secret may be written in pieces, so an unfinished line is held back once there are any secrets. */
function relayLines(output: Readable, redactor: Redactor): void {
  const redact = (text: string): string => redactor.redact(stripVTControlCharacters(text));
  let unfinished = '';
  output.setEncoding('utf8').on('data', (chunk: string) => {
    unfinished += chunk;
    if (!redactor.isEmpty && !chunk.includes('\n')) return;
    const text = redact(unfinished);
    const end = redactor.isEmpty ? text.length : text.lastIndexOf('\n') + 1;
    unfinished = text.slice(end);
    process.stderr.write(text.slice(0, end));
  });
  output.on('end', () => unfinished && process.stderr.write(redact(unfinished)));
}

/** In the parent: learns the child's secrets, and writes its output to standard error. */
export function relayOutput(outputs: readonly Readable[], secrets: Duplex): void {
  const redactor = new Redactor();
  const lines = createInterface({ input: secrets }).on('line', (line) => {
    // A line is only unfinished if the child died while writing it.
    try {
      redactor.learn(new Secret(JSON.parse(line) as string[]));
    } catch {
      return;
    }
    secrets.write('\n');
  });
  // These pipes only fail when the child ends, and its exit says why.
  for (const emitter of [lines, secrets, ...outputs]) emitter.on('error', () => undefined);
  for (const output of outputs) relayLines(output, redactor);
}
