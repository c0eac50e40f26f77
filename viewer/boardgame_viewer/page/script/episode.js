/** What `writing.py` stores in the page, and how to unpack it. */

/** @typedef {[x: number, y: number, z: number]} Point */
/** @typedef {[mesh: number, ...Point, heading: number, scale: number]} Pose */
/** @typedef {{unit: number, points: Int16Array, colours: Uint32Array}} Mesh */
/** @typedef {[text: string, Point | null, fill: string, ink: string, isRaised: boolean]} Label */
/** @typedef {{poses: number[], labels: Label[]}} Marks */

/**
 * One position, and the way to it. Its numbers are those of the episode's poses.
 * @typedef {object} Frame
 * @property {number[]} still What does not move on the way.
 * @property {number[][]} moving What does, at evenly spaced moments.
 * @property {number[]} rest Everything, once it is there.
 * @property {number} seconds How long the way takes, at speed 1.
 * @property {number} stay How many times as long as that it is on show.
 * @property {string} heading
 * @property {string} status
 * @property {string} caption
 * @property {string} note
 * @property {[figure: string, detail: string][]} cards
 * @property {number[]} lit The seat that is to act, or those that have won.
 * @property {[text: string, ink: string, stripe: string | null][]} log
 * @property {Marks} events
 * @property {Marks} review
 * @property {Marks & {gauges: [share: number, figure: string][], key: string}} [thoughts]
 */

/**
 * @typedef {object} CameraSettings
 * @property {Point[]} bounds
 * @property {{heading: number, pitch: number, zoom: number}} home
 * @property {Record<"pitch" | "zoom", [number, number]>} limits
 * @property {number} fieldOfView
 * @property {number} fill
 * @property {number} nearest
 * @property {number} zoomStep
 * @property {number} degreesPerPixel
 */

/**
 * @typedef {object} Episode
 * @property {CameraSettings} camera
 * @property {string} background
 * @property {{speed: number, speeds: [number, number], movingShare: number}} pace
 * @property {number[]} roundStarts
 * @property {number[]} mistakes
 * @property {Mesh[]} meshes The first is the scenery.
 * @property {Pose[]} poses
 * @property {Frame[]} frames
 */

/** @param {string} packed @returns {Promise<Episode>} */
export async function unpack(packed) {
  const deflated = new Blob([Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0))]);
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = await new Response(stream).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const episode = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  /** @type {[triangles: number, unit: number][]} */
  const sizes = episode.meshes;
  const total = sizes.reduce((sum, [triangles]) => sum + triangles, 0);
  const colours = new Uint32Array(bytes, 4 + length, total);
  const points = new Int16Array(bytes, 4 + length + 4 * total);
  let end = 0;
  const meshes = sizes.map(([triangles, unit]) => {
    const start = end;
    end += triangles;
    return {
      unit,
      points: points.subarray(9 * start, 9 * end),
      colours: colours.subarray(start, end),
    };
  });
  return { ...episode, meshes };
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
