/** The camera of `scene/camera.py`: it orbits a point on the table. */

/** @import { CameraSettings, Point } from "./episode.js" */
import { clamp } from "./episode.js";

/** @typedef {[x: number, y: number]} Pixel */

/** @param {number} degrees */
export const radians = (degrees) => (degrees * Math.PI) / 180;

/** @param {Point} a @param {Point} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {Point} start @param {...[number, Point]} steps @returns {Point} */
export function moved(start, ...steps) {
  /** @param {number} axis */
  const along = (axis) => steps.reduce((sum, [by, way]) => sum + by * way[axis], start[axis]);
  return [along(0), along(1), along(2)];
}

/** @param {{heading: number, pitch: number}} angles @returns {[right: Point, forward: Point, up: Point]} */
function axesAt({ heading, pitch }) {
  const [turn, tilt] = [radians(heading), radians(pitch)];
  const [x, y] = [-Math.sin(turn), Math.cos(turn)];
  return [
    [y, -x, 0],
    [x * Math.cos(tilt), y * Math.cos(tilt), -Math.sin(tilt)],
    [x * Math.sin(tilt), y * Math.sin(tilt), Math.cos(tilt)],
  ];
}

export class Camera {
  /** @type {Point} */ #centre = [0, 0, 0];
  /** @type {Point} */ #offset = [0, 0, 0];
  #framingDistance = 1;
  #settings;
  #view;
  /** @type {Pixel} */ size = [1, 1];

  /** @param {CameraSettings} settings */
  constructor(settings) {
    this.#settings = settings;
    this.#view = { ...settings.home };
  }

  reset() {
    this.#view = { ...this.#settings.home };
    this.#offset = [0, 0, 0];
  }

  /** Frames the bounds: each pair of opposite planes slides in until it touches them. @param {Pixel} size */
  resize(size) {
    this.size = size;
    const { bounds, fill, home } = this.#settings;
    const [right, forward, up] = axesAt(home);
    const [across, above] = [right, up].map((axis, side) => {
      const slope = (fill * size[side]) / 2 / this.focalLength;
      const high = bounds.reduce(
        (most, p) => Math.max(most, dot(p, axis) - slope * dot(p, forward)),
        -Infinity,
      );
      const low = bounds.reduce(
        (least, p) => Math.min(least, dot(p, axis) + slope * dot(p, forward)),
        Infinity,
      );
      return { middle: (high + low) / 2, back: (high - low) / (2 * slope) };
    });
    const back = Math.max(across.back, above.back);
    const eye = moved([0, 0, 0], [across.middle, right], [above.middle, up], [-back, forward]);
    this.#framingDistance = eye[2] / -forward[2];
    this.#centre = moved(eye, [this.#framingDistance, forward]);
  }

  get axes() {
    return axesAt(this.#view);
  }

  get focalLength() {
    return this.size[1] / 2 / Math.tan(radians(this.#settings.fieldOfView / 2));
  }

  get distance() {
    const framing = this.#framingDistance;
    return Math.max(Math.min(this.#settings.nearest, framing), framing / this.#view.zoom);
  }

  get eye() {
    return moved(this.#centre, [1, this.#offset], [-this.distance, this.axes[1]]);
  }

  /** @param {Point} point @returns {Pixel} */
  pixelOf(point) {
    const [across, depth, above] = this.axes.map((axis) => dot(moved(point, [-1, this.eye]), axis));
    const scale = this.focalLength / Math.max(depth, 1e-6);
    return [this.size[0] / 2 + across * scale, this.size[1] / 2 - above * scale];
  }

  /** @param {Pixel} pixel */
  #groundAt(pixel) {
    const [right, forward, up] = this.axes;
    const [across, down] = pixel.map((at, side) => (at - this.size[side] / 2) / this.focalLength);
    const ray = moved(forward, [across, right], [-down, up]);
    // A pointer dragged above the horizon holds on to a point far away.
    return moved(this.eye, [this.eye[2] / Math.max(-ray[2], 0.02), ray]);
  }

  /** Keeps the ground that was under `start` under the pointer. @param {Pixel} start @param {Pixel} end */
  pan(start, end) {
    const wanted = moved(this.#offset, [1, this.#groundAt(start)], [-1, this.#groundAt(end)]);
    for (const axis of [0, 1]) {
      const reach = this.#settings.bounds.map((point) => point[axis] - this.#centre[axis]);
      this.#offset[axis] = clamp(wanted[axis], Math.min(0, ...reach), Math.max(0, ...reach));
    }
  }

  /** @param {Pixel} start @param {Pixel} end @param {number} twist In degrees. */
  rotate(start, end, twist = 0) {
    const { degreesPerPixel, limits } = this.#settings;
    this.#view.heading += twist - (end[0] - start[0]) * degreesPerPixel;
    this.#view.pitch = clamp(
      this.#view.pitch + (end[1] - start[1]) * degreesPerPixel,
      ...limits.pitch,
    );
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.#view.zoom = clamp(this.#view.zoom * factor, ...this.#settings.limits.zoom);
  }
}
