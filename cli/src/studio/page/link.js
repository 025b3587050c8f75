// The connection to the runtime.

const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));

/** @type {Map<string, ((news: any) => void)[]>} */
const listeners = new Map();
/** @type {Map<string, Ask>} */
const waiting = new Map();
let unanswered = 0;

/**
 * @template {keyof News} K
 * @param {K} kind @param {(news: News[K]) => void} listener
 */
export function on(kind, listener) {
  listeners.set(kind, [...(listeners.get(kind) ?? []), listener]);
}

/** @param {Ask} request */
export function ask(request) {
  if (socket.readyState !== WebSocket.OPEN) return;
  unanswered += 1;
  socket.send(JSON.stringify(request));
}

export const isBusy = () => unanswered > 0;

/** For a drag: it waits its turn, and a later one of its kind takes its place. @param {Ask} request */
export function askLatest(request) {
  if (isBusy()) waiting.set(request.op + ("path" in request ? request.path : ""), request);
  else ask(request);
}

/** @param {Packed} text */
export function bytes(text) {
  const letters = atob(text);
  const array = new Uint8Array(letters.length);
  for (let index = 0; index < array.length; index++) array[index] = letters.charCodeAt(index);
  return array.buffer;
}

/** @param {Packed} text */
export const floats = (text) => new Float32Array(bytes(text));

/** @param {{kind: keyof News}} news */
const tell = (news) => listeners.get(news.kind)?.forEach((listener) => listener(news));

on("done", () => {
  unanswered -= 1;
  if (isBusy()) return;
  waiting.forEach(ask);
  waiting.clear();
});
socket.addEventListener("message", ({ data }) => tell(JSON.parse(data)));
socket.onclose = () => tell({ kind: "closed" });
