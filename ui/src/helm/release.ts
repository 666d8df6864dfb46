import { commands, type ReleaseAction } from "../bindings";
import { openReview } from "../change";
import type { ReviewHandlers } from "../change/flow";
import type { ObjectContext } from "../shared";

export const RELEASE = "helm/Release";

export const review = ({ reference }: ObjectContext, action: ReleaseAction, handlers?: ReviewHandlers) =>
  openReview(() => commands.proposeReleaseAction(reference, action), handlers);
