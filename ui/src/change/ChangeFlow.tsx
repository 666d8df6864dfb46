import { useFlow } from "./flow";
import { ProgressDialog } from "./ProgressDialog";
import { ReviewDialog } from "./ReviewDialog";

export function ChangeFlow() {
  const { stage, serial } = useFlow();
  if (!stage) return null;
  return "propose" in stage ? <ReviewDialog key={serial} {...stage} /> : <ProgressDialog key={serial} {...stage} />;
}
