package dev.engram4j.internal.embed;

/** What a user's message wants of memory. */
public enum MessageKind {
  /** Its best answer may depend on who asks. */
  REQUEST,
  /** Work on a system or a text, which may depend on earlier work but not on who asks. */
  TASK,
  /** A question about what was said or done. */
  PAST,
  /** A question about the user as a whole. */
  OVERVIEW,
  /** General knowledge. */
  GENERAL,
  /** A greeting, thanks or a goodbye. */
  SMALLTALK
}
