import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../../../src/cloud/proxy.js';
import { ProviderError } from '../../../../src/plugin/index.js';
import { GUID } from '../settings.js';

const SUBSCRIPTION = new RegExp(`^${GUID}$`);

export function subscriptionInEnvironment(env: Environment): string | undefined {
  const name = ['AZURE_SUBSCRIPTION_ID', 'ARM_SUBSCRIPTION_ID'].find((candidate) => env[candidate]);
  if (name === undefined) return undefined;
  const id = env[name]?.trim() ?? '';
  if (SUBSCRIPTION.test(id)) return id.toLowerCase();
  throw new ProviderError(`${name} does not hold the id of a subscription`, {
    code: 'invalid-value',
    hint: 'Set it to an id such as 11111111-2222-3333-4444-555555555555. To list yours: az account list',
  });
}

interface CliProfile {
  readonly subscriptions: readonly { readonly id: string; readonly isDefault?: boolean }[];
}

async function subscriptionOfCli(env: Environment): Promise<string | undefined> {
  const home = process.platform === 'win32' ? env.USERPROFILE : env.HOME;
  const folder = env.AZURE_CONFIG_DIR || (home && join(home, '.azure'));
  if (!folder) return undefined;
  try {
    // The Azure CLI writes a byte order mark, which the decoder drops.
    const text = new TextDecoder().decode(await readFile(join(folder, 'azureProfile.json')));
    const id = (JSON.parse(text) as CliProfile).subscriptions.find(({ isDefault }) => isDefault)?.id ?? '';
    return SUBSCRIPTION.test(id) ? id.toLowerCase() : undefined;
  } catch {
    // Whether the profile is missing or damaged, signing in again writes a new one.
    return undefined;
  }
}

export async function defaultSubscription(env: Environment): Promise<string> {
  const subscription = subscriptionInEnvironment(env) ?? (await subscriptionOfCli(env));
  if (subscription !== undefined) return subscription;
  throw new ProviderError('no Azure subscription is chosen', {
    code: 'no-credentials',
    hint: 'Run "az login", or set "subscription" under providers.azure.config, or set AZURE_SUBSCRIPTION_ID. To try it without an account, use a stack with "sandbox: true".',
  });
}
