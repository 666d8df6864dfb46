import type { Feature } from "../shared";
import { NoKubeconfigOnSample } from "./Kubeconfigs";

export default { overviewPanels: [NoKubeconfigOnSample] } satisfies Feature;
