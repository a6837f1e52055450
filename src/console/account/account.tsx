import {
  Badge,
  Button,
  Group,
  PasswordInput,
  Radio,
  SimpleGrid,
  Stack,
  Text,
  useMantineColorScheme,
  type MantineColorScheme,
} from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { api } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { useNewPassword } from '../getting-in/new-password.js';
import { Form } from '../shared/form.js';
import { Page, Section } from '../shared/page.js';
import { Problem } from '../shared/states.js';
import { OwnTokens } from './own-tokens.js';

function Roles(): ReactNode {
  const { grants, teams } = useMe();
  return (
    <Section title="Your roles" description="An administrator can change them.">
      {grants.length === 0 && (
        <Text>You have no role yet, so you cannot see any stack. Ask an administrator for one.</Text>
      )}
      {grants.map(({ id, role, project, stack, team }) => (
        <Group key={id} gap="xs">
          <Badge>{role}</Badge>
          <Text size="sm" miw={0}>
            {project ? `in ${[project, stack].filter(Boolean).join(' / ')}` : 'in every project'}
            {team && `, through the team ${team}`}
          </Text>
        </Group>
      ))}
      {teams.length > 0 && <Text size="sm">Your teams: {teams.join(', ')}</Text>}
    </Section>
  );
}

function Appearance(): ReactNode {
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  return (
    <Section title="Appearance" description="It is saved in this browser.">
      <Radio.Group
        label="Colours"
        value={colorScheme}
        onChange={(value) => setColorScheme(value as MantineColorScheme)}
      >
        <Group mt="xs">
          <Radio value="auto" label="Same as my device" />
          <Radio value="light" label="Light" />
          <Radio value="dark" label="Dark" />
        </Group>
      </Radio.Group>
    </Section>
  );
}

function PasswordForm({ onSuccess }: { readonly onSuccess: () => void }): ReactNode {
  const { name } = useMe();
  const [current, setCurrent] = useInputState('');
  const { password, fields, validate } = useNewPassword('New password');
  const options = { done: 'Your password is changed', inline: true, onSuccess };
  const change = useAction(() => api.put('/api/me/password', { current, password }), options);
  return (
    <Form onSubmit={() => validate() && change.mutate()}>
      {/* It tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={name} />
      <PasswordInput
        label="Current password"
        value={current}
        onChange={setCurrent}
        autoComplete="current-password"
        required
        withAsterisk={false}
      />
      {fields}
      <Problem error={change.error} />
      <Group>
        <Button type="submit" loading={change.isPending}>
          Change password
        </Button>
      </Group>
    </Form>
  );
}

export default function Account(): ReactNode {
  const { name, person } = useMe();
  const [changes, setChanges] = useState(0);
  return (
    <Page
      title="Your account"
      description={`Signed in as ${person?.displayName ? `${person.displayName} (${name})` : name}`}
    >
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg" style={{ alignItems: 'start' }}>
        <Stack gap="lg">
          <Roles />
          <Appearance />
        </Stack>
        {person?.signsInWith === 'password' ? (
          <Section
            title="Password"
            description="Changing it signs you out in other browsers. Your tokens keep working."
          >
            <PasswordForm key={changes} onSuccess={() => setChanges(changes + 1)} />
          </Section>
        ) : (
          <Section title="Password" description="You use single sign-on, so your password is not kept here." />
        )}
      </SimpleGrid>
      <OwnTokens />
    </Page>
  );
}
