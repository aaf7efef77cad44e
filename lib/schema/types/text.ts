import { type Cell, textColumn } from "../cells.js";
import { FieldType, Misfit, requireArgument } from "../field-type.js";

const DEFAULT_MAX_BYTES = 1 << 20;
const encoder = new TextEncoder();

export class TextType extends FieldType<string> {
  constructor(private readonly maxBytes: number) {
    super(["string", maxBytes], [textColumn(maxBytes)]);
  }

  write(value: unknown, cells: Cell[], at: number): Misfit | undefined {
    if (typeof value !== "string") return new Misfit(value, "a string");
    if (value === cells[at]) return undefined;
    const misfit = this.surelyFits(value) ? undefined : this.misfitOf(value);
    if (misfit) return misfit;
    cells[at] = value;
    return undefined;
  }

  read(cells: ArrayLike<Cell>, at: number): string {
    return cells[at] as string;
  }

  /** A quick test that most strings which fit pass: a UTF-16 unit takes from one to three bytes. */
  readonly surelyFits = (value: string): boolean => value.length * 3 <= this.maxBytes && value.isWellFormed();

  private misfitOf(value: string): Misfit | undefined {
    if (value.length > this.maxBytes || encoder.encode(value).length > this.maxBytes)
      return new Misfit(value, `at most ${this.maxBytes} bytes of UTF-8`);
    return value.isWellFormed() ? undefined : new Misfit(value, "whole characters (it has half an emoji)");
  }
}

/** Text of at most `maxBytes` of UTF-8: 1 MiB unless given. */
export function string(maxBytes = DEFAULT_MAX_BYTES): FieldType<string> {
  requireArgument(
    Number.isInteger(maxBytes) && maxBytes >= 1 && maxBytes <= 1 << 24,
    `t.string(${maxBytes}) needs a limit from 1 to 2^24 bytes`,
  );
  return new TextType(maxBytes);
}
