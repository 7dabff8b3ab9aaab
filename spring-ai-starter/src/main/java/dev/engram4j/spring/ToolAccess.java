package dev.engram4j.spring;

/** Which memory tools the model is offered. They act on the call's scope and on no other. */
public enum ToolAccess {
  /** None. */
  NONE,
  /** Those that recall, get a fact and list recent episodes. */
  READ,
  /** Those that read, and those that remember, set a fact and forget. */
  WRITE
}
