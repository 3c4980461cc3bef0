// A file that a flag names for a picture.
import { extname } from "node:path";
import { InputError } from "../../model/errors.ts";
import { type OutputFiles, writeWhole } from "../output/file.ts";

/** Refuses a bad path now, and gives the function that writes an SVG there, as PNG if the path ends so. */
export function claimFigure(outputs: OutputFiles, path: string): (svg: string) => Promise<void> {
  const ending = extname(path).toLowerCase();
  if (ending !== ".svg" && ending !== ".png") {
    throw new InputError({
      message: `cannot tell what kind of picture "${path}" is`,
      mend: "end its name with .svg or .png",
    });
  }
  const open = outputs.claim(path);
  return async (svg) => {
    const content = ending === ".png" ? (await import("./png.ts")).toPng(svg) : svg;
    writeWhole(open, content);
  };
}
