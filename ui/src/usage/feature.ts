import type { Feature } from "../shared";
import { ObjectUsage, OverviewUsage } from "./Usage";

export default { order: 20, overviewPanels: [OverviewUsage], detailPanels: [ObjectUsage] } satisfies Feature;
