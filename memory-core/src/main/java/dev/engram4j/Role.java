package dev.engram4j;

/** Who produced an episode. */
public enum Role {
  /** A person. Only their words yield facts. */
  USER,
  /** The model. */
  ASSISTANT,
  /** A tool that the model called. */
  TOOL,
  /** The application, noting something that happened. */
  APPLICATION
}
