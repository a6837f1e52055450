import { Badge, MultiSelect, Switch, TagsInput, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Grant, Team } from '../../server/access/schemas.js';
import type { Link, Person } from '../../server/people/schemas.js';
import { api } from '../api/client.js';
import { useAll } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { exactTime } from '../shared/time.js';
import { Editor, NameField, reveal } from './editor.js';
import { deletion, List, type RowAction } from './list.js';
import { scopeOf, type PartProps } from './places.js';
import { RoleFields, roleInWords } from './roles.js';
import { labelled, listInWords } from './words.js';

const SIGNS_IN = { password: '', sso: 'Single sign-on', token: 'Token only' };

function revealLink({ name, invited }: Person, { url, expires }: Link): void {
  reveal({
    title: `Send this link to ${name}`,
    label: invited ? 'Invitation link' : 'Reset link',
    value: url,
    children: `Whoever opens it chooses the password, so send it privately. It works once, until ${exactTime(expires)}.`,
  });
}

function Invitation({ places }: Pick<PartProps, 'places'>): ReactNode {
  return (
    <Editor
      title="Invite someone"
      initial={{ name: '', displayName: '', hasRole: true, role: 'viewer', place: '' }}
      action="Make the invitation"
      save={async ({ hasRole, role, place, ...names }) => {
        const grants = hasRole ? [{ role, ...scopeOf(place) }] : [];
        const made = await api.post<Person & { link: Link }>('/api/people', { ...names, grants });
        revealLink(made, made.link);
      }}
    >
      {({ draft, bind, tick }) => (
        <>
          <NameField label="User name" description="They sign in with it. It cannot be changed." {...bind('name')} />
          <TextInput label="Full name" maxLength={200} {...bind('displayName')} />
          <Switch label="Give them a role now" {...tick('hasRole')} />
          {draft.hasRole && <RoleFields bind={bind} places={places} />}
        </>
      )}
    </Editor>
  );
}

function actionsOn(person: Person): (RowAction | false)[] {
  const { name, invited, disabled, signsInWith } = person;
  const url = `/api/people/${name}`;
  if (disabled)
    return [{ label: 'Enable', run: () => api.patch(url, { disabled: false }), done: 'They can sign in again' }];
  return [
    signsInWith === 'password' && {
      label: invited ? 'Invite again' : 'Reset password',
      run: async () => revealLink(person, await api.post<Link>(`${url}/link`)),
      question: {
        title: `Make a new link for ${name}?`,
        text: 'With it, they choose a password. Any earlier link stops working.',
        action: 'Make the link',
        danger: false,
      },
    },
    {
      label: 'Disable',
      run: () => api.patch(url, { disabled: true }),
      question: {
        title: `Disable ${name}?`,
        text: "They are signed out at once. Every token and link that they made stops working for good, teams' and runners' too. You can enable them again.",
        action: 'Disable them',
      },
      done: 'They are disabled',
    },
  ];
}

export function People({ places }: PartProps): ReactNode {
  const me = useMe();
  const grants = useAll<Grant>('/api/grants').data ?? [];
  return (
    <List
      title="People"
      description="Everyone who can sign in. Drystone sends no email, so you pass on each link yourself."
      add="Invite someone"
      query={useAll<Person>('/api/people')}
      empty="Choose Invite someone to add the first person."
      row={(person) => ({
        key: person.name,
        title: person.displayName ? `${person.displayName} (${person.name})` : person.name,
        badges: (
          <>
            {person.name === me.name && <Badge>You</Badge>}
            {person.invited && <Badge color="yellow">Invited</Badge>}
            {person.disabled && <Badge color="red">Disabled</Badge>}
            {SIGNS_IN[person.signsInWith] && <Badge color="gray">{SIGNS_IN[person.signsInWith]}</Badge>}
          </>
        ),
        lines: [
          person.email,
          grants
            .filter((grant) => grant.person === person.name)
            .map(roleInWords)
            .join(' · '),
          labelled('Teams', person.teams),
        ],
        editable: true,
        actions: person.name === me.name ? [] : actionsOn(person),
      })}
      editor={(person) =>
        person ? (
          <Editor
            title={`Edit ${person.name}`}
            initial={{ displayName: person.displayName }}
            save={(draft) => api.patch(`/api/people/${person.name}`, draft)}
            done="The name is saved"
          >
            {({ bind }) => <TextInput label="Full name" maxLength={200} data-autofocus {...bind('displayName')} />}
          </Editor>
        ) : (
          <Invitation places={places} />
        )
      }
    />
  );
}

function TeamEditor({ team }: { readonly team: Team | undefined }): ReactNode {
  const people = useAll<Person>('/api/people').data ?? [];
  const { name = '', description = '', members = [], groups = [], version } = team ?? {};
  return (
    <Editor
      title={team ? `Edit the team ${name}` : 'New team'}
      initial={{ name, description, members, groups, version }}
      save={({ name: given, ...edit }) =>
        team ? api.patch(`/api/teams/${name}`, edit) : api.post('/api/teams', { name: given, ...edit })
      }
      done="The team is saved"
    >
      {({ bind }) => (
        <>
          {!team && <NameField {...bind('name')} />}
          <TextInput label="Description" maxLength={1000} {...bind('description')} />
          <MultiSelect label="Members" searchable data={people.map((person) => person.name)} {...bind('members')} />
          <TagsInput
            label="Single sign-on groups"
            description="Whoever signs in with one of these groups is a member too. Press Enter after each."
            splitChars={[]}
            {...bind('groups')}
          />
        </>
      )}
    </Editor>
  );
}

export function Teams(): ReactNode {
  return (
    <List
      title="Teams"
      description="Each member of a team has all of the team's roles."
      add="New team"
      query={useAll<Team>('/api/teams')}
      empty="There are no teams yet. Make one to give the same roles to several people."
      row={({ name, description, members, groups, groupMembers, grants, mark }) => ({
        mark,
        key: name,
        title: name,
        lines: [
          description,
          labelled('Members', [...members, ...groupMembers]) || 'No members yet',
          groups.length > 0 && `Includes everyone in ${listInWords(groups)}`,
          grants.map(roleInWords).join(' · ') || 'No role yet. Give it one under Roles.',
        ],
        editable: true,
        actions: [
          deletion(`the team ${name}`, 'Its members lose its roles, and its tokens stop working.', () =>
            api.delete(`/api/teams/${name}`),
          ),
        ],
      })}
      editor={(team) => <TeamEditor team={team} />}
    />
  );
}
