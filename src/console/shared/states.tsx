/** What a screen shows in place of its data: loading, empty or failed. */
import { Alert, Button, Center, Group, Loader, Paper, Stack, Text, ThemeIcon } from '@mantine/core';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { CircleAlert, Inbox, Lock, SearchX, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { ApiError, hasCode } from '../api/client.js';
import { hintOf, sentence } from './words.js';

export function Loading({ label = 'Loading…' }: { readonly label?: string }): ReactNode {
  return (
    <Group className="loading" role="status" justify="center" py={48} gap="sm">
      <Loader size="sm" />
      <Text c="dimmed">{label}</Text>
    </Group>
  );
}

interface EmptyProps {
  readonly title: string;
  /** What to do next. */
  readonly children?: ReactNode;
  readonly action?: ReactNode;
  readonly icon?: LucideIcon;
  readonly color?: string;
}

export function Empty({ title, children, action, icon: Icon = Inbox, color = 'gray' }: EmptyProps): ReactNode {
  return (
    <Paper withBorder px="lg" py={40}>
      <Stack align="center" gap="xs" ta="center" maw={480} mx="auto">
        <ThemeIcon variant="light" color={color} size={48} radius="xl">
          <Icon size={24} />
        </ThemeIcon>
        <Text fw={600} size="lg">
          {title}
        </Text>
        {children && (
          <Text component="div" c="dimmed" maw="100%">
            {children}
          </Text>
        )}
        {action && <Group mt="xs">{action}</Group>}
      </Stack>
    </Paper>
  );
}

export function HomeButton(): ReactNode {
  return (
    <Button component={Link} href="/" variant="default">
      Go to Home
    </Button>
  );
}

const isFinal = (error: Error): boolean => error instanceof ApiError && [403, 404].includes(error.status);

/** In place of data that could not be read. */
export function Failed({ error, retry }: { readonly error: Error; readonly retry: () => unknown }): ReactNode {
  if (isFinal(error)) {
    const isForbidden = hasCode(error, 'forbidden');
    return (
      <Empty
        icon={isForbidden ? Lock : SearchX}
        title={isForbidden ? 'Your role does not allow this' : sentence(error.message)}
        action={<HomeButton />}
      >
        {hintOf(error) ?? 'It may have been deleted, or the address may be mistyped.'}
      </Empty>
    );
  }
  return (
    <div role="alert">
      <Empty
        icon={CircleAlert}
        color="red"
        title={sentence(error.message)}
        action={<Button onClick={() => void retry()}>Try again</Button>}
      >
        {hintOf(error)}
      </Empty>
    </div>
  );
}

/** The error of an action, within its form. Nothing if there is none. */
export function Problem({ error }: { readonly error: Error | null | undefined }): ReactNode {
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert />} title={sentence(error.message)}>
      {hintOf(error)}
    </Alert>
  );
}

interface LoadedProps<T> {
  readonly query: { readonly data: T | undefined; readonly error: Error | null; readonly refetch: () => unknown };
  /** Shown for an empty list. */
  readonly empty?: ReactNode;
  readonly children: (data: T) => ReactNode;
}

/** Draws a query's data. If reading it again fails, the old data stays, with a warning, so that no form is lost. */
export function Loaded<T>({ query: { data, error, refetch }, empty, children }: LoadedProps<T>): ReactNode {
  if (error && (data === undefined || isFinal(error))) return <Failed error={error} retry={refetch} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {error && !hasCode(error, 'not-signed-in') && (
        <Alert color="yellow" mb="md" icon={<CircleAlert />} title="What you see may be out of date">
          <Group justify="space-between">
            {sentence(error.message)}
            <Button size="xs" variant="default" onClick={() => void refetch()}>
              Try again
            </Button>
          </Group>
        </Alert>
      )}
      {empty && Array.isArray(data) && data.length === 0 ? empty : children(data)}
    </>
  );
}

/** `Loaded` for `usePages`, with a button for the next page. */
export function Paged<T>({
  query,
  empty,
  children,
}: LoadedProps<T[]> & { readonly query: UseInfiniteQueryResult<T[]> }): ReactNode {
  return (
    <Loaded<T[]> query={query} empty={empty}>
      {(items) => (
        <>
          {children(items)}
          {query.hasNextPage && (
            <Center mt="md">
              <Button variant="default" loading={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
                Show more
              </Button>
            </Center>
          )}
        </>
      )}
    </Loaded>
  );
}
