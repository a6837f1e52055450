export interface RunTables {}

export const RUN_TABLES = ``;
