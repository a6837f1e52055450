import { PasswordInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';

const SHORTEST = 12;

interface NewPassword {
  readonly password: string;
  readonly fields: ReactNode;
  /** Shows what is wrong at the fields, if anything is. */
  readonly validate: () => boolean;
}

/** A password that is typed twice. */
export function useNewPassword(label: string): NewPassword {
  const [password, setPassword] = useInputState('');
  const [repeated, setRepeated] = useInputState('');
  const [wasTried, setTried] = useState(false);
  const tooShort = password.length < SHORTEST && `This has ${password.length} characters, and needs ${SHORTEST}.`;
  const differs = password !== repeated && 'The two passwords are not the same.';
  const common = { autoComplete: 'new-password', required: true, withAsterisk: false };
  const advice = `At least ${SHORTEST} characters. A few unrelated words make a good one.`;
  return {
    password,
    fields: (
      <>
        <PasswordInput
          label={label}
          description={advice}
          value={password}
          onChange={setPassword}
          error={wasTried && tooShort}
          errorProps={{ role: 'alert' }}
          {...common}
        />
        <PasswordInput
          label="Type it again"
          value={repeated}
          onChange={setRepeated}
          error={wasTried && differs}
          errorProps={{ role: 'alert' }}
          {...common}
        />
      </>
    ),
    validate() {
      setTried(true);
      return !tooShort && !differs;
    },
  };
}
