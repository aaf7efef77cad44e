import type { MethodDecorator, RpcMethod } from "../schema/decorator-types.js";
import { procedureDecorator } from "../schema/decorators.js";
import type { FieldType } from "../schema/field-type.js";
import type { RpcOptions } from "../schema/options.js";
import type { ReplicaCore } from "./core.js";
import { Procedures } from "./procedures.js";

// The decorator brings a replica's part along, so that a client with no RPC does not bundle it.
function install(core: ReplicaCore): void {
  core.procedures ??= new Procedures(core);
}

/** This method runs on another side. It gets its `Caller` after its arguments. */
export function Rpc<const Args extends readonly FieldType[] = [], Result extends FieldType | undefined = undefined>(
  options: RpcOptions<Args, Result> = {},
): MethodDecorator<RpcMethod<Args, Result>> {
  return procedureDecorator(options, install);
}
