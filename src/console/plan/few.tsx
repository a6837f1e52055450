import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';

/** Draws the start of a list that may be very long, with a button for more. */
export function Few<T>({
  items,
  first = 50,
  children,
}: {
  readonly items: readonly T[];
  readonly first?: number;
  readonly children: (shown: readonly T[]) => ReactNode;
}): ReactNode {
  const [most, setMost] = useState(first);
  return (
    <>
      {children(items.slice(0, most))}
      {items.length > most && (
        <Button variant="default" size="xs" w="fit-content" onClick={() => setMost(most * 4)}>
          Show more ({(items.length - most).toLocaleString('en')} left)
        </Button>
      )}
    </>
  );
}
