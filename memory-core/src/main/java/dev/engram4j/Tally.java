package dev.engram4j;

/** How much an erasure removed, or a transfer moved. Only the library implements this interface. */
public interface Tally {
  /** Returns the number of episodes. */
  int episodes();

  /** Returns the number of facts, current or not. */
  int facts();

  /** Returns the number of conversation windows. */
  int windows();
}
