/** The 3D view: its picture, its labels, and the mouse or the fingers that work its camera. */

/** @import { Pixel } from "./camera.js" */
/** @import { Episode, Label, Pose } from "./episode.js" */
import { Camera } from "./camera.js";
import { clamp, element } from "./episode.js";
import { Raster } from "./raster.js";

/** @type {Pose} */
const SCENERY = [0, 0, 0, 0, 0, 1];
const MOST_PIXELS = 2.4e6;
const RIGHT_BUTTON = 2;
const PIXELS_PER_NOTCH = 100;

export class Board {
  #canvas = /** @type {HTMLCanvasElement} */ (element("board"));
  /** @type {Map<number, Pixel>} */
  #pointers = new Map();
  #picture = new Raster(1, 1);
  /** The solid scenery, which is drawn again only when the camera has moved. */
  #backdrop = new Raster(1, 1);
  #viewpoint = "";
  #episode;

  /** @param {Episode} episode @param {() => void} onChange */
  constructor(episode, onChange) {
    const canvas = this.#canvas;
    this.#episode = episode;
    this.camera = new Camera(episode.camera);
    new ResizeObserver(onChange).observe(canvas);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    };
    canvas.onpointermove = (event) => {
      if (!this.#pointers.has(event.pointerId)) return;
      this.#drag(event);
      onChange();
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      this.#pointers.delete(event.pointerId);
      onChange();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const notches = clamp(-event.deltaY / (event.deltaMode ? 1 : PIXELS_PER_NOTCH), -3, 3);
      this.camera.zoomBy(episode.camera.zoomStep ** notches);
      onChange();
    };
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const start = /** @type {Pixel} */ (this.#pointers.get(event.pointerId));
    /** @type {Pixel} */
    const end = [event.offsetX, event.offsetY];
    const other = [...this.#pointers.values()].find((pixel) => pixel !== start);
    this.#pointers.set(event.pointerId, end);
    if (other) {
      const [was, now] = [start, end].map(([x, y]) => ({
        apart: Math.max(1, Math.hypot(x - other[0], y - other[1])),
        angle: (Math.atan2(y - other[1], x - other[0]) * 180) / Math.PI,
      }));
      this.camera.zoomBy(now.apart / was.apart);
      // Each finger does half of what the two do together.
      this.camera.rotate(
        [start[0] / 2, start[1] / 2],
        [end[0] / 2, end[1] / 2],
        now.angle - was.angle,
      );
    } else if (event.buttons & RIGHT_BUTTON) this.camera.rotate(start, end);
    else this.camera.pan(start, end);
  }

  /** @param {Pose[]} poses @param {Label[]} labels */
  draw(poses, labels) {
    const { clientWidth, clientHeight } = this.#canvas;
    if (!(clientWidth && clientHeight)) return;
    const { meshes } = this.#episode;
    this.camera.resize([clientWidth, clientHeight]);
    this.#drawBackdrop(clientWidth, clientHeight);
    this.#picture.copy(this.#backdrop);
    for (const pose of poses) this.#picture.draw(this.camera, meshes[pose[0]], pose, true);
    for (const pose of [SCENERY, ...poses])
      this.#picture.draw(this.camera, meshes[pose[0]], pose, false);
    this.#canvas.getContext("2d")?.putImageData(this.#picture.image, 0, 0);
    this.#place(labels);
  }

  /** Twice as large as it is shown, for smooth edges, but not during a drag. @param {number} width @param {number} height */
  #drawBackdrop(width, height) {
    const samples = Math.min(
      2,
      Math.sqrt(MOST_PIXELS / (this.#pointers.size ? 3 : 1) / width / height),
    );
    const [columns, rows] = [Math.round(samples * width), Math.round(samples * height)];
    if (columns !== this.#picture.image.width || rows !== this.#picture.image.height) {
      [this.#canvas.width, this.#canvas.height] = [columns, rows];
      [this.#picture, this.#backdrop] = [new Raster(columns, rows), new Raster(columns, rows)];
    }
    const viewpoint = String([columns, rows, this.camera.eye, this.camera.axes]);
    if (viewpoint === this.#viewpoint) return;
    this.#viewpoint = viewpoint;
    this.#backdrop.clear(this.#episode.background);
    this.#backdrop.draw(this.camera, this.#episode.meshes[0], SCENERY, true);
  }

  /** As `place_labels` does in a window: none covers another. @param {Label[]} labels */
  #place(labels) {
    const [width, height] = this.camera.size;
    const boxes = labels.map(([textContent, , background, color]) => {
      const box = Object.assign(document.createElement("div"), { textContent });
      Object.assign(box.style, { background, color });
      return box;
    });
    element("labels").replaceChildren(...boxes);
    const sizes = boxes.map((box) => [box.offsetWidth, box.offsetHeight]);
    /** @type {number[][]} */
    const taken = [];
    labels.forEach(([, point, , , isRaised], index) => {
      const [w, h] = sizes[index];
      const [across, down] = point ? this.camera.pixelOf(point) : [isRaised ? width / 2 : 0, 0];
      const isInView = across >= 0 && across < width && down >= 0 && down < height;
      const x = clamp(across - w / 2, 2, width - w);
      const top = clamp(down - (isRaised ? h : h / 2), 2, height - h);
      const tries = isRaised || !point ? 8 : Number(isInView);
      const y = Array.from(
        { length: tries },
        (_, n) => top + n * (h + 1) * (top < 3 * h ? 1 : -1),
      ).find(
        (y) =>
          !taken.some(
            ([left, high, right, low]) => x < right && left < x + w && y < low && high < y + h,
          ),
      );
      boxes[index].hidden = y === undefined;
      if (y === undefined) return;
      taken.push([x, y, x + w, y + h]);
      boxes[index].style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    });
  }
}
