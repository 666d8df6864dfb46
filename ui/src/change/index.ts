export { openReview, type ReviewPanelProps } from "./flow";
export { KeychainNotice } from "./KeychainNotice";

export { Notes } from "./Notes";
export { Consequences } from "./Verdict";
