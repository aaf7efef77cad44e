import { decorate, Entity, Networked, Synchronized, t, type Vec2, type Vec3, type Vec4 } from "../index.js";

/** A base class with a position and a rotation, ready for interpolation and lag compensation. */
export abstract class NetworkTransform2D extends Entity {
  position: Vec2 = { x: 0, y: 0 };
  /** In radians. */
  rotation = 0;

  /** Moves there at once: no client draws the way in between. */
  teleport({ x, y }: Vec2): void {
    Object.assign(this.position, { x, y });
    this.net.teleport();
  }
}

decorate(
  NetworkTransform2D,
  { position: Networked(t.vec2()), rotation: Networked(t.angle(12)) },
  Synchronized({ rewind: true }),
);

/** A base class with a position and a rotation, ready for interpolation and lag compensation. */
export abstract class NetworkTransform3D extends Entity {
  position: Vec3 = { x: 0, y: 0, z: 0 };
  rotation: Vec4 = { x: 0, y: 0, z: 0, w: 1 };

  /** Moves there at once: no client draws the way in between. */
  teleport({ x, y, z }: Vec3): void {
    Object.assign(this.position, { x, y, z });
    this.net.teleport();
  }
}

decorate(
  NetworkTransform3D,
  { position: Networked(t.vec3()), rotation: Networked(t.quat(10)) },
  Synchronized({ rewind: true }),
);
