// The cameras that a shader may ask for: one that the mouse turns around a model, one that the keys fly, and a model's own.

import { clamp } from "../numbers.js";
import { Pose } from "./animation.js";
import {
  cameraToWorld,
  columnOf,
  matrixProduct,
  NO_ROTATION,
  orthographic,
  perspective,
  perspectiveInverse,
  placing,
  plus,
  quaternionProduct,
  rigidInverse,
  times,
  unit,
} from "./matrices.js";

const DEGREE = Math.PI / 180;
const DEGREES_PER_PIXEL = 0.5;
/** At a pole, the up direction would be undefined. */
const MAX_ELEVATION_DEGREES = 89;
/** glslViewer passes 45 as radians, and its shaders are tuned to that angle. */
const HOST_FIELD_OF_VIEW = 45 - 14 * Math.PI;
const HOST_NEAR_CLIP = 0.01;
const FRAMING_FIELD_OF_VIEW = 30 * DEGREE;
/** The azimuth and the elevation from which a model is framed before the mouse has turned it. */
const FRAMING_DEGREES = [25, 15];
const TURN_RADIANS_PER_SECOND = Math.PI / 12;
/** For each axis, the codes of the keys for the positive and the negative direction. */
const MOVING_KEYS = ["DA", "RF", "SW"].map((keys) => [keys.charCodeAt(0), keys.charCodeAt(1)]);
const TURNING_KEYS = [
  [38, 40],
  [37, 39],
  [81, 69],
];

/**
 * A camera that looks at `target` from an azimuth and an elevation in degrees.
 * @type {(target: number[], degrees: number[], distance: number) => number[]}
 */
function orbiting(target, degrees, distance) {
  const azimuth = degrees[0] * DEGREE;
  const elevation = clamp(degrees[1], -MAX_ELEVATION_DEGREES, MAX_ELEVATION_DEGREES) * DEGREE;
  const back = [Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation), Math.cos(azimuth) * Math.cos(elevation)];
  return cameraToWorld(plus(target, times(back, distance)), back, [0, 1, 0]);
}

export class Cameras {
  /** The azimuth and the elevation, in degrees. */
  orbit = [0, 0];
  /** @type {number[] | null} */
  lastTravel = null;
  flightPosition = [0, 0, 0];
  flightRotation = NO_ROTATION;

  /**
   * @param {Inputs} inputs
   * @param {Moment} moment
   */
  update({ mouse, keyboard, frame }, moment) {
    const [across, up] = times(plus(mouse.travel, times(this.lastTravel ?? [0, 0], -1)), DEGREES_PER_PIXEL);
    this.lastTravel = mouse.travel;
    this.orbit = [this.orbit[0] - across, clamp(this.orbit[1] - up, -MAX_ELEVATION_DEGREES, MAX_ELEVATION_DEGREES)];
    if (moment === "same") return;

    const [moving, turning] = [MOVING_KEYS, TURNING_KEYS].map((axes) =>
      axes.map(([more, less]) => (Number(keyboard.isDown(more)) - Number(keyboard.isDown(less))) * frame.timeDelta),
    );
    const flight = placing(this.flightPosition, this.flightRotation);
    this.flightPosition = columnOf(matrixProduct(flight, placing(moving, NO_ROTATION)), 3);
    const halfAngle = (Math.hypot(...turning) * TURN_RADIANS_PER_SECOND) / 2;
    const turn = [...times(unit(turning, turning), Math.sin(halfAngle)), Math.cos(halfAngle)];
    this.flightRotation = unit(quaternionProduct(this.flightRotation, turn), NO_ROTATION);
  }

  /**
   * A uniform of a dialect's camera.
   * @param {string} semantic
   * @param {number[][] | null} bounds The corners of the box around the model, if there is one.
   * @param {number} aspect
   */
  ofHost(semantic, bounds, aspect) {
    const target = bounds ? times(plus(bounds[0], bounds[1]), 0.5) : [0, 0, 0];
    const radius = bounds ? Math.max(0.5, ...bounds.map((corner) => Math.hypot(...corner))) : 1;
    const toWorld = orbiting(target, this.orbit, 2 * radius);
    const position = columnOf(toWorld, 3);
    const view = rigidInverse(toWorld);
    const far = Math.max(1000, 4 * radius);
    const projection = perspective(HOST_FIELD_OF_VIEW, aspect, HOST_NEAR_CLIP, far);
    return {
      position,
      target,
      // glslViewer adds where it should subtract, and its shaders are tuned to that too.
      distance: [Math.hypot(...plus(position, target))],
      "near-clip": [HOST_NEAR_CLIP],
      "far-clip": [far],
      "model-radius": [radius],
      view,
      "view-rotation": [0, 1, 2].flatMap((column) => columnOf(view, column)),
      "inverse-view": toWorld,
      projection,
      "inverse-projection": perspectiveInverse(projection),
      "view-projection": matrixProduct(projection, view),
      flight: placing(this.flightPosition, this.flightRotation),
    }[semantic];
  }

  /**
   * A uniform of a model. The camera is the model's own, or else one that frames the whole model.
   * @param {string} semantic
   * @param {Model} model
   * @param {number} time
   * @param {number} aspect
   */
  ofModel(semantic, { bounds: [low, high], camera, animation }, time, aspect) {
    const centre = times(plus(low, high), 0.5);
    const radius = Math.hypot(...plus(high, times(centre, -1))) || 1;
    const distance = radius / Math.sin(Math.atan(Math.tan(FRAMING_FIELD_OF_VIEW / 2) * Math.min(aspect, 1)));
    let toWorld = camera?.toWorld ?? orbiting(centre, plus(FRAMING_DEGREES, this.orbit), distance);
    if (animation && animation.camera !== null) {
      const matrix = new Pose(animation, time).worldMatrix(animation.camera);
      toWorld = cameraToWorld(columnOf(matrix, 3), columnOf(matrix, 2), columnOf(matrix, 1));
    }
    const lens = camera?.projection ?? { verticalFov: FRAMING_FIELD_OF_VIEW, near: distance / 20, far: 100 * distance };
    return {
      Centre: centre,
      Radius: [radius],
      Eye: columnOf(toWorld, 3),
      View: rigidInverse(toWorld),
      Projection:
        "halfHeight" in lens
          ? orthographic(lens.halfHeight, aspect, lens.near, lens.far)
          : perspective(lens.verticalFov, aspect, lens.near, lens.far ?? 1e6 * lens.near),
    }[semantic];
  }
}
