/** The page behind the link for the first administrator, an invitation and a forgotten password. */
import { Button, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LinkKind } from '../../server/database/access-tables.js';
import { PATHS } from '../addresses.js';
import { api, hasCode } from '../api/client.js';
import { Alone } from '../shared/alone.js';
import { Form } from '../shared/form.js';
import { Loaded, Problem } from '../shared/states.js';
import { nameProblem } from '../shared/words.js';
import { useLinkCode } from './link-code.js';
import { useNewPassword } from './new-password.js';

interface CheckedLink {
  readonly kind: LinkKind;
  readonly person?: string;
}

const WORDS: Readonly<Record<LinkKind, { title: string; description: string; action: string }>> = {
  setup: {
    title: 'Welcome to Drystone',
    description: 'Make the first account. It will be an administrator, and can invite everyone else.',
    action: 'Make my account',
  },
  join: { title: 'You are invited', description: 'Choose a password, and you are in.', action: 'Join' },
  reset: {
    title: 'Choose a new password',
    description: 'This also signs you out everywhere else.',
    action: 'Save and sign in',
  },
};

function PasswordForm({
  code,
  link: { kind, person },
}: {
  readonly code: string;
  readonly link: CheckedLink;
}): ReactNode {
  const [name, setName] = useInputState(person ?? '');
  const [displayName, setDisplayName] = useInputState('');
  const { password, fields, validate } = useNewPassword('Password');
  const isSetUp = kind === 'setup';
  const save = useMutation({
    mutationFn: () =>
      isSetUp
        ? api.post('/api/links/setup', { code, name: name.trim(), displayName, password })
        : api.post('/api/links/password', { code, password }),
    // This takes the link out of the browser's history, and whoever was signed in before out of memory.
    onSuccess: () => location.replace(PATHS.home),
  });
  const problem = nameProblem(name.trim());
  return (
    <Form onSubmit={() => validate() && !problem && save.mutate()}>
      {isSetUp && (
        <TextInput
          label="Your name"
          description="As others should see it."
          value={displayName}
          onChange={setDisplayName}
          maxLength={200}
          autoComplete="name"
        />
      )}
      <TextInput
        label="User name"
        description="You will sign in with this."
        value={name}
        onChange={setName}
        error={problem}
        readOnly={!isSetUp}
        variant={isSetUp ? 'default' : 'filled'}
        autoComplete="username"
        autoCapitalize="none"
        required
        withAsterisk={false}
      />
      {fields}
      <Problem error={save.error} />
      <Button type="submit" loading={save.isPending || save.isSuccess}>
        {WORDS[kind].action}
      </Button>
    </Form>
  );
}

export default function ChoosePassword(): ReactNode {
  const [code, link] = useLinkCode<CheckedLink>('/api/links/check');
  if (hasCode(link.error, 'link-expired')) {
    return (
      <Alone title="This link no longer works">
        <Problem error={link.error} />
        <Button component={Link} href={PATHS.signIn} variant="default">
          Go to sign-in
        </Button>
      </Alone>
    );
  }
  const words = link.data && WORDS[link.data.kind];
  return (
    <Alone title={words?.title ?? 'Checking your link'} description={words?.description}>
      <Loaded query={link}>{(checked) => <PasswordForm key={code} code={code} link={checked} />}</Loaded>
    </Alone>
  );
}
