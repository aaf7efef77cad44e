import type { Case } from "./case.js";
import { featureCases } from "./features/cases.js";
import { headlineCases, scalingCases } from "./replication/cases.js";

export const suites: Record<string, Case[]> = {
  headline: headlineCases,
  features: featureCases,
  scaling: scalingCases,
};
