import './demo.css';
import type { ReactNode } from 'react';
import { fieldOf } from '../../core/value.js';
import { useMe } from '../api/session.js';
import { notifyFailure } from '../shared/notices.js';
import { becomeRole, ROLES } from './roles.js';

/** It stays on the same screen, to show how that looks to another role. */
export function DemoBar(): ReactNode {
  const { name } = useMe();
  return (
    <aside className="demo-bar" aria-label="Demo">
      <div className="column">
        <p>
          <b>Demo.</b> {fieldOf(ROLES, name)}
        </p>
        <div role="group" aria-label="Switch to another role">
          {Object.keys(ROLES).map((role) => (
            <button
              key={role}
              type="button"
              aria-pressed={role === name}
              onClick={() => void becomeRole(role).then(() => location.reload(), notifyFailure)}
            >
              {role}
            </button>
          ))}
        </div>
      </div>
    </aside>
  );
}
