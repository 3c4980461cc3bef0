// The models that have a baseline, and their sizes: `small` for comparing means, `full` for timing, and `growth`
// for a world and one ten times as large. `most` is the target for the ratio of run times, and one that stands `apart`
// does not count in their geometric mean.
import { here } from "./programs.ts";

export const MODELS = [
  {
    name: "sirs",
    most: 0.75,
    small: { n: 1000, until: 4 },
    full: { n: 100_000, until: 200 },
    growth: [
      { n: 100_000, until: 100 },
      { n: 1_000_000, until: 10 },
    ],
  },
  {
    name: "polymer",
    small: { n: 300, until: 1 },
    full: { n: 100_000, until: 100 },
    growth: [
      { n: 100_000, until: 50 },
      { n: 1_000_000, until: 5 },
    ],
  },
  {
    name: "contact",
    small: { n: 16, until: 4 },
    full: { n: 316, until: 20 },
    growth: [
      { n: 100, until: 200 },
      { n: 316, until: 20 },
    ],
  },
  {
    name: "towns",
    small: { towns: 5, size: 400, until: 3 },
    full: { towns: 100, size: 10_000, until: 40 },
    growth: [
      { towns: 20, size: 10_000, until: 20 },
      { towns: 200, size: 10_000, until: 20 },
    ],
  },
  {
    name: "life",
    small: { n: 24, until: 10 },
    full: { n: 512, until: 400 },
    growth: [
      { n: 256, until: 200 },
      { n: 810, until: 200 },
    ],
  },
  {
    name: "schelling",
    small: { n: 20, agents: 320, until: 2 },
    full: { n: 500, agents: 200_000, until: 20 },
    growth: [
      { n: 158, agents: 20_000, until: 20 },
      { n: 500, agents: 200_000, until: 20 },
    ],
  },
  {
    name: "signal",
    small: { n: 12, until: 12 },
    full: { n: 160, until: 48 },
    growth: [
      { n: 64, until: 24 },
      { n: 202, until: 24 },
    ],
  },
  {
    name: "wolf-sheep",
    path: here("../../rules/wolf-sheep.rules"),
    small: { n: 20, sheep: 40, wolves: 20, until: 25 },
    full: { n: 400, sheep: 16_000, wolves: 8000, until: 100 },
    growth: [
      { n: 100, sheep: 1000, wolves: 500, until: 100 },
      { n: 316, sheep: 10_000, wolves: 5000, until: 100 },
    ],
  },
  {
    name: "growing-cells",
    apart: true,
    most: 5,
    small: { n: 200, until: 3 },
    full: { n: 100_000, until: 5 },
    growth: [
      { n: 10_000, until: 20 },
      { n: 100_000, until: 5 },
    ],
  },
].map((model) => ({ path: here(`models/${model.name}.rules`), most: 1.5, apart: false, ...model }));

export const modelNamed = (name) => MODELS.find((model) => model.name === name);
