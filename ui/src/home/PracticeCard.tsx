import { Download, FlaskConical, Play, RotateCcw, Square } from "lucide-react";
import { commands, type PracticeState } from "../bindings";
import { attempt, Bar, Button, go, Notice, Panel, Row, Spinner, useLive, usePlace } from "../shared";
import styles from "./home.module.css";

async function start(mayDownload: boolean) {
  const outcome = await attempt(() => commands.startPractice(mayDownload));
  const stillWaiting = !usePlace.getState().connection;
  if (outcome?.state === "running" && stillWaiting) go({ connection: outcome.connection });
}

const stop = () => attempt(commands.stopPractice);

export function PracticeCard() {
  const practice = useLive(commands.watchPractice, []).value;
  if (!practice || practice.state === "unavailable") return null;
  return (
    <Panel className={styles.task}>
      <strong>
        <FlaskConical /> Practise on a live cluster
      </strong>
      <p>
        A real Kubernetes control plane on this computer, filled like the Sample. Its nodes are simulated, so no
        container runs. It ends with the app.
      </p>
      <Controls practice={practice} />
    </Panel>
  );
}

function Controls({ practice }: { practice: PracticeState }) {
  switch (practice.state) {
    case "asking":
      return (
        <>
          <Notice health="working">This downloads {practice.download}.</Notice>
          <Row>
            <Button variant="primary" icon={Download} onClick={() => start(true)}>
              Download and start
            </Button>
            <Button onClick={stop}>Cancel</Button>
          </Row>
        </>
      );
    case "starting":
      return (
        <div role="status">
          <Row>
            <Spinner /> {practice.step}…
          </Row>
          {practice.percent !== null && <Bar percent={practice.percent} health="working" />}
        </div>
      );
    case "running":
      return (
        <Row>
          <Button icon={RotateCcw} onClick={() => start(false)}>
            Reset the practice cluster
          </Button>
          <Button icon={Square} onClick={stop}>
            Stop it
          </Button>
        </Row>
      );
    default:
      return (
        <>
          {practice.state === "failed" && <Notice health="failing">{practice.message}</Notice>}
          <Row>
            <Button icon={Play} onClick={() => start(false)}>
              Start a practice cluster
            </Button>
          </Row>
        </>
      );
  }
}
