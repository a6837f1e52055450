import { Alert, Button, Group, Stack, TextInput } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';

interface ShownOnceProps {
  /** Such as "Your new token". */
  readonly label: string;
  readonly value: string;
  /** What to do with it. */
  readonly children?: ReactNode;
}

/** A token, a link or another secret that the server gives only once. */
export function ShownOnce({ label, value, children }: ShownOnceProps): ReactNode {
  const { copy, copied, error } = useClipboard();
  return (
    <Stack gap="sm">
      <Alert color="yellow" icon={<KeyRound />} title="Copy it now. It will not be shown again.">
        {children}
      </Alert>
      <Group gap="xs" align="flex-end" wrap="nowrap">
        <TextInput
          label={label}
          value={value}
          readOnly
          flex={1}
          classNames={{ input: 'monospace' }}
          onFocus={({ target }) => target.select()}
        />
        <Button leftSection={copied ? <Check size={16} /> : <Copy size={16} />} onClick={() => copy(value)} autoFocus>
          {copied ? 'Copied' : 'Copy'}
        </Button>
      </Group>
      {error && <Alert color="red">The browser did not allow copying. Select the text, and copy it yourself.</Alert>}
    </Stack>
  );
}
