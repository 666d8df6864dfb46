import type { Feature } from "../shared";
import { ChangeFlow } from "./ChangeFlow";

export default { overlays: [ChangeFlow] } satisfies Feature;
