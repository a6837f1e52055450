import type { Route } from '../http/route.js';
import { FILE_ROUTES } from './file-routes.js';
import { KEY_ROUTES } from './key-routes.js';

export const STATE_ROUTES: readonly Route[] = [...FILE_ROUTES, ...KEY_ROUTES];
