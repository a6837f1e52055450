import { ActionIcon, Alert, Anchor, Badge, Button, CopyButton, Group, Stack as Column, Text } from '@mantine/core';
import { Check, Copy, GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { entriesOf, SECRET_TEXT, type Json, type JsonObject } from '../../core/value.js';
import type { Program, ShownDeployment } from '../../server/programs/routes.js';
import type { RunBrief } from '../../server/runs/schemas.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { escapeBlock, escapeLine } from '../../ui/escape.js';
import { blockOf, formatValue } from '../../ui/format-value.js';
import { countOf } from '../../ui/phrases.js';
import { stackAddress, type StackTab } from '../addresses.js';
import { useApi } from '../api/queries.js';
import { tagsOf } from '../home/stack-card.js';
import { WaitingRuns } from '../home/waiting.js';
import { Few } from '../plan/few.js';
import { Section } from '../shared/page.js';
import { Loaded } from '../shared/states.js';
import { RelativeTime } from '../shared/time.js';
import { nameOf, Tab, urlOf } from './actions.js';
import { RunList } from './run-list.js';

const REFRESH = { refetchInterval: 10_000 };

function Output({ name, value }: { readonly name: string; readonly value: Json }): ReactNode {
  const text = typeof value === 'string' ? value : (blockOf(value)?.join('\n') ?? formatValue(value));
  const isSecret = value === SECRET_TEXT;
  return (
    <div>
      <dt>{escapeLine(name)}</dt>
      <dd>
        <span className={isSecret ? undefined : 'monospace written'}>
          {isSecret ? 'A secret, which the console never shows' : escapeBlock(text)}
        </span>
        {!isSecret && (
          <CopyButton value={text}>
            {({ copied, copy }) => (
              <ActionIcon variant="subtle" color="gray" aria-label={copied ? 'Copied' : `Copy ${name}`} onClick={copy}>
                {copied ? <Check size={15} /> : <Copy size={15} />}
              </ActionIcon>
            )}
          </CopyButton>
        )}
      </dd>
    </div>
  );
}

function Outputs({ url }: { readonly url: string }): ReactNode {
  const query = useApi<{ outputs: JsonObject }>(`${url}/outputs`, REFRESH);
  return (
    <Section title="Outputs" description="Values that the stack gives to its users, such as names and addresses.">
      <Loaded query={query}>
        {({ outputs }) =>
          Object.keys(outputs).length === 0 ? (
            <Text c="dimmed">None yet. If the program has outputs, they appear after a deployment.</Text>
          ) : (
            <Few items={entriesOf(outputs)} first={20}>
              {(shown) => (
                <dl className="facts">
                  {shown.map(([name, value]) => (
                    <Output key={name} name={name} value={value} />
                  ))}
                </dl>
              )}
            </Few>
          )
        }
      </Loaded>
    </Section>
  );
}

function NoProgram({ stack }: { readonly stack: Stack }): ReactNode {
  const mayConnect = stack.allowed.includes('administer');
  return (
    <Alert role="status" color="blue" icon={<GitBranch />} title="The server has no program for this stack yet">
      <Column gap="xs" align="flex-start">
        <span>
          {mayConnect ? 'Connect' : 'Ask an administrator to connect'} the git repository that holds it. A deployer can
          also send it from a terminal, with <code>drystone up --remote</code>.
        </span>
        {mayConnect && (
          <Button component={Link} href={stackAddress(nameOf(stack), 'manage')}>
            Connect a repository
          </Button>
        )}
      </Column>
    </Alert>
  );
}

function Summary({ stack }: { readonly stack: Stack }): ReactNode {
  const url = urlOf(stack);
  const runs = useApi<{ items: RunBrief[] }>(`${url}/runs`, { query: { limit: 5 }, ...REFRESH });
  const waiting = useApi<{ items: RunBrief[] }>(`${url}/runs`, { query: { status: 'waiting' }, ...REFRESH }).data;
  const resources = useApi<{ total: number }>(`${url}/resources`, { query: { limit: 1 }, ...REFRESH }).data;
  const deployment = useApi<ShownDeployment>(`${url}/deployment`).data;
  const program = useApi<Program>(`${url}/program`).data;
  const { drift, environments } = stack;
  const { git } = deployment ?? {};
  const link = (tab: StackTab, text: string): ReactNode => (
    <Anchor component={Link} href={stackAddress(nameOf(stack), tab)} inherit>
      {text}
    </Anchor>
  );
  const tags = tagsOf(stack).map((tag) => (
    <Badge key={tag} variant="default" fw={400}>
      {tag}
    </Badge>
  ));
  const facts: Record<string, ReactNode> = {
    Resources: resources && link('resources', countOf(resources.total, 'resource')),
    Drift: drift ? (
      <span>
        {link('drift', drift.count > 0 ? `${countOf(drift.count, 'resource')} changed elsewhere` : 'None')}, checked{' '}
        <RelativeTime time={drift.checked} />
      </span>
    ) : (
      link('drift', 'Not checked')
    ),
    Approval: stack.requiresApproval ? 'A second person approves each change' : 'Not required',
    Program: git ? `${git.repository}, branch ${git.branch}` : program?.deployed && 'Uploaded',
    'Deployed commit': program?.deployed?.commit?.slice(0, 8),
    Environments: environments.join(', '),
    Tags: tags.length > 0 && <Group gap={6}>{tags}</Group>,
  };
  return (
    <Column>
      {deployment && program && !git && !program.deployed && !waiting?.items.length && <NoProgram stack={stack} />}
      <WaitingRuns title="Waiting for a decision" runs={waiting?.items ?? []} />
      <div className="overview">
        <Column>
          <Outputs url={url} />
          <Section title="Latest runs" actions={<Text size="sm">{link('history', 'All runs')}</Text>}>
            <Loaded query={runs}>
              {({ items }) =>
                items.length > 0 ? <RunList runs={items} /> : <Text c="dimmed">No runs on this server yet.</Text>
              }
            </Loaded>
          </Section>
        </Column>
        <Section title="About">
          <dl className="facts">
            {Object.entries(facts)
              .filter(([, value]) => Boolean(value))
              .map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
          </dl>
        </Section>
      </div>
    </Column>
  );
}

export default function Overview(): ReactNode {
  return <Tab view={Summary} />;
}
