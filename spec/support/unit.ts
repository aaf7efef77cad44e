import { Entity, type FieldType, Networked, Synchronized, t } from "tickwire";

interface UnitOptions {
  coordinate?: FieldType<number>;
  angle?: FieldType<number>;
  manual?: boolean;
  isPositioned?: boolean;
}

/** The unit that the benchmarks and the load test measure. */
export function unitClass({
  coordinate = t.float(0, 655.35, 0.01),
  angle = t.angle(8),
  manual,
  isPositioned,
}: UnitOptions = {}) {
  @Synchronized({ manual, position: isPositioned ? ["x", "y"] : undefined })
  class Unit extends Entity {
    @Networked(coordinate) x = 0;
    @Networked(coordinate) y = 0;
    @Networked(angle) yaw = 0;
    @Networked(t.uint8()) hp = 100;
    @Networked(t.uint8()) team = 0;
    @Networked(t.uint16()) level = 1;
    @Networked(t.bool()) alive = true;
    @Networked(t.string()) name = "";
  }
  return Unit;
}
