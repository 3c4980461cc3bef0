/** A text as it is spelled between single quotes. */
export const shellEscaped = (text: string): string => text.replaceAll("'", "'\\''");

const shellWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${shellEscaped(word)}'`);

/** A command line that a POSIX shell splits into exactly these words. */
export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(" ");
