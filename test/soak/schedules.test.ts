// Enough schedules to be sure that each common call meets a fault. `npm test` runs only the first few.
process.env.FAULT_SCHEDULES ??= "40";
await import("../faults/schedules.test.ts");
