const shellWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A command line that a POSIX shell splits into exactly these words. */
export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(" ");
