// Colours for a crowded scene.
import { blend, PALETTE } from "../palette.ts";
import type { Layer } from "./colouring.ts";
import type { Scene } from "./scene.ts";

const GROUND = ["#f3f0e4", "#b5ddc6"];

/** Where several kinds of part move over one ground, each kind has one hue and the ground is pale. */
export function legible(scene: Scene): Scene {
  const { layers, layout } = scene;
  const counts = layers.filter(({ colouring }) => colouring.field === undefined);
  const others = layers.filter((layer) => !counts.includes(layer));
  const ground = others.find(({ colouring }) => colouring.link === undefined);
  if (layout.kind === "table" || layers.length < 2 || counts.length === 0 || others.length > (ground ? 1 : 0))
    return scene;
  const restyled = (layer: Layer): Layer => {
    const { colours, legend, classes } = layer;
    if (layer !== ground) {
      const hue = PALETTE[counts.indexOf(layer) % PALETTE.length];
      return {
        ...layer,
        classes: classes.map(Math.sign),
        colours: [hue],
        legend: { kind: "classes", labels: ["present"] },
      };
    }
    if (legend.kind === "ramp") return layer;
    return {
      ...layer,
      colours: colours.length === 2 ? GROUND : colours.map((colour) => blend([colour, "#ffffff"], 0.65)),
    };
  };
  return { ...scene, layers: layers.map(restyled) };
}
