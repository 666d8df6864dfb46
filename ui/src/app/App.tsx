import { Tooltip } from "radix-ui";
import { AcrossNavigation, AcrossPage } from "../across";
import { HomePage } from "../home/HomePage";
import { ACROSS, contributions, Slot, Toasts, useConnection, usePlace } from "../shared";
import styles from "./App.module.css";
import { Navigation } from "./Navigation";
import { Palette } from "./Palette";
import { Rail } from "./Rail";
import { Workspace } from "./Workspace";

export function App() {
  const connection = useConnection();
  const isAcross = usePlace((place) => place.connection === ACROSS);
  return (
    <Tooltip.Provider delayDuration={400} disableHoverableContent>
      <div className={styles.app}>
        <Rail />
        {connection && <Navigation key={connection.id} connection={connection} />}
        {isAcross && <AcrossNavigation />}
        <main
          className={styles.main}
          style={connection && { borderTopColor: `var(--colour-${connection.settings.colour})` }}
        >
          <div className={styles.workspace}>
            {connection ? (
              <Workspace key={connection.id} connection={connection} />
            ) : isAcross ? (
              <AcrossPage />
            ) : (
              <HomePage />
            )}
          </div>
          <Slot of={contributions("footers")} props={{}} />
        </main>
      </div>
      <Slot of={contributions("overlays")} props={{}} />
      <Palette />
      <Toasts />
    </Tooltip.Provider>
  );
}
