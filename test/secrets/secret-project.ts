import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openStack, type StackEvent } from '../../src/index.js';
import { rotateSecrets } from '../../src/deploy/rotation/rotate-secrets.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';

export const VALUE = 'correct-horse-battery';
export const PROGRAM = `name: shop
config:
  apiKey: { type: string, secret: true }
  other: { type: string, secret: true, optional: true }
  edition: { type: string, default: first }
resources:
  v: { type: "core:Value", properties: { input: "\${config.apiKey}" } }
  e: { type: "core:Value", properties: { input: "\${config.edition}" } }
outputs:
  key: \${v.output}
`;
export const PASSWORD_PROGRAM = `name: shop
resources:
  f: { type: "local:File", properties: { path: made, content: x } }
  p: { type: "random:Password", options: { dependsOn: [f] } }
`;

export type Env = Record<string, string>;

/** The headers of the envelopes in a text: one for each data key. */
export const keysIn = (text: string) => [...new Set(text.match(/v1\.[a-z]+\.[\w~-]+\.[\w-]{8}(?=\.)/g))];

export function secretProject(stackFile = '', files: Record<string, string> = {}, baseEnv: Env = {}) {
  const dir = tempFolder({ 'drystone.yaml': PROGRAM, 'stacks/dev.yaml': stackFile, ...files });
  const home = tempFolder();
  const events: StackEvent[] = [];
  const open = (env: Env = {}) =>
    openStack({
      dir,
      stack: 'dev',
      env: { HOME: home, ...baseEnv, ...env },
      host: { tell: (event) => void events.push(event) },
    });
  const handle = (env: Env = {}) => ({
    dir,
    program: 'drystone.yaml',
    stack: 'stacks/dev.yaml',
    name: 'dev',
    env: { HOME: home, ...baseEnv, ...env },
    host: {},
    overrides: undefined,
  });
  const stackText = () => readFileSync(join(dir, 'stacks/dev.yaml'), 'utf8');
  return {
    dir,
    home,
    events,
    open,
    stackText,
    editStack: (from: string | RegExp, to: string) =>
      writeFiles(dir, { 'stacks/dev.yaml': stackText().replace(from, to) }),
    handle,
    hasKeyFile: () => existsSync(join(home, '.config/drystone/key')),
    rotate: (to?: string, env?: Env) => rotateSecrets(handle(env), { to }),
    keys: () => keysIn(Object.values(readFiles(dir)).join('\n')),
    /** Leaves a secret in the stack file and in two snapshots. */
    async deploy(env: Env = {}) {
      const stack = await open(env);
      await stack.config.set('apiKey', VALUE);
      await (await open({ ...env, DRYSTONE_CONFIG_EDITION: 'draft' })).up();
      await stack.up();
      return stack;
    },
    async expectWhole(env: Env = {}) {
      expect(await (await open(env)).preview({ showSecrets: true })).toMatchObject({
        changes: [],
        outputs: { key: VALUE },
      });
    },
  };
}
