export { openReview, type ReviewPanelProps } from "./flow";
export { KeychainNotice } from "./KeychainNotice";

export { Consequences } from "./Verdict";
