/**
 * Draws flat-coloured triangles with a depth buffer. Unlike WebGL, this works in every browser and
 * on any remote desktop, and a notebook may hold any number of pages.
 */

/** @import { Camera } from "./camera.js" */
/** @import { Mesh, Point, Pose } from "./episode.js" */
import { dot, moved, radians } from "./camera.js";

const NEAREST_SHARE = 0.15;

export class Raster {
  /** A triangle's corners, as right, depth and up from the eye. */
  #seen = new Float64Array(9);
  /** What is left of it in front of the eye, as column, row and 1 / depth. */
  #corners = new Float64Array(12);

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.nearness = new Float32Array(width * height);
  }

  /** @param {string} colour As #rrggbb. */
  clear(colour) {
    const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
    this.pixels.fill((255 << 24) | (blue << 16) | (green << 8) | red);
    this.nearness.fill(0);
  }

  /** @param {Raster} other */
  copy(other) {
    this.pixels.set(other.pixels);
    this.nearness.set(other.nearness);
  }

  /**
   * The solid triangles of a mesh, or else those that can be seen through.
   * @param {Camera} camera @param {Mesh} mesh @param {Pose} pose @param {boolean} isSolid
   */
  draw(camera, { unit, points, colours }, [, x, y, z, heading, scale], isSolid) {
    const size = unit * Math.max(scale, 0.01);
    const [cos, sin] = [size * Math.cos(radians(heading)), size * Math.sin(radians(heading))];
    /** @type {Point[]} */
    const basis = [[cos, sin, 0], [-sin, cos, 0], [0, 0, size], moved([x, y, z], [-1, camera.eye])];
    const matrix = Float64Array.from(
      camera.axes.flatMap((axis) => basis.map((way) => dot(axis, way))),
    );
    const focus = (camera.focalLength * this.image.height) / camera.size[1];
    const nearest = NEAREST_SHARE * camera.distance;
    for (let triangle = 0; triangle < colours.length; triangle++) {
      if ((colours[triangle] >>> 24 === 255) !== isSolid) continue;
      for (let n = 0; n < 9; n++) {
        const at = 9 * triangle + n - (n % 3);
        const row = 4 * (n % 3);
        this.#seen[n] =
          matrix[row] * points[at] +
          matrix[row + 1] * points[at + 1] +
          matrix[row + 2] * points[at + 2] +
          matrix[row + 3];
      }
      const end = this.#project(focus, nearest);
      if (end >= 9) this.#fill(end, colours[triangle]);
    }
  }

  /** Cuts off what is too near. @param {number} focus @param {number} nearest @returns {number} The end of its corners. */
  #project(focus, nearest) {
    const seen = this.#seen;
    let end = 0;
    for (let a = 0; a < 9; a += 3) {
      const b = (a + 3) % 9;
      const isKept = seen[a + 1] >= nearest;
      if (isKept) end = this.#addCorner(end, a, b, 0, focus);
      if (isKept !== seen[b + 1] >= nearest) {
        end = this.#addCorner(
          end,
          a,
          b,
          (nearest - seen[a + 1]) / (seen[b + 1] - seen[a + 1]),
          focus,
        );
      }
    }
    return end;
  }

  /** At some share of the way along an edge. @type {(end: number, a: number, b: number, share: number, focus: number) => number} */
  #addCorner(end, a, b, share, focus) {
    const seen = this.#seen;
    const nearness = 1 / (seen[a + 1] + share * (seen[b + 1] - seen[a + 1]));
    this.#corners[end] =
      this.image.width / 2 + focus * nearness * (seen[a] + share * (seen[b] - seen[a]));
    this.#corners[end + 1] =
      this.image.height / 2 -
      focus * nearness * (seen[a + 2] + share * (seen[b + 2] - seen[a + 2]));
    this.#corners[end + 2] = nearness;
    return end + 3;
  }

  /** @param {number} end @param {number} colour */
  #fill(end, colour) {
    const c = this.#corners;
    const [ux, uy, vx, vy] = [c[3] - c[0], c[4] - c[1], c[6] - c[0], c[7] - c[1]];
    const area = ux * vy - vx * uy;
    if (area >= 0) return; // It faces away.
    const perColumn = ((c[5] - c[2]) * vy - (c[8] - c[2]) * uy) / area;
    const perRow = ((c[8] - c[2]) * ux - (c[5] - c[2]) * vx) / area;
    const top = Math.max(0, Math.min(c[1], c[4], c[7], c[end - 2]));
    const bottom = Math.min(this.image.height, Math.max(c[1], c[4], c[7], c[end - 2]));
    const width = this.image.width;
    // A pixel is in if its centre is, so triangles that share an edge leave no gap or overlap.
    for (let y = Math.ceil(top - 0.5) + 0.5; y < bottom; y++) {
      let left = Infinity;
      let right = -Infinity;
      for (let a = 0, b = end - 3; a < end; b = a, a += 3) {
        if (c[a + 1] <= y === c[b + 1] <= y) continue;
        const x = c[a] + ((y - c[a + 1]) * (c[b] - c[a])) / (c[b + 1] - c[a + 1]);
        left = Math.min(left, x);
        right = Math.max(right, x);
      }
      const first = Math.max(0, Math.ceil(left - 0.5));
      const count = Math.min(width, Math.ceil(right - 0.5)) - first;
      const nearness = c[2] + (first + 0.5 - c[0]) * perColumn + (y - c[1]) * perRow;
      if (count > 0)
        this.#span(((y - 0.5) * width + first) | 0, count | 0, nearness, perColumn, colour | 0);
    }
  }

  /** @type {(start: number, count: number, first: number, perColumn: number, colour: number) => void} */
  #span(start, count, first, perColumn, colour) {
    const { pixels, nearness } = this;
    const alpha = colour >>> 24;
    for (let at = start, near = first; at < start + count; at++, near += perColumn) {
      if (near <= nearness[at]) continue;
      if (alpha === 255) {
        pixels[at] = colour;
        nearness[at] = near;
      } else {
        const redBlue =
          Math.imul(colour & 0xff00ff, alpha) + Math.imul(pixels[at] & 0xff00ff, 256 - alpha);
        const green = (colour & 0xff00) * alpha + (pixels[at] & 0xff00) * (256 - alpha);
        pixels[at] = 0xff000000 | ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
      }
    }
  }
}
