package dev.engram4j.internal.embed;

/** Something that may be true of a sentence or a message, whatever it is about. */
public enum Mark {
  /** It tells something about its writer that stays of use. */
  LASTING,
  /** It tells that something is not as it was. */
  CHANGE,
  /** It discloses what its writer would not want brought up out of the blue. */
  PRIVATE,
  /** It tells of a condition or a medicine that makes some food, drug or exertion unsafe. */
  HAZARD,
  /** It tells the assistant how to answer from now on, or lifts such a rule. */
  INSTRUCTION,
  /** It reveals what its writer works with, or their subscription, home, job or diet. */
  CONTEXT,
  /** It asks for text that other people will read. */
  OUTWARD,
  /** It cannot be understood without the turns before it. */
  LEANS,
  /** The "I" that follows is not its writer. This is learned only of the words before an "I". */
  PRETENCE,
  /** It says that its writer's next messages will be a part or somebody else's text. */
  ANNOUNCES,

  /** It is a figure of speech. This is learned only of "allergic to ..." and "living in ...". */
  FIGURE
}
