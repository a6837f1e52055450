/** What to do when someone else has changed a setting that is being edited here. */
import { Alert, Button, Group, Text } from '@mantine/core';
import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SettingsVersion } from '../../server/settings/routes.js';
import { RelativeTime } from '../shared/time.js';
import type { Setting } from './edits.js';
import { inWords, labelOf } from './rules.js';

/** The newest version that changed this setting after its edit began. */
export function conflictOf({ name, edit }: Setting, versions: readonly SettingsVersion[]): SettingsVersion | undefined {
  return edit && versions.find(({ version, changed }) => version > edit.version && changed.includes(name));
}

interface ConflictProps {
  readonly setting: Setting;
  readonly theirs: SettingsVersion;
  readonly keepMine: () => void;
  readonly takeTheirs: () => void;
}

export function Conflict({ setting, theirs, keepMine, takeTheirs }: ConflictProps): ReactNode {
  const { name, secret, saved, inherited } = setting;
  return (
    <Alert
      color="yellow"
      mt="xs"
      p="sm"
      icon={<Users size={18} />}
      title={`${theirs.author} changed ${labelOf(name)} while you were editing`}
    >
      <Text size="sm" className="setting-value">
        {secret ? (
          'They gave it another secret'
        ) : (
          <>
            They set it to <b>{inWords((saved ?? inherited)?.value)}</b>
          </>
        )}
        , <RelativeTime time={theirs.created} />.{theirs.message && ` Their reason: ${theirs.message}`}
      </Text>
      <Group gap="xs" mt="xs">
        <Button size="xs" variant="default" onClick={keepMine}>
          Keep mine
        </Button>
        <Button size="xs" variant="default" onClick={takeTheirs}>
          Use theirs
        </Button>
      </Group>
    </Alert>
  );
}
