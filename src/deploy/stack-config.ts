import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure, hasErrors } from '../core/diagnostic.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { containsSecret, display, fieldOf, isUnknown, reveal, SECRET_TEXT, type Json } from '../core/value.js';
import {
  convertConfigValue,
  removeConfigValue,
  setConfigValue,
  type Program,
  type StackFile,
} from '../language/index.js';
import { configEnvelopes, envelopesIn, type FoundEnvelope } from '../project/config-envelopes.js';
import type { ShowOptions } from '../project/options.js';
import { sourceNamedIn } from '../secrets/envelope.js';
import { isLocalKind } from '../secrets/key-source.js';
import { checked, SHOW } from '../project/check-options.js';
import { findBackend } from './storage/find-backend.js';
import { tryConfigValue } from './try-config-value.js';
import type { ConfigEntry, SavedConfigEntry, SetConfigOptions, StackConfig } from './types.js';
import { configOf, decryptedConfigOf, encryptValue, isAboutKey, programOf } from '../project/load-stack.js';
import { writeProjectFile } from '../project/project-folder.js';
import type { Workspace, StackCall, StackHandle } from '../project/workspace.js';
import { serverOf } from '../project/stack-server.js';
import { stackFileOf } from '../project/stack-file.js';

/** Mistakes elsewhere in the program do not stand in the way of its config. */
function readFiles(workspace: Workspace): { readonly program: Program; readonly stack: StackFile } {
  const program = programOf(workspace);
  const stack = stackFileOf(workspace);
  if (!program.value.complete || !stack.value.complete)
    throw new Failure([...program.diagnostics, ...stack.diagnostics]);
  return { program: program.value, stack: stack.value };
}

async function listEntries(
  workspace: Workspace,
  { showSecrets = false }: ShowOptions,
  only?: string,
): Promise<ConfigEntry[]> {
  const { program, stack } = readFiles(workspace);
  if (only !== undefined && !program.config.has(only)) {
    const names = [...program.config.keys()];
    const hint = didYouMean(only, names) ?? `It declares ${listWords(names) || 'none'}.`;
    throw new Failure(error('not-found', `the program has no config value ${JSON.stringify(only)}`, { hint }));
  }
  const keyring = showSecrets ? findBackend(workspace).keyring : undefined;
  const { values, origins, diagnostics } = await decryptedConfigOf(workspace, program, stack, {
    keyring,
    missing: 'warning',
    server: await serverOf(workspace, stack, program.state)?.context(showSecrets),
  });

  return [...program.config.values()]
    .filter(({ name }) => (only ?? name) === name)
    .map(({ name, declaration: { description, secret: declaredSecret } }) => {
      const value = fieldOf(values, name);
      const origin = origins.get(name);
      const isSecret = Boolean(declaredSecret) || containsSecret(value);
      const undecrypted = isUnknown(value) && isSecret && !showSecrets;
      if (origin !== undefined && isUnknown(value) && !undecrypted && hasErrors(diagnostics))
        throw new Failure(diagnostics);
      const shown =
        origin === undefined || value === undefined
          ? {}
          : { value: undecrypted ? SECRET_TEXT : display(value, showSecrets), origin };
      return { name, ...shown, secret: isSecret, ...(description && { description }) };
    });
}

function edit(
  { dir, stack: path, hosted }: StackHandle,
  change: (path: string, bytes: Uint8Array) => Uint8Array,
): string {
  if (hosted) {
    const hint = "Change the stack's settings on the server.";
    throw new Failure(error('usage', 'a stack that is opened with the option server writes no stack file', { hint }));
  }
  if (typeof path !== 'string') {
    throw new Failure(
      error('usage', 'an inline stack has no file to write to', { hint: 'Pass the value as config to openStack.' }),
    );
  }
  writeProjectFile(dir, path, change(path, readFileSync(join(dir, path))));
  return path;
}

/** Opens the secrets that the stack already has, so that a mistyped passphrase cannot add one under a second key. */
async function encryptFor(
  workspace: Workspace,
  program: Program,
  stack: StackFile,
  name: string,
  value: Json,
): Promise<string> {
  const backend = findBackend(workspace);
  // A sandbox cannot open what a key service has encrypted, and setting those values again is the way out.
  const isReachable = ({ text }: FoundEnvelope): boolean => !stack.sandbox || isLocalKind(sourceNamedIn(text));
  const config = [...stack.config].filter(
    ([other, entry]) => other !== name && envelopesIn(entry.value).every(isReachable),
  );
  const others = { ...stack, config: new Map(config) };
  const { diagnostics } = await decryptedConfigOf(workspace, program, others, {
    keyring: backend.keyring,
    missing: 'warning',
  });
  if (diagnostics.some(isAboutKey)) throw new Failure(diagnostics.filter(isAboutKey));
  await backend.read().catch((thrown: unknown) => {
    // A state that cannot be read for any other reason does not stand in the way.
    if (!(thrown instanceof Failure) || backend.keyring.failures.includes(thrown)) throw thrown;
  });
  await backend.readyKey();
  return encryptValue(backend.keyring, value);
}

/** A value that replaces a stack's only secret needs no earlier key, so it may come under a key from another source. */
function announceNewSource(workspace: Workspace, before: StackFile, envelope: string): void {
  const earlier = configEnvelopes(before).map(sourceNamedIn);
  const source = sourceNamedIn(envelope);
  if (earlier.length === 0 || earlier.includes(source)) return;
  const { name } = workspace.handle;
  const change = `The key for the secrets of the stack ${name} now comes from ${source}, and no longer from ${earlier[0]}.`;
  const why = source === 'passphrase' && !before.secrets ? ' That is because DRYSTONE_PASSPHRASE is set.' : '';
  const remedy = `Everyone who uses the stack needs the new key. Whoever has its state under the old key has to run: drystone secrets rotate --stack ${name}`;
  workspace.tell({ type: 'notice', code: 'new-key-source', message: `${change}${why} ${remedy}` });
}

async function setEntry(
  workspace: Workspace,
  name: string,
  given: Json,
  { secret: asSecret, force }: SetConfigOptions,
): Promise<SavedConfigEntry> {
  const { program, stack } = readFiles(workspace);
  const server = (await serverOf(workspace, stack, program.state)?.optionalContext())?.context;
  // What has been secret so far stays so, even if the program does not declare it.
  const wasSecret = containsSecret(
    fieldOf(configOf(workspace, program, stack, { missing: 'warning', server }).values, name),
  );
  const { value, diagnostics } = convertConfigValue(program, name, given, {
    secret: asSecret ?? (wasSecret || undefined),
  });
  workspace.redactor.learn(value);
  if (hasErrors(diagnostics)) throw new Failure(diagnostics);

  const plain = reveal(value) as Json;
  const isSecret = containsSecret(value);
  // Secrets are left out, as they are in `validate`.
  const warnings = isSecret || force ? [] : await tryConfigValue(workspace, name, plain);
  const encrypted = isSecret ? await encryptFor(workspace, program, stack, name, plain) : undefined;
  const stored = encrypted ? { encrypted } : plain;
  const origin = edit(workspace.handle, (path, bytes) => setConfigValue(path, bytes, name, stored));
  if (encrypted) announceNewSource(workspace, stack, encrypted);
  if (server && Object.hasOwn(server.settings, name)) {
    const message = `The server's settings also have a value for ${name}, which wins over this one. Change or remove it there.`;
    workspace.tell({ type: 'notice', code: 'overridden-config', message });
  }
  return {
    name,
    value: display(value),
    secret: isSecret,
    origin,
    ...(warnings.length > 0 && { diagnostics: workspace.report(warnings) }),
  };
}

function removeEntry(handle: StackHandle, name: string): void {
  edit(handle, (path, bytes) => {
    const edited = removeConfigValue(path, bytes, name);
    if (Buffer.compare(edited, bytes) !== 0) return edited;
    const hint = 'To see where each value comes from, run: drystone config list';
    throw new Failure(error('not-found', `${path} has no value for ${JSON.stringify(name)}`, { hint }));
  });
}

export function stackConfig(call: StackCall): StackConfig {
  return {
    list: (options = {}) => call((workspace) => listEntries(workspace, checked('list', options, SHOW))),
    get: (name, options = {}) =>
      call(async (workspace) => (await listEntries(workspace, checked('get', options, SHOW), name))[0] as ConfigEntry),
    set: (name, value, options = {}) =>
      call((workspace) =>
        setEntry(workspace, name, value, checked('set', options, { secret: 'true or false', force: 'true or false' })),
      ),
    remove: (name) => call(({ handle }) => removeEntry(handle, name)),
  };
}
