/** Makes users' text match only itself in a pattern of `like ... escape '!'`. */
export const literally = (text: string): string => text.replace(/[!%_]/g, '!$&');
