/** Reads the values of one of Pulumi's stack files, and decrypts them where it can. */
import { Failure } from '../../core/diagnostic.js';
import { secret, UNKNOWN, type Value } from '../../core/value.js';
import { toValue, type MappingEntry, type Node } from '../../language/index.js';
import type { ProjectHandle } from '../../project/workspace.js';
import { openPassphrase, type Decrypt } from '../../pulumi/passphrase.js';
import { spanOfEntry, type Findings } from './findings.js';
import { entriesIn, keyIn, sectionIn, textIn, type PulumiStack } from './read-project.js';

export interface StackValues {
  readonly stack: PulumiStack;
  /** A secret that could not be decrypted is unknown. */
  readonly values: readonly { readonly entry: MappingEntry; readonly value: Value }[];
  /** Why a secret could not be decrypted. */
  readonly lockedBecause: string;
}

const KEYS = ['config', 'encryptionsalt', 'encryptedkey', 'secretsprovider'];

function ciphertextOf(node: Node): string | undefined {
  return entriesIn(node).length === 1 && entriesIn(node)[0]?.key === 'secure' ? textIn(node, 'secure') : undefined;
}

function holdsCiphertext(node: Node): boolean {
  const children = node.kind === 'list' ? node.items : entriesIn(node).map(({ value }) => value);
  return ciphertextOf(node) !== undefined || children.some(holdsCiphertext);
}

/** Gives the reason if the secrets stay locked. A wrong passphrase is one, since each stack may have its own. */
async function unlock({ root }: PulumiStack, { env, dir }: ProjectHandle): Promise<Decrypt | string> {
  const salt = textIn(root, 'encryptionsalt');
  if (!salt)
    return `Only Pulumi can get its key, from ${textIn(root, 'secretsprovider') ? 'the key service' : 'Pulumi Cloud'}`;
  try {
    return await openPassphrase(salt, env, dir);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return thrown.message;
  }
}

function reportSettings({ name, root }: PulumiStack, findings: Findings): void {
  for (const entry of entriesIn(root)) {
    if (entry.key === 'environment') {
      const hint = `Its values and credentials are missing. To see them, run "pulumi config --stack ${name}". Declare each under "config", and set it with "drystone config set".`;
      findings.block(entry.keySpan, `the stack ${name} uses a Pulumi ESC environment`, hint, spanOfEntry(entry));
    } else if (!KEYS.includes(entry.key)) {
      findings.note(entry.keySpan, `${JSON.stringify(entry.key)} is left out`, 'A stack file has no such setting.');
    }
  }
  if (textIn(root, 'secretsprovider')?.includes('://')) {
    const hint = `To use a key service, run: drystone secrets rotate --stack ${name} ADDRESS`;
    findings.note(keyIn(root, 'secretsprovider')?.keySpan, `the stack ${name} gets a new key, on this computer`, hint);
  }
}

export async function readStackValues(
  stack: PulumiStack,
  handle: ProjectHandle,
  findings: Findings,
): Promise<StackValues> {
  reportSettings(stack, findings);
  const entries = sectionIn(stack.root, 'config');
  const decrypt = holdsCiphertext(stack.root) ? await unlock(stack, handle) : '';
  const opened = (node: Node): Value | undefined => {
    const ciphertext = ciphertextOf(node);
    if (ciphertext === undefined) return undefined;
    return secret((typeof decrypt === 'string' ? undefined : decrypt(ciphertext)) ?? UNKNOWN);
  };
  return {
    stack,
    values: entries.map((entry) => ({ entry, value: toValue(entry.value, undefined, opened) })),
    lockedBecause: typeof decrypt === 'string' ? decrypt : 'The encrypted text is damaged',
  };
}
