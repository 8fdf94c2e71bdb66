// What `meshkiln info --json` prints. docs/info.md describes every member.
import type { Warning } from "./messages.js";

type Vector = [number, number, number];

/** An index into the array of that name, or null. */
type Reference = number | null;

interface Named {
  name: string;
  extras?: unknown;
  [member: string]: unknown;
}

type Counted = "nodes" | "meshes" | "materials" | "textures" | "skins" | "joints" | "clips" | "cameras" | "lights";
type Drawn = "vertices" | "triangles" | "lines" | "points";

export interface Description {
  file: string;
  format: string;
  up: string;
  metres_per_unit: number;
  copyright: string | null;
  counts: Record<Counted | Drawn, number>;
  bounds: { min: Vector; max: Vector; exact: boolean } | null;
  humanoid: { up: Vector; front: Vector; bones: Record<string, number> } | null;
  nodes: (Named & { parent: Reference; mesh: Reference; skinned: boolean; joint: boolean; hidden: boolean })[];
  meshes: (Named & Record<Drawn, number>)[];
  materials: Named[];
  textures: (Named & { found: boolean })[];
  cameras: Named[];
  lights: Named[];
  clips: (Named & { duration: number; tracks: number })[];
  variants: Named[];
  scenes: Named[];
  files: { path: string; found: boolean }[];
  warnings: (Warning & { kind: string })[];
  [member: string]: unknown;
}
