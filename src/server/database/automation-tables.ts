export interface AutomationTables {}

export const AUTOMATION_TABLES = ``;
