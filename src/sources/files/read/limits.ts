export const MIB = 1024 * 1024;

export const MAX_FILE_BYTES = 500 * MIB;
/** Of one document, or of one item of a List. The API server takes no request above 3 MiB. */
export const MAX_OBJECT_LENGTH = 16 * MIB;
export const MAX_OBJECTS_IN_FILE = 1_000_000;
export const MAX_DEPTH = 200;
/** Values that aliases may add to one file, beyond one for each of its characters. */
export const MAX_ALIASED_VALUES = 1_000_000;
export const MAX_REFUSALS_IN_FILE = 20;
export const MAX_SHOWN_LINE_LENGTH = 4096;

export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;
export const TOO_LARGE = `one object is larger than ${MAX_OBJECT_LENGTH / MIB} MiB`;
