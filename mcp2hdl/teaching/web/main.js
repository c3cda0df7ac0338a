import { showChanges } from "./changes.js";
import { byId } from "./dom.js";
import { showInside } from "./inside.js";
import { showLoss } from "./loss.js";
import { data } from "./model.js";
import { showOverview } from "./overview.js";
import { showPlane } from "./plane.js";
import { showPorts } from "./ports.js";
import { now, refresh } from "./session.js";
import { showTable } from "./table.js";
import { showClock } from "./waveform.js";

showPorts();
showOverview();
if (data.state.length) showClock();
showTable();
if (now.unit) {
  showInside();
  showPlane();
  showLoss();
} else {
  byId("inside").hidden = true;
}
showChanges();
refresh();
