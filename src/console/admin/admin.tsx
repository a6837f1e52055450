import './admin.css';
import { Lock } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import { Redirect, useParams } from 'wouter';
import type { Project, Stack } from '../../server/stacks/schemas.js';
import { PATHS } from '../addresses.js';
import { useAll } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { LinkTabs, Page } from '../shared/page.js';
import { Empty, HomeButton, Loaded } from '../shared/states.js';
import { AuditLog } from './audit-log.js';
import { Revealed } from './editor.js';
import { Environments } from './environments.js';
import { People, Teams } from './people.js';
import { placeOfStack, type PartProps } from './places.js';
import { Policies } from './policies.js';
import { Roles } from './roles.js';
import { Schedules } from './schedules.js';
import { Templates } from './templates.js';
import { Runners, Tokens } from './tokens.js';
import { Webhooks } from './webhooks.js';

interface Part {
  readonly path: string;
  readonly label: string;
  readonly view: ComponentType<PartProps>;
  /** What one must administer to see it. */
  readonly needs: 'server' | 'anything' | 'nothing';
}

const PARTS: readonly Part[] = [
  { path: 'people', label: 'People', view: People, needs: 'server' },
  { path: 'teams', label: 'Teams', view: Teams, needs: 'server' },
  { path: 'roles', label: 'Roles', view: Roles, needs: 'anything' },
  { path: 'tokens', label: 'Tokens', view: Tokens, needs: 'server' },
  { path: 'catalogue', label: 'Catalogue', view: Templates, needs: 'anything' },
  { path: 'environments', label: 'Environments', view: Environments, needs: 'server' },
  { path: 'policies', label: 'Policies', view: Policies, needs: 'server' },
  { path: 'schedules', label: 'Schedules', view: Schedules, needs: 'nothing' },
  { path: 'webhooks', label: 'Webhooks', view: Webhooks, needs: 'anything' },
  { path: 'runners', label: 'Runners', view: Runners, needs: 'server' },
  { path: 'audit', label: 'Audit log', view: AuditLog, needs: 'anything' },
];

const administers = ({ allowed }: Pick<Project, 'allowed'>): boolean => allowed.includes('administer');
const addressOf = (path = ''): string => `${PATHS.admin}/${path}`;

export default function Admin(): ReactNode {
  const me = useMe();
  const { part: path, item } = useParams<{ part?: string; item?: string }>();
  const projects = useAll<Project>('/api/projects');
  const stacks = useAll<Stack>('/api/stacks');
  const has = { server: administers(me), anything: me.grants.some(({ role }) => role === 'admin'), nothing: true };
  const shown = PARTS.filter(({ needs }) => has[needs]);
  const part = PARTS.find((one) => one.path === path);
  if (!part) return <Redirect to={addressOf(shown[0]?.path)} replace />;

  const both = {
    data: projects.data && stacks.data && { projects: projects.data, stacks: stacks.data },
    error: projects.error ?? stacks.error,
    refetch: () => Promise.all([projects.refetch(), stacks.refetch()]),
  };
  const places = [
    ...(has.server ? [''] : []),
    ...(projects.data ?? []).filter(administers).map(({ name }) => name),
    ...(stacks.data ?? []).filter(administers).map(placeOfStack),
  ];
  const tabs = shown.map((one) => ({ label: one.label, href: addressOf(one.path) }));
  return (
    <Page title="Administration" windowTitle={`${part.label} · Administration`}>
      {tabs.length > 1 && <LinkTabs label="Administration" tabs={tabs} current={addressOf(path)} />}
      {has[part.needs] ? (
        <Loaded query={both}>{(lists) => <part.view {...lists} places={places} item={item} />}</Loaded>
      ) : (
        <Empty icon={Lock} title="Your role does not allow this" action={<HomeButton />}>
          Ask an administrator of the server.
        </Empty>
      )}
      <Revealed />
    </Page>
  );
}
