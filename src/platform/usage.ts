/** What this isolate has used since it started, in the units that are billed. Locally one isolate is the whole site. */
export const usage = {
  rowsRead: 0,
  rowsWritten: 0,
  /** Statements sent to D1, which allows an invocation 1,000. Their rows are counted with the objects'. */
  databaseQueries: 0,
  objectCalls: 0,
  alarms: 0,
  queueMessages: 0,
};
