import { Upload } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { attempt, Button, type KindContext, lockReason } from "../shared";
import { CHART } from "./kinds";

export function UploadChart({ connection, kind }: KindContext) {
  const upload = async () => {
    const chosen = await commands.proposeChartUpload(connection.id);
    if (chosen) openReview(async () => chosen);
  };
  return (
    kind.info.id === CHART && (
      <Button variant="primary" icon={Upload} unavailable={lockReason(connection)} onClick={() => attempt(upload)}>
        Upload chart…
      </Button>
    )
  );
}
