/** The text as places count it: with no byte order mark, and one kind of line break. */
export const plainLines = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
