export type Figures = Record<string, number>;

/** One row of the benchmark. Each side runs in a process of its own. */
export interface Case {
  name: string;
  ours: () => Figures | Promise<Figures>;
  /** What it is compared with. That is Colyseus, unless `baseline` names something else. */
  peer?: () => Figures | Promise<Figures>;
  baseline?: string;
  /** The least that the peer's cost over ours may be. */
  targets?: Figures;
  ourFlags?: string[];
}
