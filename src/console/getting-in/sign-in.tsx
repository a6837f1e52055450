import { Alert, Anchor, Button, Divider, PasswordInput, Stack, Text, TextInput } from '@mantine/core';
import { useInputState, useWindowEvent } from '@mantine/hooks';
import { useEffect, useState, type ReactNode } from 'react';
import { Redirect } from 'wouter';
import type { Me, SignInOptions } from '../../server/people/schemas.js';
import type { SsoError } from '../../server/people/sso-routes.js';
import { PATHS } from '../addresses.js';
import { api } from '../api/client.js';
import { queryClient, useAction, useApi } from '../api/queries.js';
import { useAddressState } from '../shared/address-state.js';
import { Alone } from '../shared/alone.js';
import { Form } from '../shared/form.js';
import { Loaded, Problem } from '../shared/states.js';
import { TopDialog } from '../shared/top-dialog.js';

const SSO_ERRORS: Readonly<Record<SsoError, string>> = {
  'sso-expired': 'The sign-in took too long. Please try again.',
  'sso-failed': 'Single sign-on did not work. Try again, or ask an administrator to look in the audit log.',
  disabled: 'Your account has been turned off. Ask an administrator.',
};

/** `known` is the name of the person whose session has ended. */
function PasswordForm({ known }: { readonly known?: string | undefined }): ReactNode {
  const [name, setName] = useInputState(known ?? '');
  const [password, setPassword] = useInputState('');
  const [showsHelp, setShowsHelp] = useState(false);
  const signIn = useAction(() => api.post('/api/sign-in', { name, password }), { inline: true });
  return (
    <Form onSubmit={() => signIn.mutate()}>
      <TextInput
        label="User name"
        value={name}
        onChange={setName}
        readOnly={Boolean(known)}
        autoFocus={!known}
        autoComplete="username"
        autoCapitalize="none"
        spellCheck={false}
        required
        withAsterisk={false}
      />
      <PasswordInput
        label="Password"
        value={password}
        onChange={setPassword}
        autoFocus={Boolean(known)}
        data-autofocus
        autoComplete="current-password"
        required
        withAsterisk={false}
      />
      <Problem error={signIn.error} />
      <Button type="submit" loading={signIn.isPending}>
        Sign in
      </Button>
      <Anchor
        component="button"
        type="button"
        size="sm"
        aria-expanded={showsHelp}
        onClick={() => setShowsHelp(!showsHelp)}
      >
        Forgotten your password?
      </Anchor>
      {showsHelp && (
        <Text size="sm" c="dimmed">
          Ask an administrator for a link that lets you choose a new one. They make it under Administration, People.
        </Text>
      )}
    </Form>
  );
}

function SsoButton({ label }: { readonly label: string }): ReactNode {
  const here = location.pathname + location.search + location.hash;
  const next = location.pathname === PATHS.signIn || here.length > 500 ? PATHS.home : here;
  const start = useAction(() => api.post<{ url: string }>('/api/sso/start', { next }), {
    onSuccess: ({ url }) => location.assign(url),
  });
  return (
    <Button variant="default" loading={start.isPending} onClick={() => start.mutate()}>
      Sign in with {label}
    </Button>
  );
}

export function SignIn(): ReactNode {
  const options = useApi<SignInOptions>('/api/sign-in');
  const [error] = useAddressState('error');
  if (options.data?.demo && !options.data.password) return <Redirect to={PATHS.demo} replace />;
  return (
    <Alone title="Sign in">
      {Object.hasOwn(SSO_ERRORS, error) && <Alert color="red">{SSO_ERRORS[error as SsoError]}</Alert>}
      <Loaded query={options}>
        {({ setUpOpen, password, sso }) => (
          <>
            {setUpOpen && (
              <Alert color="blue" title="This server has no administrator yet">
                When it started, it printed a link for the first one. Open that link, or ask whoever started it.
              </Alert>
            )}
            {sso && <SsoButton label={sso.label} />}
            {sso && password && <Divider label="or" />}
            {(password || !(sso || setUpOpen)) && <PasswordForm />}
          </>
        )}
      </Loaded>
    </Alone>
  );
}

function WaysBackIn({ name, usesSso }: { readonly name: string; readonly usesSso: boolean }): ReactNode {
  const readAll = (): void => void queryClient.invalidateQueries();
  // A sign-in in another tab counts too. Either way, what failed meanwhile is read again.
  useWindowEvent('focus', readAll);
  useEffect(() => readAll, []);
  return (
    <Stack>
      <Text>Your sign-in has ended. What you typed is still here.</Text>
      {usesSso ? (
        <Button component="a" href={PATHS.signIn} target="_blank">
          Sign in in a new tab, then come back
        </Button>
      ) : (
        <PasswordForm known={name} />
      )}
      <Anchor href={PATHS.signIn} size="sm" ta="center">
        Sign in as someone else
      </Anchor>
    </Stack>
  );
}

/** It lies over the screen, which keeps its drafts, secret ones included. */
export function SignInAgain({ me, opened }: { readonly me: Me; readonly opened: boolean }): ReactNode {
  return (
    <TopDialog
      title="Sign in again"
      opened={opened}
      onClose={() => {}}
      withCloseButton={false}
      zIndex={350}
      overlayProps={{ blur: 12 }}
    >
      <WaysBackIn name={me.name} usesSso={me.person?.signsInWith === 'sso'} />
    </TopDialog>
  );
}
