/** The actions of the audit log, which are also the events of webhooks, in words. */
import { nameProblem } from '../shared/words.js';
import type { Json } from '../../core/value.js';

/** By the part before the dot. */
export const FAMILIES: Readonly<Record<string, readonly [one: string, all: string]>> = {
  run: ['Run', 'Runs'],
  drift: ['Drift', 'Drift'],
  schedule: ['Schedule', 'Schedules'],
  settings: ['Settings', 'Settings'],
  deployment: ['Deployment settings', 'Deployment settings'],
  project: ['Project', 'Projects'],
  stack: ['Stack', 'Stacks'],
  state: ['State', 'State'],
  key: ['Stack key', 'Stack keys'],
  secrets: ['Secrets', 'Secrets'],
  'sign-in': ['Sign-in', 'Sign-ins'],
  refused: ['Refused', 'Refusals'],
  person: ['Person', 'People'],
  password: ['Password', 'Passwords'],
  team: ['Team', 'Teams'],
  grant: ['Role', 'Roles'],
  token: ['Token', 'Tokens'],
  environment: ['Environment', 'Environments'],
  policy: ['Policy', 'Policies'],
  template: ['Template', 'Templates'],
  order: ['Order', 'Orders'],
  webhook: ['Webhook', 'Webhooks'],
  audit: ['Audit log', 'Audit log'],
};

/** By the whole action, or else by the part after the dot. */
const VERBS: Readonly<Record<string, string>> = {
  'grant.create': 'given',
  'grant.delete': 'taken back',
  'token.delete': 'revoked',
  create: 'created',
  update: 'saved',
  change: 'changed',
  delete: 'deleted',
  remove: 'removed',
  end: 'ended',
  invite: 'invited',
  join: 'joined',
  link: 'reset link made',
  request: 'requested',
  waiting: 'waiting for approval',
  approve: 'approved',
  override: 'approved by its own requester',
  decline: 'declined',
  apply: 'being applied',
  outdated: 'out of date',
  comment: 'commented on',
  export: 'exported',
  upload: 'uploaded',
  issue: 'issued',
  rotate: 'rotated',
  use: 'used',
  save: 'saved',
  lock: 'locked',
  unlock: 'unlocked',
  confirm: 'confirmed',
  cancel: 'asked to stop',
  ping: 'tested',
  redeliver: 'sent again',
};

const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const list = new Intl.ListFormat('en-GB');
export const listInWords = (items: readonly string[] = []): string => list.format(items);

/** Such as "Members: ada and ben". Nothing if there are none. */
export const labelled = (label: string, items: readonly string[] = []): string =>
  items.length > 0 ? `${label}: ${listInWords(items)}` : '';

export function actionInWords(action: string): string {
  if (action === '*') return 'Everything in the audit log';
  if (action === 'ping') return 'Test message';
  const [family = '', verb = ''] = action.split('.');
  const [one, all] = FAMILIES[family] ?? [capital(family), capital(family)];
  return verb === '*' ? `${all}: everything` : `${one} ${VERBS[action] ?? VERBS[verb] ?? verb}`.trim();
}

export function valueInWords(value: Json | undefined): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.map(valueInWords).join(', ');
  const said = Object.entries(value).map(([name, inner]) => [name, valueInWords(inner)]);
  return said.flatMap(([name, text]) => (text ? `${name}: ${text}` : [])).join(' · ');
}

/** Tags as a form holds them: each is NAME=VALUE. */
export const pairsOf = (tags: Record<string, string> = {}): string[] =>
  Object.entries(tags).map((pair) => pair.join('='));

export function tagsIn(pairs: readonly string[]): Record<string, string> {
  const tags = Object.fromEntries(
    pairs.map((pair) => pair.split(/\s*=\s*(.*)/s)).map(([tag = '', value = '']) => [tag, value]),
  );
  const misnamed = Object.keys(tags).find((tag) => !tag || nameProblem(tag));
  if (misnamed !== undefined) throw new Error(`"${misnamed}" is not the name of a tag. Write a tag like tier=gold`);
  return tags;
}
