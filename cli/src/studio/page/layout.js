// Places a machine's states on a grid, so that its arrows are short and seldom cross a state or each other.

export const [WIDTH, BOX_WIDTH, BOX_HEIGHT] = [348, 96, 22];
const [COLUMNS, ROW] = [3, 52];
/** Bounds the work, so that a large machine is only placed less well. */
const MOST_COMPARISONS = 2e6;

/** @param {number} cell */
const centre = (cell) => [BOX_WIDTH / 2 + 1 + ((cell % COLUMNS) * (WIDTH - BOX_WIDTH - 2)) / (COLUMNS - 1), (Math.floor(cell / COLUMNS) + 0.5) * ROW];

/** Which side of a line a point is on, by how far, times the line's length. @param {number[]} a @param {number[]} b @param {number[]} point */
const side = (a, b, point) => (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);

/** Whether a straight arrow runs through the box at a point. @param {number[]} a @param {number[]} b @param {number[]} box */
export function isBlocked(a, b, box) {
  const isBetween = (a[0] - box[0]) * (b[0] - box[0]) <= 0 && (a[1] - box[1]) * (b[1] - box[1]) <= 0;
  return box !== a && box !== b && isBetween && Math.abs(side(a, b, box)) < (Math.abs(b[0] - a[0]) * BOX_HEIGHT + Math.abs(b[1] - a[1]) * BOX_WIDTH) / 2;
}

/** @param {number[][]} centres @param {[number, number, number][]} links Two nodes, and how much it matters. */
function untidiness(centres, links) {
  let sum = centres[0][1] * 2 + centres.reduce((sum, [, y]) => sum + y / 20, 0);
  links.forEach(([from, to, weight], index) => {
    const [a, b] = [centres[from], centres[to]];
    sum += weight * Math.hypot((b[0] - a[0]) / 2, b[1] - a[1]);
    for (const box of centres) if (isBlocked(a, b, box)) sum += weight * 150;
    for (let other = 0; other < index; other++) {
      const [c, d] = [centres[links[other][0]], centres[links[other][1]]];
      if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) sum += weight * links[other][2] * 40;
    }
  });
  return sum;
}

/** Each node's centre, by annealing from a fixed seed. @param {Diagram} diagram */
export function layout({ nodes, arrows }) {
  /** @type {[number, number, number][]} */
  const links = arrows.flatMap(({ from, to }) => from.map((node) => /** @type {[number, number, number]} */ ([node, to, from.length ** -0.5])));
  const spare = nodes.length > COLUMNS ? 1 : 0;
  const cells = Array.from({ length: (Math.ceil(nodes.length / COLUMNS) + spare) * COLUMNS }, (_, cell) => centre(cell));
  const cost = () => untidiness(cells.slice(0, nodes.length), links);
  const tries = Math.min(20 * nodes.length ** 2, MOST_COMPARISONS / (1 + links.length * (links.length / 2 + nodes.length)));
  let [seed, least] = [1, cost()];
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (let tried = 0; tried < tries; tried++) {
    const [one, other] = [nodes.length, cells.length].map((count) => Math.floor(random() * count));
    [cells[one], cells[other]] = [cells[other], cells[one]];
    const now = cost();
    if (now < least - Math.log(random()) * 150 * (1 - tried / tries) ** 2) least = now;
    else [cells[one], cells[other]] = [cells[other], cells[one]];
  }
  const across = cells.slice(0, nodes.length).map(([x]) => x);
  const shift = (WIDTH - Math.min(...across) - Math.max(...across)) / 2;
  const centres = cells.slice(0, nodes.length).map(([x, y]) => [x + shift, y]);
  return { centres, height: Math.max(...centres.map(([, y]) => y)) + ROW / 2 };
}
