import type { Case } from "./case.js";
import { headlineCases, scalingCases } from "./replication/cases.js";

export const suites: Record<string, Case[]> = { headline: headlineCases, scaling: scalingCases };
