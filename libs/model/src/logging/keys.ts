declare module '../objects/changes.js' {
  interface ChangeKinds {
    logging: true;
  }
}

/** `logging:all` says that logs came or went, and `logging+:all` that any security group may be affected. */
export const LOGGING_ID = 'all';
