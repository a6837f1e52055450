export type * from './watch-types.js';
