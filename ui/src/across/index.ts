export { AcrossNavigation } from "./AcrossNavigation";
export { AcrossPage } from "./AcrossPage";
