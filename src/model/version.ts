/** The release, as in package.json, for code that reads no files. */
export const VERSION = "0.4.0";
