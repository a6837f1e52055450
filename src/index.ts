/** The package's entry point. It hands the API to the plugin loader, so that plugins need no install of their own. */
import * as api from './api/index.js';
import { pluginImports } from './project/plugins/plugin-imports.js';

pluginImports['drystone'] = () => Promise.resolve(api);
pluginImports['drystone/testing'] = () => import('./testing/index.js');

export * from './api/index.js';
