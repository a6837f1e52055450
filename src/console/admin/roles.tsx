import { Badge, NativeSelect, Radio, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Role } from '../../server/access/roles.js';
import type { Grant, ScopedRole, Team } from '../../server/access/schemas.js';
import type { Person } from '../../server/people/schemas.js';
import { api } from '../api/client.js';
import { useAll } from '../api/queries.js';
import { Problem } from '../shared/states.js';
import { Editor, REQUIRED, type Fields } from './editor.js';
import { List } from './list.js';
import { apiOf, placeChoices, placeInWords, placeOf, usePlace, type PartProps } from './places.js';

const ROLES: Readonly<Record<Role, { readonly label: string; readonly description: string }>> = {
  viewer: { label: 'Viewer', description: 'Sees stacks, their resources and their runs.' },
  requester: { label: 'Requester', description: 'Also changes settings, and asks for deployments.' },
  approver: { label: 'Approver', description: "A requester who also approves other people's plans." },
  deployer: {
    label: 'Deployer',
    description: 'A requester who also changes programs, can read secrets, and deploys where no approval is required.',
  },
  admin: { label: 'Administrator', description: 'Does all of this, and gives roles to others.' },
};

export const roleInWords = (given: ScopedRole): string =>
  `${ROLES[given.role].label} of ${placeInWords(placeOf(given))}`;

interface RoleFieldsProps {
  readonly bind: (key: 'role' | 'place') => ReturnType<Fields<{ text: string }>['bind']>;
  readonly places: readonly string[];
}

export function RoleFields({ bind, places }: RoleFieldsProps): ReactNode {
  return (
    <>
      <NativeSelect label="Where" data={placeChoices(places)} {...bind('place')} />
      <Radio.Group label="Role" {...bind('role')}>
        <Stack gap="xs" mt="xs">
          {Object.entries(ROLES).map(([role, words]) => (
            <Radio key={role} value={role} {...words} />
          ))}
        </Stack>
      </Radio.Group>
    </>
  );
}

function NewRole({ places, place }: { readonly places: readonly string[]; readonly place: string }): ReactNode {
  const people = useAll<Person>('/api/people');
  const teams = useAll<Team>('/api/teams');
  const holders = [
    { value: '', label: 'Choose a person or a team' },
    ...(people.data ?? []).map(({ name, displayName }) => ({
      value: `person ${name}`,
      label: displayName ? `${displayName} (${name})` : name,
    })),
    ...(teams.data ?? []).map(({ name }) => ({ value: `team ${name}`, label: `Team: ${name}` })),
  ];
  return (
    <Editor
      title="Give a role"
      initial={{ holder: '', role: 'viewer', place }}
      action="Give the role"
      done="The role is given"
      save={(draft) => {
        const [kind = '', name] = draft.holder.split(' ');
        return api.post(`${apiOf(draft.place)}/grants`, { role: draft.role, [kind]: name });
      }}
    >
      {({ bind }) => (
        <>
          <Problem error={people.error ?? teams.error} />
          <NativeSelect label="To" data={holders} data-autofocus {...REQUIRED} {...bind('holder')} />
          <RoleFields bind={bind} places={places} />
        </>
      )}
    </Editor>
  );
}

const holderOf = ({ person, team = '' }: Grant): string => person ?? team;

export function Roles({ places }: PartProps): ReactNode {
  const [place, chooser] = usePlace(places, 'Show the roles within');
  const grants = useAll<Grant>(`${apiOf(place)}/grants`, {
    select: (all) => all.toSorted((a, b) => holderOf(a).localeCompare(holderOf(b))),
  });
  return (
    <List
      title="Roles"
      description="A role says what a person or a team may do. One on the server or a project also holds for each stack in it."
      add="Give a role"
      above={chooser}
      query={grants}
      empty="No role was given here. Choose Give a role to let someone in."
      row={(grant) => ({
        key: grant.id,
        title: holderOf(grant),
        badges: grant.team && <Badge color="blue">Team</Badge>,
        lines: [roleInWords(grant)],
        actions: [
          {
            label: 'Take back',
            run: () => api.delete(`${apiOf(place)}/grants/${grant.id}`),
            question: {
              title: `Take this role from ${holderOf(grant)}?`,
              text: `${roleInWords(grant)}. It ends at once. Their other roles stay.`,
              action: 'Take it back',
            },
            done: 'The role is taken back',
          },
        ],
      })}
      editor={() => <NewRole places={places} place={place} />}
    />
  );
}
