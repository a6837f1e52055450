import { Group, NativeSelect, Stack as Column, Table, Text } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { listWords } from '../../core/spelling.js';
import { identical } from '../../core/value.js';
import type { Program } from '../../server/programs/routes.js';
import type { Settings } from '../../server/settings/settings.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { escapeLine } from '../../ui/escape.js';
import { api } from '../api/client.js';
import { useAll } from '../api/queries.js';
import { useAddressState } from '../shared/address-state.js';
import { labelOf } from '../settings/rules.js';
import { Section } from '../shared/page.js';
import { Empty, Loaded, Loading } from '../shared/states.js';
import { Tab, urlOf } from './actions.js';
import { compare, heldBy, inOrder, shown, type Compared } from './differences.js';
import { Promote } from './promote.js';

const MOST_COLUMNS = 6;

async function read(stack: Stack): Promise<Compared> {
  const url = urlOf(stack);
  const [settings, { outline }] = await Promise.all([
    api.get<Settings>(`${url}/settings`),
    api.get<Program>(`${url}/program`),
  ]);
  return { stack, settings, outline };
}

function Differences({ all, own }: { readonly all: readonly Compared[]; readonly own: Compared }): ReactNode {
  const known = all.filter(({ outline }) => outline);
  const unknown = all.filter(({ outline }) => !outline).map(({ stack }) => stack.name);
  const { differing, secret } = compare(known);
  const notes = [
    secret.length > 0 && `Secrets cannot be compared: ${listWords(secret.map(labelOf))}.`,
    unknown.length > 0 && `Left out until the server has made a plan for them: ${listWords(unknown)}.`,
  ].filter(Boolean);
  return (
    <>
      {known.length > 1 && differing.length === 0 && <Text>These stacks have the same values.</Text>}
      {differing.length > 0 && (
        <div className="differences" role="group" aria-label="Values by stack" tabIndex={0}>
          <Table>
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Setting</Table.Th>
                {known.map((one) => (
                  <Table.Th key={one.stack.name}>
                    {one.stack.name} {one === own && '(this one)'}
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {differing.map((name) => (
                <Table.Tr key={name}>
                  <Table.Th scope="row">{escapeLine(labelOf(name))}</Table.Th>
                  {known.map((one) => {
                    const held = heldBy(one, name);
                    const differs = own.outline && !identical(held.value, heldBy(own, name).value);
                    return (
                      <Table.Td key={one.stack.name}>
                        <code data-tone={differs ? 'caution' : undefined}>{shown(held)}</code>
                        <Text size="xs" c="dimmed">
                          {held.origin}
                        </Text>
                      </Table.Td>
                    );
                  })}
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </div>
      )}
      {notes.length > 0 && (
        <Text size="sm" c="dimmed" className="written">
          {notes.join(' ')}
        </Text>
      )}
    </>
  );
}

function Comparison({ stack, stacks }: { readonly stack: Stack; readonly stacks: readonly Stack[] }): ReactNode {
  const names = stacks.map(({ name }) => name);
  const [givenFrom, setFrom] = useAddressState('from');
  const [givenTo, setTo] = useAddressState('to');
  // At first it promotes from this stack to the next, or into this one if it is the last.
  const usual = names[Math.max(0, Math.min(names.indexOf(stack.name), names.length - 2))] as string;
  const from = names.includes(givenFrom) ? givenFrom : usual;
  const targets = names.filter((name) => name !== from);
  const to = targets.includes(givenTo) ? givenTo : (names[names.indexOf(from) + 1] ?? (targets.at(-1) as string));
  const wanted = [...new Set([stack.name, from, to, ...names])].slice(0, MOST_COLUMNS);
  const columns = stacks.filter(({ name }) => wanted.includes(name));
  const query = useQuery({
    queryKey: ['compare', columns.map(urlOf)],
    queryFn: () => Promise.all(columns.map(read)),
    placeholderData: keepPreviousData,
  });
  const more = names.length > MOST_COLUMNS ? ' To see another stack, choose it below.' : '';
  return (
    <Loaded query={query}>
      {(all) => {
        const [own, source, target] = [stack.name, from, to].map((name) => all.find((one) => one.stack.name === name));
        return (
          <Column>
            <Section
              title="Settings that differ"
              description={`Each value with where it comes from. Those from files are as the stack’s last plan read them.${more}`}
            >
              {own && <Differences all={all} own={own} />}
            </Section>
            {stacks.some(({ allowed }) => allowed.includes('change-settings')) && (
              <Section title="Promote settings" description="Give one stack values that have worked in another.">
                <Group grow maw={480}>
                  <NativeSelect
                    label="From"
                    data={names}
                    value={from}
                    onChange={(event) => setFrom(event.target.value)}
                  />
                  <NativeSelect label="To" data={targets} value={to} onChange={(event) => setTo(event.target.value)} />
                </Group>
                {source && target ? <Promote key={`${from} ${to}`} from={source} to={target} /> : <Loading />}
              </Section>
            )}
          </Column>
        );
      }}
    </Loaded>
  );
}

function WithOthers({ stack }: { readonly stack: Stack }): ReactNode {
  const query = useAll<Stack>('/api/stacks', { query: { project: stack.project } });
  return (
    <Loaded query={query}>
      {(stacks) =>
        stacks.length > 1 ? (
          <Comparison stack={stack} stacks={inOrder(stacks)} />
        ) : (
          <Empty icon={GitCompareArrows} title="There is no other stack to compare with">
            When you can see a second stack of {stack.project}, this shows how their settings differ.
          </Empty>
        )
      }
    </Loaded>
  );
}

export default function Compare(): ReactNode {
  return <Tab tab="compare" view={WithOthers} />;
}
