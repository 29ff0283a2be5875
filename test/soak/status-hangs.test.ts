import { test } from "vitest";
import { useStage } from "../faults/stage.ts";
import { expectOutageToShow, OUTAGES } from "../faults/status-cases.ts";

const stage = useStage();

// Each waits for the probes' real timeout.
test.for(OUTAGES)("when calls to $hop hang, the site is $state", (outage) => expectOutageToShow(stage, outage, "hang"));
