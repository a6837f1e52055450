import type { InferFields, Mistake } from '../../../../src/plugin/index.js';

const ROLES = new Map([
  ['reader', 'READER'],
  ['writer', 'WRITER'],
  ['owner', 'OWNER'],
  ['roles/bigquery.dataviewer', 'READER'],
  ['roles/bigquery.dataeditor', 'WRITER'],
  ['roles/bigquery.dataowner', 'OWNER'],
]);
const canonicalRole = (role: string): string => ROLES.get(role.toLowerCase()) ?? role;
const lowerCase = (text: string): string => text.toLowerCase();

const email = {
  type: 'string',
  optional: true,
  canonical: lowerCase,
  pattern: '^[^\\s@:]+@[^\\s@]+\\.[^\\s@]+$',
  message: 'Give an email address alone, such as ana@example.com.',
} as const;

const grantFields = {
  role: {
    type: 'string',
    optional: true,
    canonical: canonicalRole,
    description: 'READER, WRITER, OWNER, or a role’s full name such as roles/bigquery.metadataViewer.',
  },
  user: { ...email, description: 'The email address of a person or a service account.' },
  group: { ...email, description: 'The email address of a Google group.' },
  domain: {
    type: 'string',
    optional: true,
    canonical: lowerCase,
    pattern: '^[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+$',
    message: 'Give a domain alone, such as example.com.',
    description: 'Everyone who signs in with an address at this domain.',
  },
  specialGroup: {
    type: 'string',
    optional: true,
    allowed: ['projectOwners', 'projectWriters', 'projectReaders', 'allAuthenticatedUsers'],
    description: 'One of Google’s own groups. allAuthenticatedUsers is anyone with a Google account.',
  },
  iamMember: {
    type: 'string',
    optional: true,
    // BigQuery moves these kinds to their own fields, which would look like drift.
    pattern: '^(?!(user|group|domain|serviceAccount):)\\S+$',
    message: 'Put a person or a service account under "user", a group under "group" and a domain under "domain".',
    description: 'Any other kind of member, such as principalSet://... or allUsers.',
  },
  view: {
    type: 'string',
    optional: true,
    reference: 'id',
    pattern: '^.+\\.\\w+\\.[^.]+$',
    message: 'Give the view itself, as ${my-view}, or its id: project.dataset.view.',
    description:
      'An authorized view: a view in another dataset that may read this dataset on behalf of its users. It takes no role.',
  },
} as const;

const GRANTEES = ['user', 'group', 'domain', 'specialGroup', 'iamMember', 'view'] as const;

export const accessInputs = {
  access: {
    items: { fields: grantFields },
    default: [],
    unordered: true,
    identifiedBy: GRANTEES,
    description:
      'Access grants in addition to BigQuery’s defaults. Each item has a role and one of user, group, domain, specialGroup or iamMember.',
  },
  projectAccess: {
    default: true,
    description:
      'Whether the project’s viewers can read the dataset and its editors can change it. The project’s owners always can.',
  },
} as const;

type Grant = InferFields<typeof grantFields>;
export type Access = InferFields<typeof accessInputs>;

export interface AccessEntry {
  readonly role?: string;
  readonly userByEmail?: string;
  readonly groupByEmail?: string;
  readonly domain?: string;
  readonly specialGroup?: string;
  readonly iamMember?: string;
  readonly view?: { readonly projectId: string; readonly datasetId: string; readonly tableId: string };
  readonly condition?: unknown;
}

const PROJECT_OWNERS: Grant = { role: 'OWNER', specialGroup: 'projectOwners' };
const PROJECT_MEMBERS: readonly Grant[] = [
  { role: 'WRITER', specialGroup: 'projectWriters' },
  { role: 'READER', specialGroup: 'projectReaders' },
];

function keyOf({ role, user, group, domain, specialGroup, iamMember, view }: Grant): string {
  const addresses = [user, group, domain].map((address) => address?.toLowerCase());
  return JSON.stringify([role && canonicalRole(role), addresses, specialGroup, iamMember, view]);
}

/** Undefined for what `access` cannot say, such as a grant to a routine or one with a condition. Those are left alone. */
function grantOf(entry: AccessEntry): Grant | undefined {
  const { role, userByEmail: user, groupByEmail: group, domain, specialGroup, iamMember, view } = entry;
  if (view) return { view: `${view.projectId}.${view.datasetId}.${view.tableId}` };
  const grant = { role, user, group, domain, specialGroup, iamMember } as Grant;
  return !entry.condition && GRANTEES.some((field) => grant[field] !== undefined) ? grant : undefined;
}

function entryOf({ role, user, group, view, ...others }: Grant): AccessEntry {
  if (view === undefined)
    return { role: role && canonicalRole(role), userByEmail: user, groupByEmail: group, ...others };
  const [, projectId = '', datasetId = '', tableId = ''] = /^(.+)\.(\w+)\.([^.]+)$/.exec(view) ?? [];
  return { view: { projectId, datasetId, tableId } };
}

/** An identity from a workload or workforce pool has no email address, and is named as a principal instead. */
function individualIn({ user, iamMember }: Grant): string | undefined {
  return iamMember?.startsWith('principal://') ? iamMember : user;
}

/** BigQuery makes whoever creates a dataset an owner, and does not mark that entry. With several owners, none is chosen. */
export function likelyCreator(entries: readonly AccessEntry[], written: readonly Grant[]): string | undefined {
  const listed = new Set(written.map(keyOf));
  const grants = entries.flatMap((entry) => grantOf(entry) ?? []);
  const owners = grants.filter((grant) => grant.role === 'OWNER' && !listed.has(keyOf(grant)));
  const individuals = owners.flatMap((grant) => individualIn(grant) ?? []);
  return individuals.length === 1 ? individuals[0] : undefined;
}

/** The entries that BigQuery adds by itself appear only where the user has written them too. */
export function readAccess(
  entries: readonly AccessEntry[],
  written: Access | undefined,
  creator: string | undefined,
): Access {
  const grants = new Map(entries.flatMap((entry) => grantOf(entry) ?? []).map((grant) => [keyOf(grant), grant]));
  const listed = new Set(written?.access.map(keyOf));
  const members = PROJECT_MEMBERS.map(keyOf);
  const writtenOut = written?.projectAccess === false && members.every((key) => listed.has(key));
  const projectAccess = !writtenOut && members.every((key) => grants.has(key));
  const ofCreator = [{ user: creator }, { iamMember: creator }].map((member) => keyOf({ role: 'OWNER', ...member }));
  const implied = [keyOf(PROJECT_OWNERS), ...ofCreator, ...(projectAccess ? members : [])];
  return {
    projectAccess,
    access: [
      ...(written?.access ?? []).filter((grant) => grants.has(keyOf(grant))),
      ...[...grants].filter(([key]) => !listed.has(key) && !implied.includes(key)).map(([, grant]) => grant),
    ],
  };
}

/** BigQuery takes only the whole list. This removes only the entries whose removal the plan showed. */
export function accessPatch(
  entries: readonly AccessEntry[],
  before: Access,
  wanted: Access,
): { access?: AccessEntry[] } {
  const needed = new Map(
    [...wanted.access, ...(wanted.projectAccess ? PROJECT_MEMBERS : [])].map((grant) => [keyOf(grant), grant]),
  );
  const removable = new Set([...before.access, ...PROJECT_MEMBERS].map(keyOf));
  removable.delete(keyOf(PROJECT_OWNERS));

  const present = new Set<string>();
  const kept = entries.filter((entry) => {
    const grant = grantOf(entry);
    if (!grant) return true;
    const key = keyOf(grant);
    present.add(key);
    return needed.has(key) || !removable.has(key);
  });
  const added = [...needed].filter(([key]) => !present.has(key)).map(([, grant]) => entryOf(grant));
  return added.length > 0 || kept.length < entries.length ? { access: [...kept, ...added] } : {};
}

export function checkAccess(access: readonly Grant[], report: (mistake: Mistake) => void): void {
  for (const [index, grant] of access.entries()) {
    const path = ['access', index];
    const grantees = GRANTEES.filter((field) => field in grant);
    if (grantees.length !== 1) {
      report({
        path,
        message: `this item ${grantees.length === 0 ? 'does not say who gets access' : `has ${grantees.join(' and ')}`}`,
        hint: `Give each item exactly one of ${GRANTEES.join(', ')}.`,
      });
    } else if (grantees[0] === 'view') {
      if ('role' in grant) report({ path: [...path, 'role'], message: 'a view takes no role', hint: 'Remove "role".' });
    } else if (grant.role === undefined) {
      report({ path, message: 'this item has no role', hint: 'Add "role: READER", or WRITER or OWNER.' });
    } else if (
      !/^(READER|WRITER|OWNER|((projects|organizations)\/[^/]+\/)?roles\/[\w.]+)$/.test(canonicalRole(grant.role))
    ) {
      report({
        path: [...path, 'role'],
        message: 'BigQuery has no such role',
        hint: 'Use READER, WRITER, OWNER, or a role’s full name such as roles/bigquery.metadataViewer.',
      });
    }
  }
  const seen = new Set<string>();
  for (const [index, grant] of access.entries()) {
    const key = keyOf(grant);
    if (seen.has(key)) {
      report({
        path: ['access', index],
        message: 'this access is already given above',
        hint: 'Remove one of the two.',
      });
    }
    seen.add(key);
  }
}
