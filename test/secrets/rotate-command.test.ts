import { expect, test } from 'vitest';
import { rotateSecrets } from '../../src/cli/commands/secrets.js';
import type { Context } from '../../src/cli/context.js';
import * as api from '../../src/index.js';
import { secretProject } from './secret-project.js';

async function rotateOnTerminal({ dir, home }: ReturnType<typeof secretProject>, answers: string[]) {
  const env = { HOME: home };
  const ask = async (_prompt: string, options: object) => {
    expect(options).toEqual({ hidden: true });
    return answers.shift();
  };
  const terminal = { env, stdin: { isTerminal: true, ask }, signal: new AbortController().signal };
  return rotateSecrets({ api, terminal, args: ['passphrase'], flags: {}, project: { dir, env } } as unknown as Context);
}

test('a new passphrase is asked for twice, and counts only if both are the same', async () => {
  const project = secretProject();
  await project.deploy();
  const before = project.stackText();
  await expect(rotateOnTerminal(project, ['one', 'won'])).rejects.toThrow('not the same');
  await expect(rotateOnTerminal(project, [''])).rejects.toThrow('no new passphrase');
  expect(project.stackText()).toBe(before);

  expect(await rotateOnTerminal(project, ['one', 'one'])).toMatchObject({ data: { source: 'passphrase', values: 1 } });
  await project.expectWhole({ DRYSTONE_PASSPHRASE: 'one' });
});
