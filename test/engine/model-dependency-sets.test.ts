// The model's programs are small. Here every list that two resources share is stored as a dependency set.
import { vi } from 'vitest';
import './model.test.js';

vi.mock('../../src/core/nested.js', async (original) => ({ ...(await original<object>()), LONGEST_COPIED: 0 }));
