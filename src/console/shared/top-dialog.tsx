import { Modal, type ModalProps } from '@mantine/core';
import type { ReactNode } from 'react';

/** A dialog that may lie over another. Escape closes only this one, so that a form below it is not lost. */
export function TopDialog(props: ModalProps): ReactNode {
  return (
    <Modal
      {...props}
      // Every open dialog listens for Escape, unless the element with the focus has this mark.
      onFocus={({ target }) => target.setAttribute('data-mantine-stop-propagation', 'true')}
      onKeyDown={({ key }) => key === 'Escape' && props.onClose()}
    />
  );
}
