// Colours for a crowded scene.
import { blend, PALETTE } from "../palette.ts";
import type { Layer } from "./colouring.ts";
import type { Scene } from "./scene.ts";

const GROUND = ["#f3f0e4", "#b5ddc6"];

const isCount = ({ colouring }: Layer) => colouring.field === undefined;

function inHue(layer: Layer, hue: string): Layer {
  const { classes, colours } = layer;
  if (isCount(layer))
    return {
      ...layer,
      classes: classes.map(Math.sign),
      colours: [hue],
      legend: { kind: "classes", labels: ["present"] },
    };
  const stops = [blend([hue, "#ffffff"], 0.5), hue, blend([hue, "#000000"], 0.55)];
  return { ...layer, colours: colours.map((_, k) => blend(stops, k / (colours.length - 1))) };
}

function paled(layer: Layer): Layer {
  const { colours, legend } = layer;
  if (legend.kind === "ramp") return layer;
  return { ...layer, colours: colours.length === 2 ? GROUND : colours.map((one) => blend([one, "#ffffff"], 0.65)) };
}

/**
 * Where layers lie over one another, each kind of part that is counted or shaded by a number gets a hue that no other
 * layer has, and the ground is pale.
 */
export function legible(scene: Scene): Scene {
  const { layers, layout } = scene;
  const sitting = layers.filter(({ colouring }) => colouring.link !== undefined);
  const shaded = sitting.filter((layer) => isCount(layer) || layer.legend.kind === "ramp");
  if (layout.kind === "table" || layers.length < 2 || shaded.length === 0) return scene;
  const taken = sitting.flatMap((layer) => (shaded.includes(layer) ? [] : layer.colours));
  const hues = [...PALETTE.filter((hue) => !taken.includes(hue)), ...PALETTE];
  const restyled = (layer: Layer, k: number) => {
    if (shaded.includes(layer)) return inHue(layer, hues[shaded.indexOf(layer) % hues.length]);
    return k === 0 && !sitting.includes(layer) ? paled(layer) : layer;
  };
  return { ...scene, layers: layers.map(restyled) };
}
