// What the page and `session.rs` say to each other. Arrays of numbers are base64, little-endian.

type Vec3 = [number, number, number];
type Packed = string;

interface Place { file: string; line: number }

interface Options { graph: string | null; piece: string | null; ground: string; lod: number; weights: string | null; copyOnly: boolean }

type Ask =
  | { op: "step"; count: number; stick: [number, number]; jump: boolean }
  | { op: "seek"; frame: number }
  | { op: "set"; path: string; value: unknown }
  | { op: "fire"; path: string; payload: string }
  | { op: "montage"; name: string; start: boolean }
  | { op: "attach"; text: string }
  | { op: "detach"; name: string }
  | ({ op: "options" } & Options)
  | { op: "restart" }
  | { op: "crowd"; count: number; budget: number }
  | { op: "timeline"; name: string }
  | { op: "preview"; clip: number; time: number }
  | { op: "edit"; version: number; changes: Change[] }
  | { op: "undo"; redo: boolean };

interface Change { handle: number; value: number }

/** By their `kind`. Each request's answers end with a `done`. */
interface News {
  program: Program;
  model: Model;
  frame: Frame;
  crowd: Crowd;
  timeline: Timeline;
  problems: { problems: Problem[] };
  notice: { text: string };
  done: object;
  /** The page's own, for when the connection ends. */
  closed: object;
}

interface Program {
  file: string;
  files: string[];
  graphs: string[];
  options: Options;
  /** The base comes first. */
  pieces: { name: string; role: string }[];
  attachable: { name: string; isPart: boolean }[];
  /** The sockets and bones that can hold a prop. */
  sockets: string[];
  isCrowd: boolean;
  levels: number;
  profiles: string[];
  controls: Control[];
  /** The inputs that the keys set. */
  steered: string[];
  montages: string[];
  clips: string[];
  diagrams: Diagram[];
}

interface Control { path: string; type: string; choices: string[]; payload: string | null; value: unknown }
interface Arrow { from: number[]; to: number; when: string; place: Place }
interface Diagram { name: string; place: Place; nodes: { name: string; conduit: boolean; place: Place }[]; arrows: Arrow[] }
interface Problem { error: boolean; text: string; place: Place | null }

interface Mesh {
  color: Vec3;
  positions: Packed;
  normals: Packed;
  /** The first four of each vertex, and then the last four. */
  influences: [Packed, Packed];
  weights: [Packed, Packed];
  triangles: Packed;
  /** For each, three rows of its inverse bind matrix, and a fourth that starts with its joint or -1. */
  bindings: Packed;
  morphs: { rest: number; vertices: Packed; moves: Packed }[];
}

interface Sheet { width: number; pixels: Packed; cells: Record<"at" | "size" | "offset" | "whole", [number, number]>[] }

interface Model {
  /** A name and a parent. */
  joints: [string, number | null][];
  meshes: Mesh[];
  /** The corners of triangles: of one tile, or else of a strip from -1 to 1 along X. */
  ground: Packed;
  /** The side of the square after which the ground repeats. */
  /** Whether it has several characters, and whether one of those has no mesh. */
  isScene: boolean;
  hasBare: boolean;
  tile: number | null;
  sheet: Sheet | null;
  bounds: [Vec3, Vec3] | null;
}

interface Frame {
  /** Three rows of each one's matrix. */
  joints: Packed;
  morphs: number[];
  cell: number;
  /** Two ends and a colour each. */
  lines: Packed;
  /** Their triangles' corners, in the world. */
  boxes: Packed;
  root: Vec3;
  floor: number;
  /** Where a moving floor has got to: a position and a yaw. */
  ground: number[];
  /** A clip's preview has neither of these. */
  state?: State;
  run?: Run;
}

interface Machine { path: string; state: string | null; weights: [string, number][] }

interface State {
  inputs: Record<string, unknown>;
  outputs: [string, string][];
  machines: Machine[];
  clips: { name: string; weight: number; bones: number; time: number; duration: number; place: Place }[];
  keeps: [string, string][];
  playing: string[];
  bones: number;
}

interface Way { to: string; depth: number; when: string | null; holds: boolean; values: [string, string][] }
interface Attempt { machine: string; from: string; ways: Way[] }
interface Entry { kind: "state" | "event" | "fault"; text: string; weight?: number; place: Place | null }
interface Run { frame: number; span: [number, number]; tried: Attempt[] | null; log: [number, Entry][]; driven: boolean }

interface Crowd {
  joints: Packed;
  /** For each member that is drawn, its shared pose, or in how many frames it ticks once. */
  tags: number[];
  count: number;
  work: number;
  shares: boolean;
  seconds: number;
  width: number;
}

interface Item {
  kind: "event" | "window" | "marker" | "curve";
  name: string;
  label?: string | null;
  time: number;
  end?: number;
  value?: number;
  /** For its time, and then for its end or its value. */
  handles: (number | null)[];
  place: Place;
}

interface Section { name: string; clip: number; duration: number; next: number | null; place: Place; items: Item[] }
interface Timeline { name: string; version: number; fps: number; sections: Section[]; history: [number, number] }

/** What the view draws: one character, or a copy for each tint. */
interface Scene { ground: number[]; joints: Float32Array; morphs: number[]; cell: number; lines: Float32Array; boxes: Float32Array; focus: Vec3; tints: Vec3[] | null; reach: number }
