export const MAX_SOURCE_FILES = 20_000;
export const MAX_UNPACKED_GIGABYTES = 1;
