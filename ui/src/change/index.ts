export { openReview, type ReviewPanelProps } from "./flow";
export { KeychainNotice } from "./KeychainNotice";

export { NoteRows, Notes } from "./Notes";
export { Consequences } from "./Verdict";
